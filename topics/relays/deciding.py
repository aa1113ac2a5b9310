"""From records' values to where they go. Pure, and needs no Django set-up, so other processes can share the work."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import msgspec

from topics.query.conditions import UNUSABLE, BulkTest, Condition, Reader

Targets = tuple[str, ...]  # the names of topics, or URLs
_MOST_REMEMBERED = 5000


class Unreadable(NamedTuple):
    """The verdict on a record that conditions can't be tried on."""

    reason: str
    targets: Targets  # those that take every record


Verdict = Targets | Unreadable
Router = Callable[[Sequence[bytes | None]], list[Verdict]]  # a verdict for each record's value


def parts_of(verdict: Verdict) -> tuple[Targets, str]:
    """Where it goes, and why it becomes a dead letter, if it does."""
    return (verdict.targets, verdict.reason) if isinstance(verdict, Unreadable) else (verdict, "")


class Rules(NamedTuple):
    always: Targets
    conditional: list[tuple[str, list[Condition]]]
    no_value: Unreadable
    no_object: Unreadable


def by_rules(rules: Rules, unwrap: Callable[[bytes | None], Any] | None = None) -> Router:
    """`unwrap` makes JSON of a value."""
    always, conditional, no_value, no_object = rules
    if not conditional:
        return lambda values: [always] * len(values)
    reader = Reader(condition for _target, each in conditional for condition in each)
    decide = _remembering(_deciding([(target, reader.bulk_test(each)) for target, each in conditional], always))

    def route(values: Sequence[Any]) -> list[Verdict]:
        rows: list[Any] = []
        unreadable, reading = [], map(reader.read, map(unwrap, values) if unwrap else values)
        while len(rows) < len(values):
            try:
                rows += reading  # which keeps those before a failure, and goes on after it
            except (*UNUSABLE, TypeError):
                unreadable.append(len(rows))
                rows.append(reader.read(b"{}"))
        verdicts = judge(rows)
        for index in unreadable:
            verdicts[index] = no_value if values[index] is None else no_object
        return verdicts

    def judge(rows: list[Any]) -> list[Verdict]:
        try:
            return decide(rows)
        except UNUSABLE:  # nested too deeply
            return [no_object] if len(rows) == 1 else [judge([row])[0] for row in rows]

    return route


def _remembering(decide: Callable[[list[Any]], list[Any]]) -> Callable[[list[Any]], list[Verdict]]:
    """Most rules look at fields with few values, such as a type. Then each combination is judged only once."""
    known: dict[bytes, Any] = {}
    encode = msgspec.msgpack.Encoder().encode

    def decide_all(rows: list[Any]) -> list[Any]:
        if len(known) >= _MOST_REMEMBERED:
            return decide(rows)
        with suppress(KeyError, OverflowError):  # MessagePack has no number of over 64 bits
            return list(map(known.__getitem__, map(encode, rows)))
        found = decide(rows)
        with suppress(OverflowError):
            known.update(pair for pair in zip(map(encode, rows), found, strict=True) if len(pair[0]) < 300)
        return found

    return decide_all


def _deciding(bulk_tests: list[tuple[str, BulkTest]], always: Targets) -> Callable[[list[Any]], list[Targets]]:
    def decide(rows: list[Any]) -> list[Targets]:
        found = [always] * len(rows)
        for target, bulk_test in bulk_tests:
            with_it = (*always, target)
            for index in compress(range(len(rows)), bulk_test(rows)):
                if found[index] is always:
                    found[index] = with_it
                elif target not in found[index]:
                    found[index] += (target,)
        return found

    return decide
