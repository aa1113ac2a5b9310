"""Unpacking record batches, in each of Kafka's codecs, up to a size that memory can hold."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import cast

import cramjam
import lz4.frame

from topics.kafka.errors import KafkaError, Problem

MAX_UNPACKED = 128 * 1024 * 1024
_SMALL = 50_000  # lz4 packs at most 255 to one, so such a batch can't be too large
_XERIAL = b"\x82SNAPPY\x00"


def unpack(codec: int, data: memoryview) -> bytes | memoryview:
    try:
        unpacked = _CODECS[codec](data)
    except KeyError, RuntimeError, zlib.error, cramjam.DecompressionError:
        unpacked = None
    if unpacked is None:
        raise KafkaError(Problem.REFUSED, f"a batch is damaged, or unpacks to over {MAX_UNPACKED} bytes")
    return unpacked


def _gzip(data: memoryview) -> bytes | None:
    stream = zlib.decompressobj(wbits=31)
    unpacked = stream.decompress(data, MAX_UNPACKED)
    return unpacked if stream.eof else None


def _snappy(data: memoryview) -> bytes | None:
    """Java frames its blocks, each with its length. librdkafka sends one bare block."""
    blocks, at = ([], 16) if data[:8] == _XERIAL else ([data], len(data))
    while at < len(data):
        end = at + 4 + int.from_bytes(data[at : at + 4])
        blocks.append(data[at + 4 : end])
        at = end
    if sum(map(cramjam.snappy.decompress_raw_len, blocks)) > MAX_UNPACKED:
        return None
    return b"".join(map(cramjam.snappy.decompress_raw, blocks))


def _lz4(data: memoryview) -> bytes | memoryview | None:
    """One library is quicker to start. The other waits less for other threads."""
    if len(data) < _SMALL:
        return cast(bytes, lz4.frame.decompress(data))
    return _into_room(cramjam.lz4.decompress_into, data, 8)


def _zstd(data: memoryview) -> memoryview | None:
    return _into_room(cramjam.zstd.decompress_into, data, 16)


def _into_room(decompress: Callable[[memoryview, bytearray], int], data: memoryview, ratio: int) -> memoryview | None:
    room = ratio * len(data)
    while True:
        buffer = bytearray(room := min(room, MAX_UNPACKED))
        with suppress(cramjam.DecompressionError):
            return memoryview(buffer)[: decompress(data, buffer)]
        if room == MAX_UNPACKED:
            return None
        room *= 4


_CODECS: dict[int, Callable[[memoryview], bytes | memoryview | None]] = {1: _gzip, 2: _snappy, 3: _lz4, 4: _zstd}
