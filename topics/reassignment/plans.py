"""Plans in the JSON of Kafka's own kafka-reassign-partitions, and rates as people type them."""

import json
import math
import re
from collections import Counter
from decimal import Decimal
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from topics.kafka.layout import Place
from topics.models.cluster import MAX_RATE
from topics.reassignment.planner import Assignment
from workspaces.errors import invalid
from workspaces.text import tidy

MAX_PARTITIONS, MAX_TEXT = 10_000, 2_000_000
DEFAULT_RATE = 50 * 2**20
_QUOTES = str.maketrans("“”„", '"""')
_TOOL_OUTPUT = re.compile(
    r"Current partition replica assignment(.*)Proposed partition reassignment configuration(.*)", re.DOTALL
)
_FENCE = re.compile(r"\A```\w*|```\Z")
_UNITS = ("", "k", "m", "g")


class Step(NamedTuple):
    topic: str
    partition: int
    before: list[int]
    after: list[int]

    @property
    def place(self) -> Place:
        return self.topic, self.partition

    @property
    def adding(self) -> list[int]:
        return [broker for broker in self.after if broker not in self.before]


def label(place: Place) -> str:
    return f"{place[0]}-{place[1]}"


def refusal(place: Place, reason: str, field: str = "plan") -> ValidationError:
    return invalid(field, _("Partition %(name)s: %(reason)s") % {"name": label(place), "reason": reason})


def as_json(assignment: Assignment) -> dict[str, Any]:
    entries = [{"topic": name, "partition": n, "replicas": replicas} for (name, n), replicas in assignment.items()]
    return {"version": 1, "partitions": entries}


def as_text(assignment: Assignment) -> str:
    """An entry a line, for editing."""
    lines = (json.dumps(entry, separators=(",", ":")) for entry in as_json(assignment)["partitions"])
    return '{"version":1,"partitions":[\n' + ",\n".join(lines) + "\n]}"


def parse_plan(plan: object, current: object = None) -> tuple[Assignment, Assignment]:
    """The plan, and the layout that it was made from, as far as that is given. All that the tool prints has both."""
    if isinstance(plan, str) and (printed := _TOOL_OUTPUT.search(plan)):
        current, plan = printed.groups()
    return _parse(plan, "plan"), _parse(current, "current") if current else {}


def _parse(given: object, field: str) -> Assignment:
    document = _loads(given, field) if isinstance(given, str) else given
    entries = document.get("partitions") if isinstance(document, dict) else None
    if not (isinstance(document, dict) and isinstance(entries, list) and entries):
        example = json.dumps(as_json({("orders", 0): [1, 2]}))
        raise invalid(field, _("A plan lists one partition or more, like this: %s") % example)
    if document.keys() - {"version", "partitions"} or document.get("version", 1) != 1:
        raise invalid(field, _("A plan has “partitions”, a “version” of 1, and nothing else."))
    if len(entries) > MAX_PARTITIONS:
        raise invalid(field, _("A plan has at most %d partitions. Make several.") % MAX_PARTITIONS)
    found: Assignment = {}
    for number, entry in enumerate(entries, 1):
        place = _place(entry, number, field)
        if fault := _("It is in the plan twice.") if place in found else _fault(entry, field):
            raise refusal(place, fault, field)
        found[place] = entry["replicas"]
    return found


def _loads(text: str, field: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise invalid(field, _("A key is given twice in %s") % json.dumps(found)[:200])
        return found

    if len(text) > MAX_TEXT:
        raise invalid(field, _("A plan has at most %d characters.") % MAX_TEXT)
    try:
        return json.loads(_FENCE.sub("", tidy(text)).translate(_QUOTES), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        where = {"line": error.lineno, "column": error.colno, "why": error.msg}
        raise invalid(field, _("This is not JSON. Line %(line)d, column %(column)d: %(why)s.") % where) from None
    except ValueError, RecursionError:
        raise invalid(field, _("This JSON is nested too deeply, or has too long a number.")) from None


def _is_id(value: object) -> bool:
    return type(value) is int and 0 <= value < 2**31


def _place(entry: Any, number: int, field: str) -> Place:
    name = entry.get("topic") if isinstance(entry, dict) else None
    if not (isinstance(name, str) and re.fullmatch(r"(?!\.\.?$)[A-Za-z0-9._-]{1,249}", name := name.strip())):
        raise invalid(field, _("Entry %d needs a “topic”, with a topic's name.") % number)
    if not _is_id(entry.get("partition")):
        raise invalid(field, _("Entry %d needs a “partition”, with a number from 0 up and no quotes.") % number)
    return name, entry["partition"]


def _fault(entry: dict[str, Any], field: str) -> str | None:
    replicas, folders = entry.get("replicas"), entry.get("log_dirs", [])
    if unknown := entry.keys() - {"topic", "partition", "replicas", "log_dirs"}:
        return _("An entry has no key %s.") % json.dumps(min(unknown)[:100])
    if not (isinstance(replicas, list) and replicas and all(map(_is_id, replicas))):
        return _("“replicas” must be a list of broker IDs, such as [1,2].")
    if repeated := [broker for broker, count in Counter(replicas).items() if count > 1]:
        return _("Broker %d is repeated.") % repeated[0]
    if field == "plan" and (not isinstance(folders, list) or any(each != "any" for each in folders)):
        return _("The portal doesn't choose log directories. Leave “log_dirs” out, or give “any”.")
    return None


class RateField(forms.CharField):
    """Gives bytes a second, where 0 is no throttle."""

    def __init__(self, **kwargs: Any) -> None:
        about = _("For each broker, such as 50 MB/s or 500 kB/s. A bare number is bytes a second. 0 is no throttle.")
        super().__init__(**{"label": _("Throttle"), "max_length": 40, "help_text": about, **kwargs})

    def clean(self, value: Any) -> int:
        text = tidy(super().clean(value))
        parts = re.fullmatch(r"(\d+|\d{1,3}(?:[, _]\d{3})+)(\.\d+)?\s*(?:([kKmMgG])(i?B)?|B)?(/s|ps)?", text, re.ASCII)
        if not parts or (parts[2] and not parts[3]):
            raise ValidationError(_("Give bytes a second, like 50 MB/s or 1.5 GB/s, with a capital B."))
        number = Decimal(re.sub(r"\D", "", parts[1]) + (parts[2] or ""))
        if (rate := math.ceil(number * 1024 ** _UNITS.index((parts[3] or "").lower()))) > MAX_RATE:
            raise ValidationError(_("This rate is too high. 0 is no throttle."))
        return rate

    def prepare_value(self, value: Any) -> Any:
        return rate_text(value) if isinstance(value, int) and value else value


def rate_text(rate: int) -> str:
    """Exact, so that it can be typed back."""
    power = max(power for power in range(len(_UNITS)) if rate % 1024**power == 0)
    return f"{rate // 1024**power:,} {('B', 'kB', 'MB', 'GB')[power]}/s" if rate else str(_("none"))
