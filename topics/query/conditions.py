"""Conditions on the fields of a JSON record. Searches and relays share them. Pure."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, compress, repeat
from operator import attrgetter, contains, not_
from types import GenericAlias
from typing import Any, NamedTuple

import msgspec
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from workspaces.text import tidy

OPERATORS = ("=", "in", "not in", "like")
MAX_DEPTH = 20
UNUSABLE = (ValueError, RecursionError)  # what reading a record that is no JSON object raises
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,60})(\.[0-9]{1,60})?")
_LITERALS = {True: "true", False: "false", None: "null"}
_PLAIN = {str, int, float, bool, type(None)}
Test = Callable[[Any], bool]
BulkTest = Callable[[Sequence[Any]], Iterable[Any]]  # something true or false for each


class Condition(NamedTuple):
    field: str
    op: str
    values: Sequence[str]

    def __str__(self) -> str:
        return f"{self.field} {self.op} {', '.join(self.values)}"


class Reader:
    """Parses only the fields that conditions name, which is several times quicker than all of them."""

    def __init__(self, conditions: Iterable[Condition]) -> None:
        shape = _shape([condition.field.split(".") for condition in conditions])
        self._slots = {field.encode_name: field.name for field in msgspec.structs.fields(shape)}
        self.read: Callable[[bytes], Any] = msgspec.json.Decoder(shape).decode

    def test(self, condition: Condition) -> Test:
        """Whether it holds for what `read` gave."""
        head, *rest = condition.field.split(".")
        get, negated, fits = attrgetter(self._slots[head]), condition.op == "not in", _matchers(condition)[1]

        def test(fields: Any) -> bool:
            value = get(fields)
            if type(value) is str and not rest:
                return fits(value) != negated
            found: list[Any] = []
            _collect(value if value is msgspec.UNSET else msgspec.to_builtins(value), rest, 0, found)
            return bool(found) and any(map(fits, found)) != negated

        return test

    def bulk_test(self, conditions: Sequence[Condition]) -> BulkTest:
        """Whether all of them hold, for each of many."""
        bulk_tests = [self._bulk_test(condition) for condition in conditions]
        return (
            bulk_tests[0]
            if len(bulk_tests) == 1
            else lambda rows: map(all, zip(*[each(rows) for each in bulk_tests], strict=True))
        )

    def _bulk_test(self, condition: Condition) -> BulkTest:
        test, (texts_fit, fits) = self.test(condition), _matchers(condition)
        path, negated = condition.field.split("."), condition.op == "not in"

        def bulk_test(rows: Sequence[Any]) -> Iterable[Any]:
            if (column := _column(rows, path)) is None:
                return map(test, rows)
            owners, values, kinds = column
            fitting = texts_fit(values) if kinds == {str} else map(fits, values)
            if type(owners) is range:
                return map(not_, fitting) if negated else fitting
            hits = set(compress(owners, fitting))
            return map((set(owners) - hits if negated else hits).__contains__, range(len(rows)))

        return bulk_test


def _column(rows: Sequence[Any], path: Sequence[str]) -> tuple[Sequence[int], Sequence[Any], set[type]] | None:
    """What `_collect` finds, for all rows a step at a time: each value's row, the values, and their types.

    The rows are a `range` while each has just one value. None for an array in an array, or an object parsed whole.
    """
    owners: Sequence[int] = range(len(rows))
    values, kinds = rows, {type(each) for each in rows[:1]}
    for depth, step in enumerate(path, 1):
        if dict in kinds:
            return None
        for shape in kinds:  # one, or none if no value is left
            slot = shape.__struct_fields__[shape.__struct_encode_fields__.index(step)]
            values = list(map(attrgetter(slot), values))
        if list in (kinds := set(map(type, values))):
            lists = values if len(kinds) == 1 else [each if type(each) is list else [each] for each in values]
            owners = list(chain.from_iterable(map(repeat, owners, map(len, lists), strict=True)))
            values = list(chain.from_iterable(lists))
            if list in (kinds := set(map(type, values))):
                return None
        wanted = kinds & _PLAIN if depth == len(path) else kinds - _PLAIN - {msgspec.UnsetType}
        if wanted != kinds:
            kept = list(map(wanted.__contains__, map(type, values)))
            owners, values, kinds = list(compress(owners, kept)), list(compress(values, kept)), wanted
    return owners, values, kinds


def _shape(paths: Iterable[Sequence[str]]) -> Any:
    """The type of an object that keeps only what the paths reach, and takes any JSON along them."""
    rests = defaultdict(list)
    for head, *rest in paths:
        rests[head].append(rest)
    fields = []
    for number, (head, deeper) in enumerate(rests.items()):
        kind: Any = Any
        if all(deeper):
            item = _shape(deeper) | str | int | float | bool | None
            kind = item | GenericAlias(list, item | list[Any])
        fields.append((f"f{number}", kind, msgspec.field(default=msgspec.UNSET, name=head)))
    return msgspec.defstruct("Fields", fields, gc=False)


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


def _matchers(condition: Condition) -> tuple[BulkTest, Test]:
    """One for many texts, and one for any plain value."""
    return (_like if condition.op == "like" else _among)(condition.values)


def _among(values: Sequence[str]) -> tuple[BulkTest, Test]:
    texts = frozenset(values)
    numbers = {float(text) if "." in text else int(text) for text in texts if _NUMBER.fullmatch(text)}

    def fits(value: Any) -> bool:
        if type(value) is str:
            return value in texts
        return _LITERALS[value] in texts if value is None or type(value) is bool else value in numbers

    return partial(map, texts.__contains__), fits


def _like(patterns: Sequence[str]) -> tuple[BulkTest, Test]:
    matches = re.compile("|".join(map(_pattern, patterns)), re.DOTALL).match
    part = re.fullmatch(r"(%?)([^%]*)\1", patterns[0]) if len(patterns) == 1 else None  # the usual one needs no regex

    def texts_fit(texts: Sequence[str]) -> Iterable[Any]:
        return map(contains, texts, repeat(part[2])) if part else map(matches, texts)

    return texts_fit, lambda value: bool(matches(value if type(value) is str else json.dumps(value)))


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
