"""Merging partitions by time, in either direction, until a page is full or the time is up.

Each partition is read in the order of its offsets, so a position for each is all that a cursor needs.
"""

import heapq
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter

from topics.kafka.fetching import MAX_ANSWER_BYTES, fetch
from topics.kafka.layout import Layout
from topics.kafka.records import Batch, Chunk, Record, Sieve
from topics.kafka.wire import Wire

MAX_PAGE_BYTES = 16 * 1024 * 1024
_MAX_HELD_BYTES = 48 * 1024 * 1024
_FIRST_SIZE, _MAX_SIZE = 128 * 1024, 4 * 1024 * 1024


@dataclass
class Lane:
    """One partition. The offsets from `low` up to `high` have yet to be looked at."""

    partition: int
    low: int
    high: int
    size: int = _FIRST_SIZE  # of its next fetch
    span: int = 50  # going backwards: how many offsets to fetch next
    mark: float = -math.inf  # how far in time it has been looked at, as `Scan.key` counts
    failed: bool = False
    found: deque[Record] = field(default_factory=deque)

    @property
    def is_hungry(self) -> bool:
        return not self.found and not self.failed and self.low < self.high


def weight(record: Record) -> int:
    return len(record.key or b"") + len(record.value or b"") + sum(len(k) + len(v or b"") for k, v in record.headers)


@dataclass
class Scan:
    wire: Wire
    layout: Layout
    topic: str
    sieve: Sieve
    accepts: Callable[[Record], bool]
    backwards: bool
    limit: int
    deadline: float
    patience: float = math.inf  # the deadline once something has been found
    results: list[Record] = field(default_factory=list)
    _page_bytes: int = 0
    _held_bytes: int = 0
    _has_moved: bool = False  # some position. Until then it may not stop, or the next page would only repeat this one

    @property
    def is_full(self) -> bool:
        return len(self.results) >= self.limit or self._page_bytes >= MAX_PAGE_BYTES

    def key(self, timestamp: int) -> int:
        return -timestamp if self.backwards else timestamp

    def position(self, lane: Lane) -> int:
        if lane.found:
            return lane.found[0].offset + self.backwards
        return lane.high if self.backwards else lane.low

    def run(self, lanes: list[Lane]) -> None:
        share = max(MAX_ANSWER_BYTES // max(len(lanes), 1), 32 * 1024)
        for lane in lanes:
            lane.size, lane.span = min(lane.size, share), self.limit
        while not self.is_full and (hungry := self._hungry(lanes)):
            self._feed(hungry, min(share, _MAX_SIZE))
            self._emit(lanes)
            if self._must_stop():
                return
            if self._held_bytes > _MAX_HELD_BYTES:
                self._put_back(lanes)

    def _must_stop(self) -> bool:
        return self._has_moved and self._is_late()

    def _is_late(self) -> bool:
        return time.monotonic() > (min(self.deadline, self.patience) if self.results else self.deadline)

    def _hungry(self, lanes: list[Lane]) -> list[Lane]:
        """Those that may hold the next record, as many as one fetch has room for."""
        best = min((self.key(lane.found[0].timestamp) for lane in lanes if lane.found), default=math.inf)
        chosen: list[Lane] = []
        room = MAX_ANSWER_BYTES
        for lane in sorted((each for each in lanes if each.is_hungry and each.mark < best), key=attrgetter("mark")):
            if (room := room - lane.size) < 0 and chosen:
                break
            chosen.append(lane)
        return chosen

    def _emit(self, lanes: list[Lane]) -> None:
        horizon = min((lane.mark for lane in lanes if lane.is_hungry), default=math.inf)
        heads = [(self.key(lane.found[0].timestamp), index) for index, lane in enumerate(lanes) if lane.found]
        heapq.heapify(heads)
        while heads and heads[0][0] <= horizon and not self.is_full:
            lane = lanes[index := heapq.heappop(heads)[1]]
            self.results.append(record := lane.found.popleft())
            self._page_bytes += (size := weight(record))
            self._held_bytes -= size
            self._has_moved = True
            if lane.found:
                heapq.heappush(heads, (self.key(lane.found[0].timestamp), index))
            elif lane.is_hungry:
                horizon = min(horizon, lane.mark)

    def _put_back(self, lanes: list[Lane]) -> None:
        """Let go of the records whose turn comes last. Their lanes' marks tell when to fetch them again."""
        holding = sorted((lane for lane in lanes if lane.found), key=lambda lane: self.key(lane.found[0].timestamp))
        while len(holding) > 1 and self._held_bytes > _MAX_HELD_BYTES // 2:
            lane = holding.pop()
            edge, lane.mark = self.position(lane), self.key(lane.found[0].timestamp)
            lane.low, lane.high = (lane.low, edge) if self.backwards else (edge, lane.high)
            self._held_bytes -= sum(map(weight, lane.found))
            lane.found.clear()

    def _feed(self, lanes: list[Lane], largest: int) -> None:
        waiting = {(self.topic, lane.partition): lane for lane in lanes}
        wanted = {place: (self._start(lane), lane.size) for place, lane in waiting.items()}
        batch_size, has_taken = 0, False
        for place, chunk in fetch(self.wire, self.layout, wanted, self.sieve.needles):
            before = self.position(lane := waiting.pop(place))
            if chunk.first and chunk.last:
                batch_size = max(batch_size, len(chunk.first.data))
                lane.size = max(lane.size, min(lane.size * 4, largest))
                if not (has_taken and (self._must_stop() or self._held_bytes > _MAX_HELD_BYTES)):
                    self._take(lane, chunk, chunk.first, chunk.last, wanted[place][0])
                    has_taken = True
            elif chunk.stable_end < lane.high:  # a new leader that has yet to catch up
                lane.failed = True
            elif len(lanes) == 1:  # a whole batch would have come, if there were one
                self._move(lane, wanted[place][0] if self.backwards else lane.high)
            else:
                lane.size = min(max(lane.size * 2, batch_size * 5 // 4), MAX_ANSWER_BYTES)
            self._has_moved |= self.position(lane) != before
        for lane in waiting.values():
            lane.failed = True

    def _start(self, lane: Lane) -> int:
        return max(lane.low, lane.high - lane.span) if self.backwards else lane.low

    def _move(self, lane: Lane, edge: int) -> None:
        if self.backwards:
            lane.high = max(min(edge, lane.high), lane.low)
        else:
            lane.low = min(max(edge, lane.low), lane.high)

    def _take(self, lane: Lane, chunk: Chunk, first: Batch, last: Batch, start: int) -> None:
        if self.backwards:
            if last.next < lane.high:  # it fell short of where the lane stands
                lane.span = max(1, min(lane.high - last.next, lane.span // 2))
                return
            fits = int(0.6 * lane.size * (last.next - first.first) / chunk.size)
            lane.span = lane.span * 8 if first.first >= lane.high else max(1, min(lane.span * 32, fits))
        if self._sift(lane, chunk):
            self._move(lane, min(start, first.first) if self.backwards else last.next)
            lane.mark = self.key((first if self.backwards else last).first_time)

    def _sift(self, lane: Lane, chunk: Chunk) -> bool:
        """Whether it got through the chunk."""
        offsets, needed, held = range(lane.low, lane.high), self.limit - len(self.results), self._held_bytes
        for batch in chunk.batches[:: -1 if self.backwards else 1]:
            if batch.first >= lane.high or batch.next <= lane.low:
                continue
            for record in batch.records(lane.partition, offsets, self.sieve, backwards=self.backwards):
                if self.accepts(record):
                    lane.found.append(record)
                    self._held_bytes += weight(record)
                if len(lane.found) >= needed or self._held_bytes - held > _MAX_SIZE or self._is_late():
                    self._move(lane, record.offset + (not self.backwards))
                    lane.mark = self.key(record.timestamp)
                    return False
            if self._is_late():
                self._move(lane, batch.first if self.backwards else batch.next)
                return False
        return True
