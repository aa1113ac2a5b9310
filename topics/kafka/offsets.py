"""Where partitions start and end, and which offset belongs to a time."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

from kafka.protocol.consumer import ListOffsetsRequest

from topics.kafka import answers
from topics.kafka.layout import Layout, Place, by_leader
from topics.kafka.values import is_internal
from topics.kafka.wire import Repeated, Wire

EARLIEST, LATEST = -2, -1
NONE_SO_LATE = -1
_for_all: WeakKeyDictionary[Layout, dict[int, dict[int, Repeated]]] = WeakKeyDictionary()  # by end and broker


def look_up(
    wire: Wire, layout: Layout, places: Iterable[Place], when: int, *, stable: bool = False
) -> dict[Place, int]:
    """`when` is a time in milliseconds, or one of the two ends. A partition that can't be asked is left out.

    With `stable`, the log ends where its first open transaction starts.
    """
    return _ask(wire, _requests(layout, places, when, stable=stable))


def look_up_all(wire: Wire, layout: Layout, when: int) -> dict[Place, int]:
    """One end of every topic but Kafka's own."""
    if when not in (known := _for_all.setdefault(layout, {})):
        places = (place for place in layout.leaders if not is_internal(place[0]))
        known[when] = {node: Repeated(each) for node, each in _requests(layout, places, when, stable=False).items()}
    return _ask(wire, known[when])


def _requests(layout: Layout, places: Iterable[Place], when: int, *, stable: bool) -> dict[int, Any]:
    entries = by_leader(layout, ((place, (place[1], -1, when)) for place in places))
    return {
        node: ListOffsetsRequest(
            version=answers.LIST_OFFSETS_VERSION,
            replica_id=-1,
            isolation_level=int(stable),
            topics=list(topics.items()),
        )
        for node, topics in entries.items()
    }


def _ask(wire: Wire, requests: Mapping[int, Any]) -> dict[Place, int]:
    return dict(chain.from_iterable(map(answers.listed, wire.ask_nodes_raw(requests))))


def at_time(wire: Wire, layout: Layout, ends: Mapping[Place, int], milliseconds: int) -> dict[Place, int]:
    """The first offset stamped at or after a time; the end where there is none."""
    found = look_up(wire, layout, ends, max(milliseconds, 0), stable=True)
    return {
        place: ends[place] if offset == NONE_SO_LATE else min(offset, ends[place]) for place, offset in found.items()
    }
