"""Reading committed records without a consumer: no group is joined, and nothing is committed."""

import struct
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from kafka.protocol.consumer import FetchRequest

from topics.kafka.layout import Layout, Place, by_leader
from topics.kafka.records import Chunk
from topics.kafka.wire import Wire

MAX_ANSWER_BYTES = 16 * 1024 * 1024
_READ_COMMITTED = 1
_partition_header = struct.Struct(">ih8xq8xi").unpack_from
_int = struct.Struct(">i").unpack_from


class Wanted(NamedTuple):
    offset: int
    size: int  # only a broker's first partition gets a batch that is larger than this


def fetch(
    wire: Wire, layout: Layout, wanted: Mapping[Place, Wanted], needles: Sequence[bytes] = ()
) -> Iterator[tuple[Place, Chunk]]:
    """A partition that can't be read is left out. A chunk is good until the wire's next fetch."""
    entries = by_leader(layout, ((place, (place[1], -1, offset, -1, size)) for place, (offset, size) in wanted.items()))
    requests = {
        node: FetchRequest(
            version=11,  # the last with fixed-width fields, which `_parse` reads without copying the records
            replica_id=-1,
            max_wait_ms=0,
            min_bytes=0,
            max_bytes=MAX_ANSWER_BYTES,
            isolation_level=_READ_COMMITTED,
            session_id=0,
            session_epoch=-1,
            topics=list(topics.items()),
            forgotten_topics_data=[],
            rack_id="",
        )
        for node, topics in entries.items()
    }
    for answer in wire.ask_nodes_raw(requests):
        yield from _parse(answer, needles)


def _parse(data: memoryview, needles: Sequence[bytes]) -> Iterator[tuple[Place, Chunk]]:
    at = 18
    for _ in range(_int(data, 14)[0]):
        end = at + 2 + int.from_bytes(data[at : at + 2])
        name, at = str(data[at + 2 : end], "ascii"), end + 4
        for _ in range(_int(data, end)[0]):
            number, error, stable_end, aborted_count = _partition_header(data, at)
            start, at = at + 34, at + 34 + 16 * max(aborted_count, 0)
            aborted = [(first, producer) for producer, first in struct.iter_unpack(">qq", data[start:at])]
            start, at = at + 8, at + 8 + max(_int(data, at + 4)[0], 0)
            if not error:
                yield (name, number), Chunk(data[start:at], aborted, stable_end, needles)


NOTHING_LEFT = -2
_PROBE_SIZES = (20_000, 1_100_000)  # for the usual batches of Java's producer, then of librdkafka's


def times_at(
    wire: Wire, layout: Layout, positions: Iterable[tuple[Place, int]], ends: Mapping[Place, int], seconds: float
) -> dict[tuple[Place, int], int]:
    """When the first record at or after each offset was written, as far as can be told in the time given.

    `NOTHING_LEFT` where only transaction markers and aborted records lie between there and the end. One fetch serves
    all the offsets that it reaches, and groups that keep up stand close together.
    """
    deadline = time.monotonic() + seconds
    found: dict[tuple[Place, int], int] = {}
    waiting: dict[Place, set[int]] = defaultdict(set)
    for place, offset in positions:
        waiting[place].add(offset)
    for size in _PROBE_SIZES:
        too_large: dict[Place, set[int]] = defaultdict(set)
        while waiting and time.monotonic() < deadline:
            asked = {place: sorted(waiting.pop(place)) for place in list(islice(waiting, MAX_ANSWER_BYTES // size))}
            for place, chunk in fetch(wire, layout, {place: Wanted(at[0], size) for place, at in asked.items()}):
                for offset in asked[place]:
                    if (at := _time_in(chunk, offset, ends[place])) is not None:
                        found[place, offset] = at
                    elif offset < chunk.stable_end:
                        (too_large if offset == asked[place][0] else waiting)[place].add(offset)
        waiting = too_large
    return found


def _time_in(chunk: Chunk, offset: int, end: int) -> int | None:
    for batch in chunk.batches:
        if offset < batch.next:
            return batch.first_time if offset <= batch.first else batch.max_time
    return NOTHING_LEFT if chunk.last and chunk.last.next >= end else None
