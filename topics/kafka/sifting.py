"""A helper process. It unpacks the batches of a backlog, and picks out the records that go somewhere."""

import gc
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, compress, dropwhile, islice
from typing import Any

import msgspec
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatch

from topics.kafka.errors import KafkaError, Problem
from topics.kafka.records import Batch

_MOST_BYTES = 16_000_000
_STRETCH = 500  # records, which stay in the processor's cache


def sift(maker: bytes, partition: int, start: int, batches: list[tuple[Any, ...]]) -> tuple[Any, ...] | None:
    """From the offset `start` on, by the `Judge` that the pickled function makes.

    Gives the fields of a `backlog._Stretch`, or None if anything is unusual.
    """
    route, verdicts, picked, end = _made(maker), [], [], start
    sizes: list[int] = []
    try:
        records = chain.from_iterable(map(DefaultRecordBatch, _unpacked(batches, sizes)))
        if batches[0][0] < start:
            records = chain(dropwhile(lambda each: each.offset < start, records))
        while stretch := list(islice(records, _STRETCH)):
            verdicts += (found := route([each.value for each in stretch]))
            picked.append(_packed(list(compress(stretch, found))))
            end = stretch[-1].offset + 1
    except KafkaError, UnicodeDecodeError, CorruptRecordException:
        return None
    return partition, verdicts, picked, end, max(sizes)


@lru_cache(100)
def _made(maker: bytes) -> Any:
    return pickle.loads(maker)()  # noqa: S301


def _unpacked(batches: list[tuple[Any, ...]], sizes: list[int]) -> Iterator[bytes]:
    total = 0
    for fields in batches:
        sizes.append(len(plain := Batch(*fields).unpacked()))
        if (total := total + len(plain)) > _MOST_BYTES:
            raise KafkaError(Problem.REFUSED, "these batches unpack to too much")
        yield plain


def _packed(records: list[Any]) -> bytes:
    columns = (
        [each.offset for each in records],
        [-1 if (at := each.timestamp) is None else at for each in records],
        [each.key for each in records],
        [each.value for each in records],
        [each.headers or None for each in records],
    )
    return msgspec.msgpack.encode(columns)


def main() -> None:
    gc.freeze()
    gc.set_threshold(100_000)
    bytes(30_000_000)  # once it has freed so large a block, glibc keeps smaller ones for the next job
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), open(1, "wb") as answers:  # until the parent ends
        while True:
            pickle.dump(sift(*pickle.load(sys.stdin.buffer)), answers, 5)  # noqa: S301
            answers.flush()


if __name__ == "__main__":
    main()
