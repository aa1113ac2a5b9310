"""Where a record goes. The relay process and the trial of rules share this."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from topics.query.conditions import UNUSABLE, Reader, Test
from topics.query.decoding import Decoder
from topics.query.thrift import event_class, short_name
from topics.relays.models import Route

Targets = tuple[str, ...]  # the names of topics, or URLs
_MOST_REMEMBERED = 10_000


class Unreadable(NamedTuple):
    """The verdict on a record that conditions can't be tried on."""

    reason: str
    targets: Targets  # those that take every record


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


def router(routes: Sequence[Route], decoder: Decoder, *, as_agent: bool) -> Callable[[Any], Targets | Unreadable]:
    """Gives a function of a record's value."""
    named = list(zip(targets_of(routes, as_agent=as_agent), routes, strict=True))
    if not as_agent:
        return _by_conditions(named, decoder)
    events = {short_name(route.event) for route in routes}
    by_event = {
        event: _by_conditions([pair for pair in named if short_name(pair[1].event) == event], decoder)
        for event in events
    }

    def by_class(value: bytes | None) -> Targets | Unreadable:
        route = by_event.get(short_name(event_class(value) or ""))
        return route(value) if route else ()

    return by_class


def _by_conditions(named: list[tuple[str, Route]], decoder: Decoder) -> Callable[[Any], Targets | Unreadable]:
    always = tuple(dict.fromkeys(target for target, route in named if not route.rules))
    conditional = [(target, route.conditions) for target, route in named if target not in always]
    if not conditional:
        return lambda value: always
    conditions = [condition for _target, each in conditional for condition in each]
    reader = Reader(conditions)
    parse = reader.read
    read = (lambda value: parse(decoder.json(value))) if decoder.is_active else parse
    decide = _deciding([(target, reader.test(each)) for target, each in conditional], always)
    no_value = Unreadable(_("It has no value, so the conditions can't be tried on it."), always)
    no_object = Unreadable(_("It is no JSON object, so the conditions can't be tried on it."), always)
    # Most rules look at one field with few values, such as a type, and then each value is judged only once.
    known: dict[str, Targets] = {}
    one_field = len({condition.field for condition in conditions}) == 1

    def route(value: bytes | None) -> Targets | Unreadable:
        if value is None:
            return no_value
        try:
            fields = read(value)
            if not one_field or type(text := fields.f0) is not str:
                return decide(fields)
        except UNUSABLE:
            return no_object
        if (targets := known.get(text)) is None:
            targets = decide(fields)
            if len(known) < _MOST_REMEMBERED and len(text) < 100:
                known[text] = targets
        return targets

    return route


def _deciding(tests: list[tuple[str, Test]], always: Targets) -> Callable[[Any], Targets]:
    def decide(fields: Any) -> Targets:
        found = always
        for target, test in tests:
            if test(fields) and target not in found:
                found += (target,)
        return found

    return decide
