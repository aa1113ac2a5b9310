"""Reading a large backlog with less work than a consumer takes.

It handles no failure. Whatever is unusual ends it, and the consumer goes on from the last record that was passed on.
"""

import threading
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import compress
from operator import attrgetter
from queue import Empty, Full, Queue
from typing import Any

from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatch

from topics.kafka.errors import KafkaError
from topics.kafka.fetching import fetch
from topics.kafka.layout import read_layout
from topics.kafka.records import Chunk
from topics.kafka.taking import Consumed, Copies, Message, Taken
from topics.kafka.values import Login
from topics.kafka.wire import Wire

_FETCH_BYTES, _PIECE_BYTES, _LARGEST_PIECE = 3_000_000, 500_000, 5_000_000
_STRETCH, _FEWEST_LEFT = 1500, 5000  # records
_FEWEST_IN_A_BATCH = 20  # on average. With smaller batches the consumer is quicker.
_Piece = tuple[int, list[bytes]]  # a partition, and some of its batches with no compression


class Backlog:
    """A thread fetches and unpacks a little ahead."""

    def __init__(self, login: Login, topic: str, positions: Mapping[int, int]) -> None:
        self._starts, self._closed = dict(positions), threading.Event()
        self._pieces: Queue[_Piece | None] = Queue(8)
        self._partition = self._at = self._size = 0
        self._records: list[Any] = []
        threading.Thread(target=self._read, args=(login, topic), name="backlog", daemon=True).start()

    def take(self, seconds: float) -> Taken | None:
        """None once it has ended."""
        if self._at >= len(self._records):
            try:
                if (piece := self._pieces.get(timeout=seconds)) is None:
                    return None
                self._parse(*piece)
            except Empty:
                return Consumed()
            except (UnicodeDecodeError, CorruptRecordException):
                return None
        self._at += _STRETCH
        records = self._records[self._at - _STRETCH : self._at]
        return _Stretch(self._partition, records, self._size, len(self._records))

    def close(self) -> None:
        self._closed.set()

    def _parse(self, partition: int, batches: list[bytes]) -> None:
        self._partition, self._records, self._size = partition, [], sum(map(len, batches))
        for batch in batches:
            self._records += DefaultRecordBatch(batch)
        self._at = bisect_left(self._records, self._starts[partition], key=attrgetter("offset"))

    def _read(self, login: Login, topic: str) -> None:
        try:
            with suppress(KafkaError), Wire(login) as wire:
                for piece in _pieces(wire, topic, self._starts):
                    if sum(map(len, piece[1])) > _LARGEST_PIECE or not self._put(piece):
                        break
        finally:
            self._put(None)

    def _put(self, piece: _Piece | None) -> bool:
        while not self._closed.is_set():
            with suppress(Full):
                self._pieces.put(piece, timeout=0.2)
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
    batches, size = [], 0
    for batch in chunk.batches:
        batches.append(plain := batch.unpacked())
        if (size := size + len(plain)) >= _PIECE_BYTES or batch is chunk.batches[-1]:
            yield partition, batches
            batches, size = [], 0


class _Stretch:
    """Records of one partition, in order, out of a piece of so many bytes and records."""

    def __init__(self, partition: int, records: list[Any], piece_bytes: int, piece_records: int) -> None:
        self._partition, self._records = partition, records
        self._largest, self._mean_size = piece_bytes, piece_bytes // piece_records

    def __len__(self) -> int:
        return len(self._records)

    def values(self) -> list[bytes | None]:
        return [each.value for each in self._records]

    def pick(self, wanted: Iterable[object]) -> list[Message]:
        number = self._partition
        return [
            Message(
                number, each.offset, -1 if (at := each.timestamp) is None else at, each.key, each.value, each.headers
            )
            for each in compress(self._records, wanted)
        ]

    def copies(self, wanted: Iterable[object], largest: int) -> Copies | None:
        return Copies(compress(self._records, wanted), self._mean_size) if self._largest <= largest else None

    def ends(self, count: int) -> dict[int, int]:
        return {self._partition: self._records[count - 1].offset + 1} if count else {}
