"""Forwarding exactly once: records and the source's offsets are committed in one transaction."""

import math
import time
from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from django.utils.translation import gettext as _

from topics.kafka.errors import KafkaError, Problem
from topics.kafka.relaying import LARGEST, RecordsRefusedError, Sink
from topics.kafka.taking import Message, Taken
from topics.models import Topic
from topics.relays.deciding import Targets, Unreadable, Verdict, parts_of
from topics.relays.routing import portable
from topics.relays.running.session import Job, Kept, Session

_TRANSACTION_SECONDS, _TRANSACTION_BYTES = 0.5, 64 * 1024 * 1024
_FRAMING = 100  # bytes around a record in a batch of its own
Send = tuple[Message, Targets]


def _limit(topic: Topic) -> int:
    return int(topic.config.get("max.message.bytes", LARGEST))


class Forwarding(Session):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.topics = {topic.name: topic for topic in self.relay.destinations()}
        self.largest = self.relay.max_bytes or _limit(self.relay.source)
        self.fits_all = min(self.largest, *(_limit(topic) - _FRAMING for topic in self.topics.values()))
        self.needs_keys = any(topic.compacted for topic in self.topics.values())
        self.portable = portable(list(self.relay.routes.all()), job.decoder, as_agent=self.relay.as_agent)
        self.sends: list[Send] = []  # of the open transaction, once the relay is wary
        self.size, self.due, self.was_full = 0, math.inf, False

    def run(self) -> None:
        batch_bytes = min(256 * 1024, *(_limit(topic) for topic in self.topics.values()))
        name = f"{self.relay.workspace.prefix}relay.{self.job.instance}"
        self.sink = Sink(self.job.login, name, max(batch_bytes, 1), reports=self.job.wary)
        try:
            super().run()
        finally:
            self.sink.close()
            del self.sink

    def take(self, most: int) -> Taken:
        if self.was_full and self.portable:
            self.source.hurry(self.portable)
        batch = self.source.take(most, min(max(self.due - time.monotonic(), 0), 1))
        self.was_full = len(batch) == most
        return batch

    def pass_on(self, batch: Taken, verdicts: list[Verdict], matched: list[Any]) -> int:
        """Where no record can become a dead letter or has to be kept, none is looked at."""
        needs_care = self.job.wary or self.needs_keys or Unreadable in map(type, matched)
        if needs_care or (copies := batch.copies(self.fits_all)) is None:
            return super().pass_on(batch, verdicts, matched)
        self.sink.copy(copies.parts, matched)
        self.size += copies.size
        self.counts["delivered"] += sum(map(len, matched))
        return len(matched)

    def dispatch(self, messages: list[Message], verdicts: list[Any]) -> int:
        sends: list[Send] = []
        total, fits_all, needs_keys = 0, self.fits_all, self.needs_keys
        for pair in zip(messages, verdicts, strict=True):
            message, verdict = pair
            size, headers = len(message.value or b"") + len(message.key or b""), message.headers
            if headers:
                size += sum([len(name) + len(data or b"") for name, data in headers])
            if headers is None or size > fits_all or type(verdict) is not tuple or (needs_keys and message.key is None):
                targets, reason = self._sift(message, verdict, size)
                if reason and len(self.letters) >= self.room:
                    break
                self.letters += [self.letter(message, reason, targets)] if reason else []
                pair = message, targets
            sends.append(pair)
            total += size
        self.sink.send(sends)
        self.sends += sends if self.job.wary else ()
        self.size += total
        self.counts["delivered"] += sum(map(len, map(itemgetter(1), sends)))
        return len(sends)

    def _sift(self, message: Message, verdict: Verdict, size: int) -> tuple[Targets, str]:
        """The targets that can take it, and why the others can't."""
        wanted, reason = parts_of(verdict)
        if message.headers is None:
            return (), _("A header's name is not UTF-8. A retry sends the record without its headers.")
        if size > self.largest:
            return (), _("It has %(size)d bytes, and the relay takes %(limit)d.") % {
                "size": size,
                "limit": self.largest,
            }
        able = []
        for name in wanted:
            if size + _FRAMING > _limit(self.topics[name]):
                reason = _("It has %(size)d bytes, which is too large for %(topic)s.") % {"size": size, "topic": name}
            elif self.topics[name].compacted and message.key is None:
                reason = _("It has no key, and %s is compacted.") % name
            else:
                able.append(name)
        return tuple(able), reason

    def tend(self) -> None:
        now = time.monotonic()
        if self.due == math.inf and self.source.positions != self.source.committed:
            self.due = now + _TRANSACTION_SECONDS
        if now >= self.due or self.size > _TRANSACTION_BYTES:
            self.finish()

    def finish(self) -> None:
        self.store_letters()
        if offsets := self.source.news(self.source.positions):
            self._commit(self.sends, offsets)
            self.count(offsets)
        self.sends, self.size, self.due = [], 0, math.inf

    def _commit(self, sends: list[Send], offsets: Mapping[int, int]) -> None:
        """Kafka refuses a whole batch for one record, so the record is found by halving.

        That takes the transaction's records, and keeping them is slow. So the first refusal only starts it afresh.
        """
        try:
            self.sink.commit(self.source, offsets)
            return
        except RecordsRefusedError as error:
            refused = error.reasons
        self.job.wary = True
        if not any(targets for _message, targets in sends):
            raise KafkaError(Problem.REFUSED, ", ".join(refused.values()))
        if len(sends) > 1:
            half = len(sends) // 2
            reached = {message.partition: message.offset + 1 for message, _targets in sends[:half]}
            parts = [(sends[:half], reached), (sends[half:], dict(offsets))]
        else:
            ((message, targets),) = sends
            others = tuple(target for target in targets if target not in refused and "" not in refused)
            self.counts["delivered"] -= len(targets) - len(others)
            self.letters.append(self.letter(message, _refusal(refused), others))
            self.store_letters()
            parts = [([(message, others)], dict(offsets))]
        for part, reached in parts:
            self.sink.send(part)
            self._commit(part, reached)

    def retry(self, letters: list[Kept]) -> None:
        self.finish()
        sends: list[tuple[Kept, Targets]] = []
        for kept in letters:
            targets, reason = self._sift(kept, self.verdict_on(kept), kept.letter.size)
            self.letters.append(self.letter(kept, reason)) if reason else sends.append((kept, targets))
        if sends and not self._resend(sends) and len(sends) > 1:
            for each in sends:
                self._resend([each])
        self.store_letters()

    def _resend(self, sends: list[tuple[Kept, Targets]]) -> bool:
        """The commit names the letters. Whoever takes over after a crash thus knows that they are delivered."""
        ids = [kept.letter.pk for kept, _targets in sends]
        offsets = {kept.partition: self.source.positions[kept.partition] for kept, _targets in sends}
        self.sink.send(sends)
        try:
            self.sink.commit(self.source, offsets, f"{self.relay.token}:{' '.join(map(str, ids))}")
        except RecordsRefusedError as error:
            self.letters += [self.letter(sends[0][0], _refusal(error.reasons))] if len(sends) == 1 else []
            return False
        self.store_letters(ids)
        self.job.tally.add({}, delivered=sum(len(targets) for _kept, targets in sends))
        return True


def _refusal(reasons: Mapping[str, str]) -> str:
    return _("Kafka refused it: %s.") % ", ".join(f"{topic} {reason}".strip() for topic, reason in reasons.items())
