"""Where partitions start and end, and which offset belongs to a time."""

from collections.abc import Iterable, Mapping
from itertools import chain

from kafka.protocol.consumer import ListOffsetsRequest

from topics.kafka import answers
from topics.kafka.layout import Layout, Place, by_leader
from topics.kafka.wire import Wire

EARLIEST, LATEST = -2, -1
NONE_SO_LATE = -1


def look_up(
    wire: Wire, layout: Layout, places: Iterable[Place], when: int, *, stable: bool = False
) -> dict[Place, int]:
    """`when` is a time in milliseconds, or one of the two ends. A partition that can't be asked is left out.

    With `stable`, the log ends where its first open transaction starts.
    """
    entries = by_leader(layout, ((place, (place[1], -1, when)) for place in places))
    requests = {
        node: ListOffsetsRequest(
            version=answers.LIST_OFFSETS_VERSION,
            replica_id=-1,
            isolation_level=int(stable),
            topics=list(topics.items()),
        )
        for node, topics in entries.items()
    }
    return dict(chain.from_iterable(map(answers.listed, wire.ask_nodes_raw(requests))))


def at_time(wire: Wire, layout: Layout, ends: Mapping[Place, int], milliseconds: int) -> dict[Place, int]:
    """The first offset stamped at or after a time; the end where there is none."""
    found = look_up(wire, layout, ends, max(milliseconds, 0), stable=True)
    return {
        place: ends[place] if offset == NONE_SO_LATE else min(offset, ends[place]) for place, offset in found.items()
    }
