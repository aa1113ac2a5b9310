"""The clients of a relay: a group consumer, and a transactional producer. Each is used from one thread only."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import confluent_kafka as client

from topics.kafka.backlog import Backlog
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.taking import Columns, Consumed, Judge, Message, Taken
from topics.kafka.values import Login

LARGEST = 200 * 1024 * 1024
FAR_BEHIND = 500_000  # records. With fewer, starting the helpers takes longer than they save.
_SECONDS, _SECONDS_BETWEEN_BACKLOGS = 15, 30
_Code: Any = client.KafkaError
_NOT_ALLOWED = {
    _Code.TOPIC_AUTHORIZATION_FAILED,
    _Code.GROUP_AUTHORIZATION_FAILED,
    _Code.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
    _Code.CLUSTER_AUTHORIZATION_FAILED,
}
_ABOUT_A_RECORD = {
    _Code.MSG_SIZE_TOO_LARGE,
    _Code.RECORD_LIST_TOO_LARGE,
    _Code.INVALID_RECORD,
    _Code.INVALID_TIMESTAMP,
    _Code.INVALID_MSG,
}
_GAP = _Code.OUT_OF_ORDER_SEQUENCE_NUMBER  # what follows a refused batch
_QUIET = logging.getLogger("kafka.librdkafka")


class Standing(NamedTuple):
    committed: int | None
    note: str  # what was committed along with it
    oldest: int


class RecordsRefusedError(Exception):
    """A destination refused some record of a transaction, which is now aborted."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        self.reasons = dict(reasons)  # by topic


def _error(found: Any) -> KafkaError:
    if found.code() in _NOT_ALLOWED:
        return KafkaError(Problem.NOT_ALLOWED, found.name())
    return UnavailableError(Problem.BAD_LOGIN if found.code() == _Code._AUTHENTICATION else Problem.BUSY, found.name())


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except client.KafkaException as error:
        raise _error(error.args[0]) from None


def _settings(login: Login) -> dict[str, Any]:
    return {
        "bootstrap.servers": ",".join(login.addresses),
        "security.protocol": "SASL_SSL" if login.tls else "SASL_PLAINTEXT",
        "sasl.mechanism": login.mechanism,
        "sasl.username": login.username,
        "sasl.password": login.password,
        "client.id": "topicmarket-relay",
        "enable.metrics.push": False,
        "reconnect.backoff.max.ms": 2000,
        "topic.metadata.refresh.interval.ms": 30_000,
        "logger": _QUIET,
        **({"ssl.ca.pem": login.ca_certificate} if login.ca_certificate else {}),
    }


class Source:
    """Committed records of one topic. `positions` moves only by `passed`, and offsets only by a commit."""

    def __init__(
        self,
        login: Login,
        topic: str,
        group: str,
        instance: str,
        *,
        on_assign: Callable[[dict[int, Standing]], dict[int, int]],
        on_revoke: Callable[[], None],
        on_trouble: Callable[[KafkaError], None],
    ) -> None:
        self.topic, self._login, self._on_assign, self._on_revoke = topic, login, on_assign, on_revoke
        self.positions: dict[int, int] = {}
        self.committed: dict[int, int] = {}
        self._read: set[int] = set()  # the partitions that have given a record since they were assigned
        self._hurry_at = 0.0
        self._backlog: Backlog | None = None
        self._paused = self._closing = self._was_revoked = False

        def report(error: Any) -> None:
            if error.code() == _Code._AUTHENTICATION:
                on_trouble(_error(error))
            elif error.code() == _Code._ALL_BROKERS_DOWN:
                on_trouble(UnavailableError(Problem.NO_CONNECTION, ", ".join(login.addresses)))

        own = {
            "group.id": group,
            "group.instance.id": instance,  # so a process that restarts has its partitions back at once
            "session.timeout.ms": 10_000,
            "enable.auto.commit": False,
            "enable.auto.offset.store": False,
            "auto.offset.reset": "error",
            "isolation.level": "read_committed",
            "fetch.queue.backoff.ms": 5,
            "fetch.max.bytes": 2 * 1024 * 1024,
            "queued.max.messages.kbytes": 8 * 1024,
            "receive.message.max.bytes": LARGEST,
            "error_cb": report,
        }
        self.consumer: Any = client.Consumer(_settings(login) | own)
        self.consumer.subscribe([topic], on_assign=self._assigned, on_revoke=self._revoked)

    @_translated()  # the client's own error would come out of a callback as something that is no exception
    def _assigned(self, consumer: Any, places: list[Any]) -> None:
        if self._closing:
            return
        expected = self._login.cluster_id
        if expected and (found := consumer.list_topics(self.topic, _SECONDS).cluster_id) != expected:
            raise UnavailableError(Problem.WRONG_CLUSTER, found)
        standings = {}
        for each in consumer.committed(places, _SECONDS) if places else ():
            if each.error:
                raise _error(each.error)
            oldest, _end = consumer.get_watermark_offsets(each, _SECONDS)
            standings[each.partition] = Standing(each.offset if each.offset >= 0 else None, each.metadata or "", oldest)
        self.committed = {number: each.committed for number, each in standings.items() if each.committed is not None}
        self.positions = self._on_assign(standings)
        consumer.assign(self.places(self.positions))

    @_translated()
    def _revoked(self, consumer: Any, places: list[Any]) -> None:
        if not self._closing:
            self._on_revoke()
            self._drop_backlog()
            self.pause(False)
            self.positions, self.committed, self._read, self._was_revoked = {}, {}, set(), True

    def take(self, most: int, seconds: float) -> Taken:
        """What is at hand. It waits only for the first."""
        with _translated():
            self._was_revoked = False
            batch = self.consumer.consume(most, 0)
            if self._was_revoked and batch:  # inside that call, so the batch may be of the partitions that it had
                if self.positions:
                    raise UnavailableError(Problem.BUSY, "the group was rebalanced")
                return Consumed()
            if not batch and not self._backlog and (first := self.consumer.poll(seconds)) is not None:
                batch = [first]
            if error := next(filter(None, map(client.Message.error, batch)), None):
                raise _error(error)
            if self._backlog:
                if batch:
                    raise UnavailableError(Problem.BUSY, "a paused partition gave records")
                return self._take_from(self._backlog, seconds)
            if not batch and self._read:  # on past transaction markers
                for each in self.consumer.position(self.places(dict.fromkeys(self._read, 0))):
                    self.positions[each.partition] = max(self.positions[each.partition], each.offset)
            return Consumed(batch)

    def hurry(self, make_route: Callable[[], Judge]) -> None:
        """If it is far behind, the consumer only keeps its place in the group for a while, and a `Backlog` reads."""
        if self._backlog or time.monotonic() < self._hurry_at:
            return
        self._hurry_at = time.monotonic() + 0.1
        with _translated():
            ends = [self.consumer.get_watermark_offsets(each, cached=True)[1] for each in self.places(self.positions)]
            if sum(max(end - at, 0) for end, at in zip(ends, self.positions.values(), strict=True)) >= FAR_BEHIND:
                self.pause(True)
                self._backlog = Backlog(self._login, self.topic, self.positions, make_route)

    def _take_from(self, backlog: Backlog, seconds: float) -> Taken:
        if (taken := backlog.take(seconds)) is not None:
            return taken
        self._drop_backlog()
        self._hurry_at = time.monotonic() + _SECONDS_BETWEEN_BACKLOGS
        self.pause(False)
        for each in self.places(self.positions):
            self.consumer.seek(each)
        return Consumed()

    def _drop_backlog(self) -> None:
        if self._backlog:
            self._backlog.close()
            self._backlog = None

    def passed(self, ends: Mapping[int, int]) -> None:
        self.positions.update(ends)
        self._read.update(ends)

    def pause(self, paused: bool) -> None:
        if paused != self._paused:
            (self.consumer.pause if paused else self.consumer.resume)(self.places(self.positions))
            self._paused = paused

    def places(self, offsets: Mapping[int, int], note: str = "") -> list[Any]:
        return [client.TopicPartition(self.topic, number, offset, note) for number, offset in offsets.items()]

    def news(self, offsets: Mapping[int, int]) -> dict[int, int]:
        return {number: offset for number, offset in offsets.items() if offset != self.committed.get(number)}

    def commit(self, offsets: Mapping[int, int]) -> None:
        if news := self.news(offsets):
            with _translated():
                for each in self.consumer.commit(offsets=self.places(news), asynchronous=False):
                    if each.error:
                        raise _error(each.error)
            self.committed |= news

    def close(self) -> None:
        self._closing = True
        self._drop_backlog()
        with suppress(client.KafkaException):
            self.consumer.close()


class Sink:
    """Writes records and their source's offsets in one transaction. Starting it fences its predecessor.

    Only with `reports` does a refusal name the topics at fault. They slow every record down.
    """

    def __init__(self, login: Login, transactional_id: str, batch_bytes: int, *, reports: bool) -> None:
        self._failures: dict[str, Any] = {}
        failures = self._failures  # no cycle through `self`, so the producer ends as soon as it is dropped

        def delivered(error: Any, message: Any) -> None:
            if error.code() in _ABOUT_A_RECORD | _NOT_ALLOWED:
                failures[message.topic()] = error

        self._settings = _settings(login) | {
            "transactional.id": transactional_id,
            "transaction.timeout.ms": 30_000,
            "partitioner": "murmur2_random",  # as Java's producer
            "compression.type": "lz4",
            "linger.ms": 100,  # a commit does not wait for it
            "batch.size": batch_bytes,
            "message.max.bytes": LARGEST,
            "queue.buffering.max.messages": 0,
            "retry.backoff.ms": 20,
            **({"delivery.report.only.error": True, "on_delivery": delivered} if reports else {}),
        }
        self._connect()

    def _connect(self) -> None:
        self._producer: Any = client.Producer(dict(self._settings))
        self._failures.clear()
        self._open = False
        self._unsent: Any = None  # why some record of the open transaction was not taken
        with _translated():
            self._producer.init_transactions(_SECONDS)

    def _begin(self) -> None:
        if not self._open:
            self._producer.begin_transaction()
            self._open = True

    def send(self, sends: Iterable[tuple[Message, Sequence[str]]]) -> None:
        """A failure shows only at the commit."""
        with self._producing() as produce:
            for message, topics in sends:
                for topic in topics:
                    # No partition and no callbacks. Keywords would make this call much slower.
                    produce(
                        topic, message.value, message.key, -1, None, None, message.timestamp, message.headers or None
                    )

    def copy(self, parts: Iterable[Columns], targets: Iterable[Sequence[str]]) -> None:
        """The same, with the topics of each record in `targets`."""
        following = iter(targets)
        with self._producing() as produce:
            for _offsets, times, keys, values, all_headers in parts:
                for at, key, value, headers, topics in zip(times, keys, values, all_headers, following, strict=False):
                    for topic in topics:
                        produce(topic, value, key, -1, None, None, at, headers)

    @contextmanager
    def _producing(self) -> Iterator[Callable[..., None]]:
        with _translated():
            self._begin()
        try:
            yield self._producer.produce
            self._producer.poll(0)  # or all that Kafka has taken stays in memory until the commit
        except client.KafkaException as error:
            self._unsent = error.args[0]

    def commit(self, source: Source, offsets: Mapping[int, int], note: str = "") -> None:
        try:
            self._begin()
            self._producer.flush(_SECONDS)
            member = source.consumer.consumer_group_metadata()
            self._producer.send_offsets_to_transaction(source.places(offsets, note), member, _SECONDS)
            if not (cause := self._unsent or next(iter(self._failures.values()), None)):
                self._producer.commit_transaction(_SECONDS)
                self._open = False
                source.committed |= offsets
                return
        except client.KafkaException as error:
            cause = error.args[0]
        failures = dict(self._failures) or {"": cause}
        for failure in failures.values():
            if failure.code() not in _ABOUT_A_RECORD and not (
                failure.code() == _GAP and "on_delivery" not in self._settings
            ):
                raise _error(failure)
        self.close()
        self._connect()  # a refused batch leaves a gap in the sequence numbers, which ends a producer
        raise RecordsRefusedError({topic: failure.name() for topic, failure in failures.items()})

    def close(self) -> None:
        """An open transaction would hold up the destinations' readers until it timed out."""
        with suppress(client.KafkaException):
            if self._open:
                self._producer.abort_transaction(3)
            self._producer.purge()
