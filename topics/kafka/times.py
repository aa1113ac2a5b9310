"""When the first record at or after an offset was written."""

import time
from collections.abc import Mapping, Set
from itertools import islice

from topics.kafka.fetching import MAX_ANSWER_BYTES, fetch
from topics.kafka.layout import Layout, Place
from topics.kafka.records import Chunk
from topics.kafka.wire import Wire

NOTHING_LEFT = -2  # only transaction markers and aborted records lie between there and the end
_PROBE_SIZES = (20_000, 1_100_000)  # for the usual batches of Java's producer, then of librdkafka's
Offsets = Mapping[Place, Set[int]]


class Times:
    """One fetch serves all the offsets that it reaches, and groups that keep up stand close together."""

    def __init__(self, wire: Wire, layout: Layout, ends: Mapping[Place, int], offsets: Offsets) -> None:
        self._wire, self._layout, self._ends, self._offsets = wire, layout, ends, offsets
        self._highest = dict(zip(offsets, map(max, offsets.values()), strict=True))
        self.found: dict[Place, dict[int, int]] = {place: {} for place in offsets}

    def read(self, seconds: float, only: Offsets | None = None) -> dict[Place, dict[int, int]]:
        """As many as the time allows. `only` names those of the offsets that are worth a fetch of their own."""
        deadline, waiting = time.monotonic() + seconds, dict(self._offsets if only is None else only)
        for size in _PROBE_SIZES:
            waiting = self._probe(waiting, size, deadline)
        return self.found

    def _probe(self, waiting: dict[Place, Set[int]], size: int, deadline: float) -> dict[Place, Set[int]]:
        """Gives the offsets whose batches are larger than `size`."""
        too_large: dict[Place, Set[int]] = {}
        while waiting and time.monotonic() < deadline:
            asked = {place: waiting.pop(place) for place in list(islice(waiting, MAX_ANSWER_BYTES // size))}
            probes = {place: (min(offsets), size) for place, offsets in asked.items()}
            for place, chunk in fetch(self._wire, self._layout, probes, until=self._highest):
                first = probes[place][0]
                if self._learn(place, first, chunk):
                    continue
                left = {offset for offset in asked[place] - self.found[place].keys() if offset < chunk.stable_end}
                if first in left:
                    too_large[place] = too_large.get(place, set()) | {first}
                if left := left - {first}:
                    waiting[place] = left
        return too_large

    def _learn(self, place: Place, first: int, chunk: Chunk) -> bool:
        """Whether the chunk, which starts at `first`, has reached all the offsets from there on."""
        offsets, found = sorted(self._offsets[place], reverse=True), self.found[place]
        while offsets[-1] < first:
            offsets.pop()
        for batch in chunk.batches:
            while offsets and offsets[-1] < batch.next:
                offset = offsets.pop()
                found[offset] = batch.first_time if offset <= batch.first else batch.max_time
        if offsets and chunk.last and chunk.last.next >= self._ends[place]:
            found.update(dict.fromkeys(offsets, NOTHING_LEFT))
            return True
        return not offsets
