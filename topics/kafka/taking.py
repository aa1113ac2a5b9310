"""The records that a relay has taken. Most match no rule, so only their values are looked at."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from operator import methodcaller
from typing import Any, NamedTuple, Protocol

import confluent_kafka as client
import msgspec

Headers = Sequence[tuple[str, bytes | None]]
Judge = Callable[[list[bytes | None]], list[Any]]  # a verdict on each value, which is false if it goes nowhere
# On a bad name the client both fails and gives a result. A direct call overlooks that, once Python has optimized it.
_read_headers = methodcaller("headers")


class Message(msgspec.Struct, gc=False):
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers | None  # None if a name is not UTF-8, as Kafka's protocol says that it must be


class Columns(NamedTuple):
    """Of some records with good headers. They take less work than a `Message` for each."""

    offsets: list[int]
    timestamps: list[int]
    keys: list[bytes | None]
    values: list[bytes | None]
    headers: list[list[tuple[str, bytes | None]] | None]  # None for no header


class Copies(NamedTuple):
    parts: Iterable[Columns]
    size: int  # about


class Taken(Protocol):
    def __len__(self) -> int: ...

    def verdicts(self, route: Judge) -> list[Any]: ...

    def pick(self, wanted: Iterable[object]) -> list[Message]:
        """Those whose verdicts, which are `wanted`, are true."""

    def copies(self, largest: int) -> Copies | None:
        """The same with less work, if it is sure that none has over `largest` bytes or a bad header."""

    def ends(self, count: int) -> dict[int, int]:
        """By partition, the offset that follows the first so many: all, or those before one that was picked."""


class Consumed:
    """From librdkafka."""

    def __init__(self, records: Sequence[Any] = ()) -> None:
        self._records = records

    def __len__(self) -> int:
        return len(self._records)

    def verdicts(self, route: Judge) -> list[Any]:
        return route(list(map(client.Message.value, self._records)))

    def pick(self, wanted: Iterable[object]) -> list[Message]:
        return [
            Message(each.partition(), each.offset(), each.timestamp()[1], each.key(), each.value(), _headers(each))
            for each in compress(self._records, wanted)
        ]

    def copies(self, largest: int) -> None:
        return None

    def ends(self, count: int) -> dict[int, int]:
        records = self._records[:count]
        lasts: dict[Any, Any] = dict(zip(map(client.Message.partition, records), records, strict=True))
        return {number: last.offset() + 1 for number, last in lasts.items()}


def _headers(record: Any) -> Headers | None:
    try:
        return _read_headers(record) or ()
    except UnicodeDecodeError, SystemError:
        return None
