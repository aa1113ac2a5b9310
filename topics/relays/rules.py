"""From routes as they are typed to routes as they are stored."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from topics.models.sealing import seal
from topics.query.conditions import OPERATORS, Condition, parse_path
from topics.relays import hosts
from topics.relays.models import Route
from workspaces.errors import blaming, invalid
from workspaces.text import folded, tidy

MAX_ROUTES, MAX_CONDITIONS, MAX_VALUES, MAX_HEADERS = 200, 20, 1000, 20
_LINE = re.compile(r"(.+?)(?:\s*([=\uff1d]{1,2})\s*|\s+(not\s+in|in|like)\b\s*)(.*)", re.IGNORECASE)
_VALUE = re.compile(r"""\s*(?:"((?:[^"]|"")*)"|'([^']*)'|“([^”]*)”|([^,\uff0c]*?))\s*(?:[,\uff0c]|\Z)""")
_OWN_HEADERS = re.compile(r"host|content-length|transfer-encoding|connection|upgrade|expect|(webhook|topicmarket)-.*")


def split_values(text: str) -> list[str]:
    """Between commas. Quotes keep a comma or a space, and make an empty value."""
    if len(text) > 20_000:
        raise ValidationError(_("A condition has at most %d values.") % MAX_VALUES)
    values = []
    for double, single, curly, bare in (each.groups() for each in _VALUE.finditer(" ".join(text.splitlines()))):
        if bare is None:
            values.append(single or curly or (double or "").replace('""', '"'))
        elif bare:
            values.append(bare)
    return values


def spell(condition: Condition) -> str:
    """As `parse_lines` reads it."""
    plain = re.compile(r"""[^\s"'“(,\uff0c]([^,\uff0c]*[^\s,\uff0c])?""").fullmatch
    values = (each if plain(each) else '"{}"'.format(each.replace('"', '""')) for each in condition.values)
    return f"{condition.field} {condition.op} {', '.join(values)}"


def parse_lines(text: str) -> list[dict[str, Any]]:
    """A condition on each line."""
    found = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if (parts := _LINE.fullmatch(line)) and parts[1][-1] not in "!<>\uff01":
            listed = parts[3] and re.fullmatch(r"[(\uff08](.*)[)\uff09]", parts[4])
            found.append({"field": parts[1], "op": parts[3] or "=", "values": listed[1] if listed else parts[4]})
        elif line:
            raise ValidationError(_("Line %d must be a field, one of =, in, not in and like, and values.") % number)
    return found


def parse_condition(field: str, op: str, values: str | Sequence[str]) -> Condition:
    op = " ".join(folded(op).replace("_", " ").split()).replace("==", "=")
    if op not in OPERATORS:
        raise ValidationError(_("Choose one of: %s.") % ", ".join(OPERATORS))
    values = split_values(values) if isinstance(values, str) else list(values)
    if not values:
        raise ValidationError(_("Give a value for “%s”.") % field)
    if len(values) > MAX_VALUES:
        raise ValidationError(_("A condition has at most %d values.") % MAX_VALUES)
    return Condition(parse_path(field), op, [each.replace("\uff05", "%") if op == "like" else each for each in values])


def parse_routes(typed: Sequence[Mapping[str, Any]], earlier: Sequence[Route] = ()) -> list[Route]:
    """A route that names no `headers` keeps those of the earlier one to the same place."""
    if not 1 <= len(typed) <= MAX_ROUTES:
        raise invalid("routes", _("Give 1 to %d routes.") % MAX_ROUTES)
    routes = []
    for number, each in enumerate(typed):
        with blaming("routes", _("Route %d") % (number + 1)):
            if len(conditions := each.get("conditions", ())) > MAX_CONDITIONS:
                raise ValidationError(_("A route has at most %d conditions.") % MAX_CONDITIONS)
            route = Route(destination=each.get("destination"), event=tidy(each.get("event", "")))
            route.rules = [list(parse_condition(**condition)) for condition in conditions]
            if route.destination is None:
                route.url = hosts.parse_url(each.get("url", ""))
                _set_headers(route, each.get("headers"), earlier, number)
        routes.append(route)
    return routes


def _set_headers(route: Route, headers: Mapping[str, str] | None, earlier: Sequence[Route], number: int) -> None:
    if headers is None:
        in_place = [old for old in earlier[number : number + 1] if old.origin == route.origin]
        same = sorted((old for old in earlier if old.url == route.url), key=lambda old: old not in in_place)
        if kept := next(iter(same or in_place), None):
            route.header_names, route.sealed_headers = kept.header_names, kept.sealed_headers
        return
    if len(headers) > MAX_HEADERS:
        raise ValidationError(_("A route has at most %d headers.") % MAX_HEADERS)
    cleaned = {tidy(name).lower(): value.strip() for name, value in headers.items()}
    for name, value in cleaned.items():
        if not re.fullmatch(r"[a-z0-9_.-]{1,100}", name) or _OWN_HEADERS.fullmatch(name):
            raise ValidationError(_("“%s” is not a header that a route can set.") % name)
        if not re.fullmatch(r"[ -~]{0,4000}", value):
            raise ValidationError(_("The header “%s” takes one line of up to 4,000 ASCII characters.") % name)
    route.header_names, route.sealed_headers = list(cleaned), seal(json.dumps(cleaned)) if cleaned else ""
