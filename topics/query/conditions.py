"""Conditions on the fields of a JSON record. Searches and relays share them. Pure."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from types import GenericAlias
from typing import Any, NamedTuple, TypedDict, cast

import msgspec
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from workspaces.text import tidy

OPERATORS = ("=", "in", "not in", "like")
MAX_DEPTH = 20
UNUSABLE = (ValueError, RecursionError)  # what reading a record that is no JSON object raises
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,60})(\.[0-9]{1,60})?")
_LITERALS = {True: "true", False: "false", None: "null"}
Test = Callable[[Any], bool]


class Condition(NamedTuple):
    field: str
    op: str
    values: Sequence[str]

    def __str__(self) -> str:
        return f"{self.field} {self.op} {', '.join(self.values)}"


class Reader:
    """Parses only the fields that conditions name, which is several times quicker than all of them."""

    def __init__(self, conditions: Iterable[Condition]) -> None:
        heads = _branches([condition.field.split(".") for condition in conditions])
        self._slots = {head: f"f{number}" for number, head in enumerate(heads)}
        fields = [
            (self._slots[head], kind, msgspec.field(default=msgspec.UNSET, name=head)) for head, kind in heads.items()
        ]
        self.read: Callable[[bytes], Any] = msgspec.json.Decoder(msgspec.defstruct("Fields", fields, gc=False)).decode

    def test(self, conditions: Sequence[Condition]) -> Test:
        """Whether all of them hold for what `read` gave."""
        tests = [self._test(condition) for condition in conditions]
        return tests[0] if len(tests) == 1 else lambda fields: all(test(fields) for test in tests)

    def _test(self, condition: Condition) -> Test:
        head, *rest = condition.field.split(".")
        get, negated = attrgetter(self._slots[head]), condition.op == "not in"
        text_fits, fits = (_like if condition.op == "like" else _among)(condition.values)

        def test(fields: Any) -> bool:
            value = get(fields)
            if type(value) is str and not rest:
                return (not text_fits(value)) == negated
            found: list[Any] = []
            _collect(value, rest, 0, found)
            return bool(found) and any(map(fits, found)) != negated

        return test


def _branches(paths: Iterable[Sequence[str]]) -> dict[str, Any]:
    """For each first step of the paths, a type that takes any JSON and keeps only what the rest of them reach."""
    rests = defaultdict(list)
    for head, *rest in paths:
        rests[head].append(rest)
    kinds: dict[str, Any] = dict.fromkeys(rests, Any)
    for head in (head for head in rests if all(rests[head])):
        item = cast(Any, TypedDict)("Branch", _branches(rests[head]), total=False) | str | int | float | bool | None
        kinds[head] = item | GenericAlias(list, item | list[Any])
    return kinds


def _collect(value: Any, path: Sequence[str], depth: int, found: list[Any]) -> None:
    """The plain values at a path. It goes into every item of an array."""
    while type(value) is dict and depth < len(path):
        value = value.get(path[depth], msgspec.UNSET)
        depth += 1
    if type(value) is list:
        for item in value:
            _collect(item, path, depth, found)
    elif depth == len(path) and value is not msgspec.UNSET and type(value) is not dict:
        found.append(value)


def _among(values: Sequence[str]) -> tuple[Callable[[str], Any], Test]:
    """A test for text, and one for any plain value."""
    texts = frozenset(values)
    numbers = {float(text) if "." in text else int(text) for text in texts if _NUMBER.fullmatch(text)}

    def fits(value: Any) -> bool:
        if type(value) is str:
            return value in texts
        return _LITERALS[value] in texts if value is None or type(value) is bool else value in numbers

    return texts.__contains__, fits


def _like(patterns: Sequence[str]) -> tuple[Callable[[str], Any], Test]:
    matches = re.compile("|".join(map(_pattern, patterns)), re.DOTALL).match
    return matches, lambda value: bool(matches(value if type(value) is str else json.dumps(value)))


def _pattern(pattern: str) -> str:
    """Each middle part is taken where it first occurs and never given back, so no pattern can take long."""
    first, *middle, last = map(re.escape, (pattern if "%" in pattern else f"%{pattern}%").split("%"))
    ending = f".*{last}\\Z" if last else ""
    return first + "".join(f"(?>.*?{part})" for part in middle) + ending


def parse_path(typed: str) -> str:
    """A field's dotted path, also as people write it in JSONPath."""
    steps = [step.strip() for step in re.sub(r"\A\$\.|\[\*?\]", "", tidy(typed)).split(".")]
    if not all(steps) or re.search(r'[\[\]"\\\x00-\x1f]', typed.replace("[]", "").replace("[*]", "")):
        raise ValidationError(
            _("“%s” is not a field's path, like data.id. It reaches into every item of an array.") % typed
        )
    if len(steps) > MAX_DEPTH:
        raise ValidationError(_("A path has at most %d steps.") % MAX_DEPTH)
    return ".".join(steps)


def needles_of(value: str) -> list[bytes]:
    """Bytes of which JSON must hold one for a field to equal the value. None if that can't be said."""
    if _NUMBER.fullmatch(value):
        digits = re.sub(r"\D", "", value).strip("0")
        if "." in value or len(digits) < 6:
            return []
        return [digits[: len(digits) // 2].encode(), digits[len(digits) // 2 :].encode(), b"\\u003"]  # 1.234567e6
    word = max(re.split(r"[^ !#-.0-\[\]-~]", value), key=len)  # these have no escape but \u00XX
    return [word.encode(), b"\\u00"] if len(word) > 2 else []
