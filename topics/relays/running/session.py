"""One stretch of a relay's work, from connecting until it is stopped or something fails."""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Self

from topics.kafka.relaying import Source, Standing
from topics.kafka.taking import Message, Taken
from topics.kafka.values import Login
from topics.query.decoding import Decoder
from topics.relays.deciding import Unreadable, Verdict
from topics.relays.models import DeadLetter, Relay
from topics.relays.routing import router
from topics.relays.running import books
from topics.relays.running.books import Tally
from topics.sync.reasons import explain

_BATCH = 500  # few enough to stay in the processor's cache


class HaltError(Exception):
    """The relay can't go on until a person has done something."""


@dataclass
class Job:
    """All that a relay's thread needs, so that it reads no database."""

    relay: Relay
    login: Login
    instance: str  # of this relay in this process; the same after a restart
    decoder: Decoder
    allowed_hosts: list[str]
    wary: bool = False  # a destination has refused a record
    tally: Tally = field(default_factory=Tally)
    stopping: threading.Event = field(default_factory=threading.Event)
    has_retries: threading.Event = field(default_factory=threading.Event)


class Kept(Message):
    """A dead letter, as a message."""

    letter: DeadLetter

    @classmethod
    def of(cls, letter: DeadLetter) -> Self:
        record = letter.record
        headers = [(name.decode(), data) for name, data in record.headers]
        return cls(letter.partition, letter.offset, letter.timestamp, record.key, record.value, headers, letter)


class Session:
    source: Source

    def __init__(self, job: Job) -> None:
        self.job, self.relay = job, job.relay
        self.route = router(list(job.relay.routes.all()), job.decoder, as_agent=job.relay.as_agent)
        self.letters: list[DeadLetter] = []  # not stored yet
        self.counts: Counter[str] = Counter()  # not committed yet
        self.room = books.keep(self.relay)

    def run(self) -> None:
        self.source = Source(
            self.job.login,
            self.relay.source.name,
            self.relay.group,
            self.job.instance,
            on_assign=self._assigned,
            on_revoke=self.finish,
            on_trouble=lambda error: self.job.tally.note(explain(error)),
        )
        try:
            while self.room > 0 and not self.job.stopping.is_set() and self._step():
                self.tend()
                if self.job.has_retries.is_set() and self.source.positions and self.can_retry():
                    self.job.has_retries.clear()
                    if found := books.to_retry(self.relay, list(self.source.positions)):
                        self.job.has_retries.set()
                        self.retry(list(map(Kept.of, found)))
            self.finish()
        finally:
            self.source.close()
            del self.source

    def _step(self) -> bool:
        """Whether it got through the batch. It doesn't when there is no more room for dead letters."""
        batch = self.take(_BATCH)
        verdicts = batch.verdicts(self.route)
        matched = list(filter(None, verdicts))
        taken = self.pass_on(batch, verdicts, matched) if matched else 0
        read = len(batch) if taken == len(matched) else list(compress(range(len(batch)), verdicts))[taken]
        self.source.passed(batch.ends(read))
        self.counts.update(read=read, unmatched=read - taken)
        return taken == len(matched)

    def _assigned(self, standings: dict[int, Standing]) -> dict[int, int]:
        oldest = {number: each.oldest for number, each in standings.items()}
        noted = (each.note.partition(f"{self.relay.token}:")[2] for each in standings.values())
        done = [int(pk) for note in noted for pk in note.split()]
        self.job.has_retries.set()
        return books.take_over(self.relay, oldest, self.source.committed, done)

    def letter(self, message: Message, reason: str, served: Iterable[str] = ()) -> DeadLetter:
        if isinstance(message, Kept):
            message.letter.reason, message.letter.served = reason, [*message.letter.served, *served]
            return message.letter
        key, value = message.key, message.value
        return DeadLetter(
            relay_id=self.relay.pk,
            partition=message.partition,
            offset=message.offset,
            timestamp=message.timestamp,
            key=key,
            value=value,
            headers=[(name, None if data is None else data.hex()) for name, data in message.headers or ()],
            size=len(key or b"") + len(value or b""),
            reason=reason,
            served=list(served),
        )

    def verdict_on(self, kept: Kept) -> Verdict:
        """By the present routes, without the targets that have it already."""
        (verdict,) = self.route([kept.value])
        if isinstance(verdict, Unreadable):
            return verdict._replace(targets=())
        return tuple(target for target in verdict if target not in kept.letter.served)

    def store_letters(self, delivered: Sequence[int] = ()) -> None:
        """Before the offsets that lie past them are committed."""
        if self.letters or delivered:
            self.room = books.keep(self.relay, self.letters, delivered)
            self.job.tally.note(self.letters[-1].reason) if self.letters else None
            self.letters = []

    def count(self, positions: Mapping[int, int]) -> None:
        self.job.tally.add(positions, **self.counts)
        self.counts.clear()

    def take(self, most: int) -> Taken:
        raise NotImplementedError

    def pass_on(self, batch: Taken, verdicts: list[Verdict], matched: list[Any]) -> int:
        """`matched` are the verdicts that aren't empty. Gives how many of those it took."""
        return self.dispatch(batch.pick(verdicts), matched)

    def dispatch(self, messages: list[Message], verdicts: list[Verdict]) -> int:
        """Send them on their way. Gives how many it took."""
        raise NotImplementedError

    def tend(self) -> None:
        """Commit, if it is time."""
        raise NotImplementedError

    def can_retry(self) -> bool:
        return True

    def retry(self, letters: list[Kept]) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Commit all that is done, before the partitions are given up."""
        raise NotImplementedError
