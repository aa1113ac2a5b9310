"""Kafka's record batches, read lazily: what a search can skip is never parsed."""

import math
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from stringzilla import find

from topics.kafka.compression import unpack
from topics.kafka.errors import KafkaError, Problem

Bytes = bytes | memoryview
Headers = list[tuple[bytes, bytes | None]]
_HEADER_SIZE = 61
_CODEC, _APPEND_TIME, _TRANSACTIONAL, _CONTROL = 0x07, 0x08, 0x10, 0x20
_length_and_flags = struct.Struct(">8xi10xB").unpack_from
_header = struct.Struct(">qi10xBiqqq6xi").unpack_from
_plain_header = struct.Struct(">qi4xB5xBiqq14xi").pack


class Record(NamedTuple):
    partition: int
    offset: int
    timestamp: int
    append_time: bool  # the broker stamped it, not the producer
    key: bytes | None
    value: bytes | None
    headers: Headers


class Sieve(NamedTuple):
    """What can be told of a record without parsing it."""

    needles: Sequence[bytes] = ()  # it holds one of these
    since: float = -math.inf
    until: float = math.inf


class Batch(msgspec.Struct, gc=False):
    first: int
    next: int
    first_time: int
    max_time: int
    size: int
    flags: int
    data: memoryview

    def _body(self) -> Bytes:
        return unpack(self.flags & _CODEC, self.data) if self.flags & _CODEC else self.data

    def unpacked(self) -> bytes:
        """For another parser: the batch with no compression, and no checksum or producer."""
        body = self._body()
        facts = (self.flags & _APPEND_TIME, self.next - self.first - 1, self.first_time, self.max_time, self.size)
        return _plain_header(self.first, len(body) + _HEADER_SIZE - 12, 2, *facts) + body

    def records(self, partition: int, offsets: range, sieve: Sieve, *, backwards: bool = False) -> Iterator[Record]:
        needles, since, until = sieve
        first, _next, first_time, max_time, size, flags, _data = msgspec.structs.astuple(self)
        stamped = bool(flags & _APPEND_TIME)
        if max_time < since or (max_time > until and (stamped or size == 1)):
            return
        body = self._body()
        if needles and all(find(body, needle) < 0 for needle in needles):
            return
        starts = _starts(body, size)
        if needles:
            starts = _holding(body, starts, needles)
        low, high = (
            bisect_left(starts, edge - first, key=lambda at: _deltas(body, at)[1])
            for edge in (offsets.start, offsets.stop)
        )
        for at in starts[low:high][:: -1 if backwards else 1]:
            time_delta, offset_delta, at = _deltas(body, at)
            if since <= (timestamp := max_time if stamped else first_time + time_delta) <= until:
                yield Record(partition, first + offset_delta, timestamp, stamped, *_contents(body, at))


class Chunk:
    """What one fetch gave for one partition. `batches` are those with committed records that may hold a needle.

    It ends early with the first of them that goes past the offset `until`.
    """

    def __init__(
        self,
        data: memoryview,
        aborted: list[tuple[int, int]],
        stable_end: int,
        needles: Sequence[bytes] = (),
        until: float = math.inf,
    ) -> None:
        if len(data) > 16 and data[16] != 2:
            raise KafkaError(Problem.REFUSED, "these records are in the format of Kafka before 0.11")
        self._data, self.stable_end = data, stable_end
        self.batches: list[Batch] = []
        self._last_at, self.size = self._walk(data, sorted(aborted, reverse=True), needles, until)

    @property
    def first(self) -> Batch | None:
        return _batch(self._data, 0)[0] if self.size else None

    @property
    def last(self) -> Batch | None:
        return _batch(self._data, self._last_at)[0] if self.size else None

    def _walk(
        self, data: memoryview, aborted: list[tuple[int, int]], needles: Sequence[bytes], until: float
    ) -> tuple[int, int]:
        """Gives where the last batch starts and ends."""
        at = last = 0
        size, void = len(data), set()
        hit = _next_hit(data, needles, 0) if needles else 0
        while at + _HEADER_SIZE <= size:
            length, flags = _length_and_flags(data, at)
            if (end := at + 12 + length) > size:
                break  # a fetch may end inside a batch
            if end > hit or flags & ~_APPEND_TIME:
                batch, producer = _batch(data, at)
                while aborted and aborted[-1][0] < batch.next:
                    void.add(aborted.pop()[1])
                if flags & _CONTROL:
                    void.discard(producer)
                elif batch.size and (end > hit or flags & _CODEC) and not (flags & _TRANSACTIONAL and producer in void):
                    self.batches.append(batch)
                    if batch.next > until:
                        return at, end
                if needles and end > hit:
                    hit = _next_hit(data, needles, end)
            last, at = at, end
        return last, at


def _batch(data: memoryview, at: int) -> tuple[Batch, int]:
    first, length, flags, last_delta, first_time, max_time, producer, size = _header(data, at)
    body = data[at + _HEADER_SIZE : at + 12 + length]
    first_time = max_time if flags & _APPEND_TIME else first_time
    return Batch(first, first + last_delta + 1, first_time, max_time, size, flags, body), producer


def _next_hit(data: Bytes, needles: Sequence[bytes], at: int) -> int:
    end = len(data)
    for needle in needles:
        # Each needle is looked for only as far as the nearest hit, so a common one makes no rare one costly.
        if (found := find(data, needle, at, min(end + len(needle), len(data)))) >= 0:
            end = min(end, found)
    return end


def _holding(body: Bytes, starts: list[int], needles: Sequence[bytes]) -> list[int]:
    indexes, edges = set(), [*starts, len(body)]
    for needle in needles:
        at = 0
        while at < len(body) and (at := find(body, needle, at)) >= 0:
            indexes.add(index := bisect_right(starts, at) - 1)
            at = edges[index + 1]
    return [starts[index] for index in sorted(indexes)]


def _starts(body: Bytes, count: int) -> list[int]:
    starts, at = [], 0
    for _ in range(count):
        starts.append(at)
        if (low := body[at]) < 128:
            at += 1 + (low >> 1)
        elif (high := body[at + 1]) < 128:
            at += 2 + ((low & 127 | high << 7) >> 1)
        else:
            length, at = _varint(body, at)
            at += length
    return starts


def _varint(body: Bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while (byte := body[at]) > 127:
        value |= (byte & 127) << shift
        shift += 7
        at += 1
    value |= byte << shift
    return value >> 1 ^ -(value & 1), at + 1


def _deltas(body: Bytes, at: int) -> tuple[int, int, int]:
    """Of the time and of the offset, and where the key starts."""
    while body[at] > 127:
        at += 1
    time_delta, at = _varint(body, at + 2)
    offset_delta, at = _varint(body, at)
    return time_delta, offset_delta, at


def _sized(body: Bytes, at: int) -> tuple[bytes | None, int]:
    length, at = _varint(body, at)
    return (None, at) if length < 0 else (bytes(body[at : at + length]), at + length)


def _contents(body: Bytes, at: int) -> tuple[bytes | None, bytes | None, Headers]:
    key, at = _sized(body, at)
    value, at = _sized(body, at)
    count, at = _varint(body, at)
    headers = []
    for _ in range(count):
        name, at = _sized(body, at)
        text, at = _sized(body, at)
        headers.append((name or b"", text))
    return key, value, headers
