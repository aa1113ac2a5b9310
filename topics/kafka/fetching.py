"""Reading committed records without a consumer: no group is joined, and nothing is committed."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import chain, islice

from kafka.protocol.consumer import FetchRequest

from topics.kafka import answers
from topics.kafka.layout import Layout, Place, by_leader
from topics.kafka.records import Chunk
from topics.kafka.wire import Wire

MAX_ANSWER_BYTES = 16 * 1024 * 1024
NOTHING_LEFT = -2
_READ_COMMITTED = 1
_PROBE_SIZES = (20_000, 1_100_000)  # for the usual batches of Java's producer, then of librdkafka's
Wanted = Mapping[Place, tuple[int, int]]  # an offset and a size. Only a broker's first partition gets a larger batch.


def fetch(wire: Wire, layout: Layout, wanted: Wanted, needles: Sequence[bytes] = ()) -> Iterator[tuple[Place, Chunk]]:
    """A partition that can't be read is left out. A chunk is good until the wire is next used."""
    for name, number, data, aborted, stable_end in _fetch(wire, layout, wanted):
        yield (name, number), Chunk(data, aborted, stable_end, needles)


def _fetch(wire: Wire, layout: Layout, wanted: Wanted) -> Iterator[answers.Fetched]:
    entries = by_leader(layout, ((place, (place[1], -1, offset, -1, size)) for place, (offset, size) in wanted.items()))
    requests = {
        node: FetchRequest(
            version=answers.FETCH_VERSION,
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
    return chain.from_iterable(map(answers.fetched, wire.ask_nodes_raw(requests)))


class Times:
    """When the first record at or after an offset was written.

    `NOTHING_LEFT` where only transaction markers and aborted records lie between there and the end. One fetch serves
    all the offsets that it reaches, and groups that keep up stand close together.
    """

    def __init__(
        self, wire: Wire, layout: Layout, ends: Mapping[Place, int], offsets: Mapping[Place, Set[int]]
    ) -> None:
        self._wire, self._layout, self._ends, self._offsets = wire, layout, ends, offsets
        self.found: dict[Place, dict[int, int]] = {place: {} for place in offsets}

    def read(self, seconds: float, only: Mapping[Place, Set[int]] | None = None) -> dict[Place, dict[int, int]]:
        """As many as the time allows. `only` names those of the offsets that are worth a fetch of their own."""
        deadline = time.monotonic() + seconds
        wanted = self._offsets if only is None else only
        waiting = {place: left for place, at in wanted.items() if (left := at - self.found[place].keys())}
        for size in _PROBE_SIZES:
            too_large: dict[Place, set[int]] = defaultdict(set)
            while waiting and time.monotonic() < deadline:
                asked = {place: waiting.pop(place) for place in list(islice(waiting, MAX_ANSWER_BYTES // size))}
                probes = {place: (min(at), size) for place, at in asked.items()}
                for name, number, data, aborted, stable_end in _fetch(self._wire, self._layout, probes):
                    first = probes[place := (name, number)][0]
                    self._learn(place, first, Chunk(data, aborted, stable_end, until=max(self._offsets[place])))
                    for offset in asked[place] - self.found[place].keys():
                        if offset < stable_end:
                            (too_large if offset == first else waiting).setdefault(place, set()).add(offset)
            waiting = too_large
        return self.found

    def _learn(self, place: Place, first: int, chunk: Chunk) -> None:
        offsets, found = sorted(self._offsets[place], reverse=True), self.found[place]
        while offsets[-1] < first:
            offsets.pop()
        for batch in chunk.batches:
            while offsets and offsets[-1] < batch.next:
                offset = offsets.pop()
                found[offset] = batch.first_time if offset <= batch.first else batch.max_time
        if offsets and chunk.last and chunk.last.next >= self._ends[place]:
            found.update(dict.fromkeys(offsets, NOTHING_LEFT))
