"""Where a record goes, by a relay's routes. The relay process and the trial of rules share this."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from django.utils.translation import gettext as _

from topics.query.decoding import Decoder
from topics.query.events import event_class, short_name
from topics.relays.deciding import Router, Rules, Unreadable, Verdict, by_rules
from topics.relays.models import Route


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
    named = _named(routes, as_agent=as_agent)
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


def portable(routes: Sequence[Route], decoder: Decoder, *, as_agent: bool) -> Callable[[], Router] | None:
    """What makes the same router in another process, if records need no decoding."""
    if as_agent or decoder.is_active:
        return None
    return partial(by_rules, _rules(_named(routes, as_agent=False)))


def _named(routes: Sequence[Route], *, as_agent: bool) -> list[tuple[str, Route]]:
    return list(zip(targets_of(routes, as_agent=as_agent), routes, strict=True))


def _by_conditions(named: list[tuple[str, Route]], decoder: Decoder) -> Router:
    return by_rules(_rules(named), decoder.json if decoder.is_active else None)


def _rules(named: list[tuple[str, Route]]) -> Rules:
    always = tuple(dict.fromkeys(target for target, route in named if not route.rules))
    return Rules(
        always,
        [(target, route.conditions) for target, route in named if target not in always],
        Unreadable(_("It has no value, so the conditions can't be tried on it."), always),
        Unreadable(_("It is no JSON object, so the conditions can't be tried on it."), always),
    )
