"""When the first record at or after an offset was written."""

import time
from bisect import bisect_left
from collections.abc import Mapping
from itertools import islice

from topics.kafka.fetching import MAX_ANSWER_BYTES, fetch
from topics.kafka.layout import Layout, Place
from topics.kafka.records import Chunk
from topics.kafka.wire import Wire

NOTHING_LEFT = -2  # only transaction markers and aborted records lie between there and the end
_PROBE_SIZES = (20_000, 1_100_000)  # for the usual batches of Java's producer, then of librdkafka's
Offsets = Mapping[Place, list[int]]  # ascending, with none twice


class Times:
    """One fetch serves all the offsets that it reaches, and groups that keep up stand close together."""

    def __init__(self, wire: Wire, layout: Layout, ends: Mapping[Place, int], offsets: Offsets) -> None:
        self._wire, self._layout, self._ends, self._offsets = wire, layout, ends, offsets
        self._highest = {place: each[-1] for place, each in offsets.items()}
        self.found: dict[Place, dict[int, int]] = {place: {} for place in offsets}

    def read(self, seconds: float, only: Offsets | None = None) -> dict[Place, dict[int, int]]:
        """As many as the time allows. `only` names those of the offsets that are worth a fetch of their own."""
        deadline, waiting = time.monotonic() + seconds, dict(self._offsets if only is None else only)
        for size in _PROBE_SIZES:
            waiting = self._probe(waiting, size, deadline)
        return self.found

    def _probe(self, waiting: dict[Place, list[int]], size: int, deadline: float) -> dict[Place, list[int]]:
        """Gives the offsets whose batches are larger than `size`."""
        too_large: dict[Place, list[int]] = {}
        while waiting and time.monotonic() < deadline:
            asked = {place: waiting.pop(place) for place in list(islice(waiting, MAX_ANSWER_BYTES // size))}
            probes = {place: (offsets[0], size) for place, offsets in asked.items()}
            for place, chunk in fetch(self._wire, self._layout, probes, until=self._highest):
                offsets = asked[place]
                if self._learn(place, offsets[0], chunk):
                    continue
                left = [offset for offset in offsets if offset < chunk.stable_end and offset not in self.found[place]]
                if left[:1] == offsets[:1]:
                    too_large.setdefault(place, []).append(left.pop(0))
                if left:
                    waiting[place] = left
        return too_large

    def _learn(self, place: Place, first: int, chunk: Chunk) -> bool:
        """Whether the chunk, which starts at `first`, has reached all the offsets from there on."""
        offsets, found = self._offsets[place], self.found[place]
        done = bisect_left(offsets, first)
        for batch in chunk.batches:
            for offset in offsets[done : (done := bisect_left(offsets, batch.next, done))]:
                found[offset] = batch.first_time if offset <= batch.first else batch.max_time
        if done < len(offsets) and chunk.last and chunk.last.next >= self._ends[place]:
            found.update(dict.fromkeys(offsets[done:], NOTHING_LEFT))
            return True
        return done == len(offsets)
