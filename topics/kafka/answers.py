"""The answers that can name every partition of a cluster, read in place, which is quicker than kafka-python."""

import re
import struct
from collections.abc import Iterator

Offsets = dict[str, dict[int, int]]  # by topic and partition
Fetched = tuple[tuple[str, int], memoryview, list[tuple[int, int]], int]
FETCH_VERSION, LIST_OFFSETS_VERSION, OFFSET_FETCH_VERSION = 11, 4, 8  # the layouts below are those of these versions
_int = struct.Struct(">i").unpack_from
_fetched = struct.Struct(">ih8xq8xi").unpack_from
_listed = struct.Struct(">ih8xq4x")
_committed = struct.Struct(">iq8x")
_all_bare = re.compile(rb"(?s:.{4}[\0-\x7f].{11}\x01\0\0\0)*+\0").fullmatch  # an offset, and no note, error or tag


def fetched(data: memoryview) -> Iterator[Fetched]:
    """Of each partition with no error: its place, records, aborts (first offset and producer), stable end."""
    at = 18
    for _ in range(_int(data, 14)[0]):
        name, count, at = _topic(data, at)
        for _ in range(count):
            number, error, stable_end, aborts = _fetched(data, at)
            at += 34
            aborted = []
            if aborts > 0:
                aborted = [(first, by) for by, first in struct.iter_unpack(">qq", data[at : at + 16 * aborts])]
                at += 16 * aborts
            start, size = at + 8, _int(data, at + 4)[0]
            at = start + size if size > 0 else start
            if not error:
                yield (name, number), data[start:at], aborted, stable_end


def listed(data: memoryview) -> Iterator[tuple[tuple[str, int], int]]:
    """The offset of each partition that has no error."""
    at = 12
    for _ in range(_int(data, 8)[0]):
        name, count, start = _topic(data, at)
        at = start + count * _listed.size
        for number, error, offset in _listed.iter_unpack(data[start:at]):
            if not error:
                yield (name, number), offset


def _topic(data: memoryview, at: int) -> tuple[str, int, int]:
    """Its name, how many partitions follow, and where."""
    end = at + 2 + (data[at] << 8 | data[at + 1])
    return str(data[at + 2 : end], "ascii"), _int(data, end)[0], end + 4


def committed(answer: memoryview) -> Iterator[tuple[str, Offsets]]:
    """The offsets of each group that has no error."""
    data = bytes(answer)
    groups, at = _length(data, _past_tags(data, 4) + 4)
    for _ in range(groups):
        group, topics, at = _named(data, at)
        found: Offsets = {}
        for _ in range(topics):
            name, partitions, at = _named(data, at)
            if _all_bare(data, at, (end := at + 20 * partitions) + 1):
                found[name], at = dict(_committed.iter_unpack(data[at:end])), end + 1
            else:
                found[name], at = _one_by_one(data, at, partitions)
        if not (data[at] or data[at + 1]):
            yield group, found
        at = _past_tags(data, at + 2)


def _one_by_one(data: bytes, at: int, partitions: int) -> tuple[dict[int, int], int]:
    offsets = {}
    for _ in range(partitions):
        number, offset = _committed.unpack_from(data, at)
        if offset >= 0:
            offsets[number] = offset
        note, at = _length(data, at + 16)
        at = _past_tags(data, at + note + 2 if note > 0 else at + 2)
    return offsets, _past_tags(data, at)


def _named(data: bytes, at: int) -> tuple[str, int, int]:
    """A name, the length of the list after it, and where that starts."""
    if (size := data[at]) < 128 and (count := data[at + size]) < 128:
        return data[at + 1 : at + size].decode(), count - 1, at + size + 1
    size, at = _length(data, at)
    count, start = _length(data, at + size)
    return data[at : at + size].decode(), count, start


def _length(data: bytes, at: int) -> tuple[int, int]:
    """It is written as one more, so that 0 is null."""
    if (byte := data[at]) < 128:
        return byte - 1, at + 1
    higher, at = _length(data, at + 1)
    return ((higher + 1) << 7 | byte & 127) - 1, at


def _past_tags(data: bytes, at: int) -> int:
    if not data[at]:
        return at + 1
    count, at = _length(data, at)
    for _ in range(count + 1):
        size, at = _length(data, _length(data, at)[1])
        at += size + 1
    return at
