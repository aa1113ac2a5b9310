"""Where a record goes. The relay process and the trial of rules share this."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import msgspec
from django.utils.translation import gettext as _

from topics.query.conditions import UNUSABLE, BulkTest, Reader
from topics.query.decoding import Decoder
from topics.query.thrift import event_class, short_name
from topics.relays.models import Route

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


def targets_of(routes: Sequence[Route], *, as_agent: bool) -> list[str]:
    """Routes to one place share a target, which gets a record once. Each of the agent's entries gets its own."""
    seen: Counter[tuple[str, str]] = Counter()
    names = []
    for route in routes:
        name = route.destination.name if route.destination else route.url
        repeats = seen[entry := (name, short_name(route.event))]
        seen[entry] += as_agent
        names.append(f"{name}#{repeats}" if repeats else name)
    return names


def router(routes: Sequence[Route], decoder: Decoder, *, as_agent: bool) -> Router:
    named = list(zip(targets_of(routes, as_agent=as_agent), routes, strict=True))
    if not as_agent:
        return _by_conditions(named, decoder)
    events = {short_name(route.event) for route in routes}
    by_event = {
        event: _by_conditions([pair for pair in named if short_name(pair[1].event) == event], decoder)
        for event in events
    }

    def by_class(value: bytes | None) -> Verdict:
        route = by_event.get(short_name(event_class(value) or ""))
        return route([value])[0] if route else ()

    return lambda values: list(map(by_class, values))


def _by_conditions(named: list[tuple[str, Route]], decoder: Decoder) -> Router:
    always = tuple(dict.fromkeys(target for target, route in named if not route.rules))
    conditional = [(target, route.conditions) for target, route in named if target not in always]
    if not conditional:
        return lambda values: [always] * len(values)
    reader = Reader(condition for _target, each in conditional for condition in each)
    decide = _remembering(_deciding([(target, reader.bulk_test(each)) for target, each in conditional], always))
    no_value = Unreadable(_("It has no value, so the conditions can't be tried on it."), always)
    no_object = Unreadable(_("It is no JSON object, so the conditions can't be tried on it."), always)

    def route(values: Sequence[Any]) -> list[Verdict]:
        rows: list[Any] = []
        unreadable, reading = [], map(reader.read, map(decoder.json, values) if decoder.is_active else values)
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
    encode = msgspec.json.Encoder().encode

    def decide_all(rows: list[Any]) -> list[Any]:
        if len(known) >= _MOST_REMEMBERED:
            return decide(rows)
        try:
            return list(map(known.__getitem__, map(encode, rows)))
        except KeyError:
            found = decide(rows)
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
