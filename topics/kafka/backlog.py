"""Reading a large backlog on several cores, and with less work than a consumer takes.

It handles no failure. Whatever is unusual ends it, and the consumer goes on from the last record that was passed on.
"""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, Full, Queue
from typing import Any

import msgspec

from topics.kafka.errors import KafkaError
from topics.kafka.fetching import fetch
from topics.kafka.helpers import helpers
from topics.kafka.layout import read_layout
from topics.kafka.records import Chunk
from topics.kafka.taking import Columns, Consumed, Copies, Judge, Message, Taken
from topics.kafka.values import Login
from topics.kafka.wire import Wire

_FETCH_BYTES, _PIECE_BYTES = 3_000_000, 500_000
_PIECE_RECORDS, _FEWEST_LEFT = 10_000, 5000
_FEWEST_IN_A_BATCH = 20  # on average. With smaller batches the consumer is quicker.
_Piece = tuple[int, list[tuple[Any, ...]]]  # a partition, and the fields of some of its batches
_Job = Future[Any]
_columns = msgspec.msgpack.Decoder(Columns).decode


class Backlog:
    """A thread fetches a little ahead, and helper processes sift what it has fetched."""

    def __init__(self, login: Login, topic: str, positions: Mapping[int, int], make_route: Callable[[], Judge]) -> None:
        self._starts, self._closed = dict(positions), threading.Event()
        self._jobs: Queue[_Job | None] = Queue(12)
        self._next: _Job | None = None
        arguments = (login, topic, pickle.dumps(make_route))
        threading.Thread(target=self._read, args=arguments, name="backlog", daemon=True).start()

    def take(self, seconds: float) -> Taken | None:
        """None once it has ended."""
        try:
            self._next = self._next or self._jobs.get(timeout=seconds)
            fields, self._next = self._next and self._next.result(seconds), None
        except Empty, TimeoutError:
            return Consumed()
        return _Stretch(*fields) if fields else None

    def close(self) -> None:
        self._closed.set()

    def _read(self, login: Login, topic: str, maker: bytes) -> None:
        with helpers.in_use():
            try:
                with suppress(KafkaError, OSError, ValueError), Wire(login) as wire:
                    for number, batches in _pieces(wire, topic, self._starts):
                        if not self._put(helpers.submit(maker, number, self._starts[number], batches)):
                            break
            finally:
                self._put(None)
            self._closed.wait()

    def _put(self, job: _Job | None) -> bool:
        while not self._closed.is_set():
            with suppress(Full):
                self._jobs.put(job, timeout=0.2)
                return True
        return False


def _pieces(wire: Wire, topic: str, starts: Mapping[int, int]) -> Iterator[_Piece]:
    """Those that were served go to the back, since only the first in line is sure of a batch that is large."""
    layout, size = read_layout(wire, [topic]), max(_FETCH_BYTES // len(starts), 50_000)
    line = {(topic, number): offset for number, offset in starts.items()}
    while True:
        chunks = dict(fetch(wire, layout, {place: (offset, size) for place, offset in line.items()}))
        served = {place: last.next for place, chunk in chunks.items() if (last := chunk.last)}
        batches = [batch.size for chunk in chunks.values() for batch in chunk.batches]
        if len(chunks) < len(line) or not served or sum(batches) < _FEWEST_IN_A_BATCH * len(batches):
            return
        for place, offset in served.items():
            yield from _cut(place[1], chunks[place])
            del line[place]
            line[place] = offset
        if sum(chunks[place].stable_end - offset for place, offset in line.items()) < _FEWEST_LEFT:
            return


def _cut(partition: int, chunk: Chunk) -> Iterator[_Piece]:
    batches, size, records = [], 0, 0
    for batch in chunk.batches:
        batches.append((*msgspec.structs.astuple(batch)[:-1], pickle.PickleBuffer(batch.data.toreadonly())))
        size, records = size + len(batch.data), records + batch.size
        if size >= _PIECE_BYTES or records >= _PIECE_RECORDS or batch is chunk.batches[-1]:
            yield partition, batches
            batches, size, records = [], 0, 0


@dataclass
class _Stretch:
    """Records of one partition, in order. A helper has judged them already, and only those it picked are at hand."""

    partition: int
    found: list[Any]  # a verdict on each record
    picked: list[bytes]  # `Columns`, as MessagePack
    end: int  # the offset after the last record
    largest: int  # no record has more bytes

    def __len__(self) -> int:
        return len(self.found)

    def verdicts(self, route: Judge) -> list[Any]:
        return self.found

    def pick(self, wanted: Iterable[object]) -> list[Message]:
        return [
            Message(self.partition, offset, timestamp, key, value, headers or ())
            for part in map(_columns, self.picked)
            for offset, timestamp, key, value, headers in zip(*part, strict=True)
        ]

    def copies(self, largest: int) -> Copies | None:
        return Copies(map(_columns, self.picked), sum(map(len, self.picked))) if self.largest <= largest else None

    def ends(self, count: int) -> dict[int, int]:
        if count == len(self):
            return {self.partition: self.end}
        return {self.partition: self.pick(self.found)[sum(map(bool, self.found[:count]))].offset}
