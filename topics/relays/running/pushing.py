"""Pushing at least once: an offset is committed only when all before it is delivered, or kept as a dead letter."""

import asyncio
import time
from collections import defaultdict, deque
from typing import cast
from urllib.parse import urlencode

import msgspec
from django.utils.translation import gettext as _

from topics.kafka.taking import Consumed, Message, Taken
from topics.query.conditions import UNUSABLE
from topics.relays.deciding import Verdict, parts_of
from topics.relays.running.courier import Courier, Parcel, event_loop
from topics.relays.running.session import HaltError, Job, Kept, Session

_JSON, _FORM, _BYTES = (
    "application/json",
    "application/x-www-form-urlencoded; charset=UTF-8",
    "application/octet-stream",
)
_WINDOW_BYTES = 16 * 1024 * 1024
_COMMIT_SECONDS, _GRACE_SECONDS = 0.5, 5
_check_json = msgspec.json.Decoder(msgspec.Raw).decode


class Pushing(Session):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.courier: Courier | None = None
        self.window = 30_000 if self.relay.batch_size else 5000  # records read but not done
        self._empty()

    def _empty(self) -> None:
        self.open: defaultdict[int, deque[Parcel]] = defaultdict(deque)  # by partition, in order
        self.retries: list[Parcel] = []
        self.held = self.held_bytes = self.unreadable = 0
        self.due = self.moved_at = time.monotonic()

    def run(self) -> None:
        try:
            super().run()
        finally:
            self._dismiss(0)

    def take(self, most: int) -> Taken:
        """When it is held back for long it pauses its partitions, and so stays in its group."""
        full = self.held >= self.window or self.held_bytes >= _WINDOW_BYTES
        if full and time.monotonic() - self.moved_at < 1:
            time.sleep(0.005)
            return Consumed()
        self.source.pause(full)
        batch = self.source.take(most, 0.1 if self.held or self.retries else 1)
        if batch:
            self.moved_at = time.monotonic()
        return batch

    def dispatch(self, messages: list[Message], verdicts: list[Verdict]) -> int:
        parcels = []
        for message, verdict in zip(messages, verdicts, strict=True):
            parcel = self._pack(message, verdict)
            if parcel.reason:
                if self.unreadable + len(self.letters) >= self.room:
                    break
                self.unreadable += 1
            self.open[message.partition].append(parcel)
            self.held_bytes += len(parcel.body)
            parcels.append(parcel)
        self.held += len(parcels)
        self._hand_over(parcels)
        return len(parcels)

    def _pack(self, message: Message, verdict: Verdict) -> Parcel:
        targets, reason = parts_of(verdict)
        value, decoder = message.value, self.job.decoder
        if self.relay.as_agent:
            if (event := decoder.unwrap(value or b"")) is None or event.encoding != "thrift":
                return Parcel(message, value or b"", "", (), 0, _("The Thrift definitions don't describe this event."))
            body, kind = urlencode({"event": event.schema, "body": event.text}).encode(), _FORM
        elif value is None:
            body, kind = b"null", _JSON
        else:
            body, kind = decoder.json(value) if decoder.is_active else value, _JSON
            try:
                _check_json(body)
            except UNUSABLE:
                if self.relay.batch_size:
                    return Parcel(message, body, "", (), 0, _("It is no JSON, so it can't go into a batch."))
                kind = _BYTES
        return Parcel(message, body, kind, targets, len(targets), reason)

    def _hand_over(self, parcels: list[Parcel]) -> None:
        if self.courier is None:
            self.courier = Courier(self.job, min(len(self.source.positions) / self.relay.source.partitions, 1))
        event_loop().call_soon_threadsafe(self.courier.add, parcels)

    def tend(self) -> None:
        self._reap()
        if self.courier and self.courier.halt:
            raise HaltError(self.courier.halt)
        if time.monotonic() >= self.due or len(self.letters) >= self.room:
            self._commit()

    def _reap(self) -> None:
        delivered = 0
        for parcels in self.open.values():
            while parcels and not parcels[0].left:
                parcel = parcels.popleft()
                self.held -= 1
                self.held_bytes -= len(parcel.body)
                delivered += self._give_up(parcel) if parcel.reason else len(parcel.targets)
        self.counts["delivered"] += delivered

    def _give_up(self, parcel: Parcel) -> int:
        served = [target for target in parcel.targets if target not in parcel.refused_by]
        self.letters.append(self.letter(parcel.message, parcel.reason, served))
        self.unreadable -= self.unreadable > 0 and not parcel.refused_by
        return len(served)

    def _commit(self) -> None:
        waiting, arrived = [], []
        for parcel in self.retries:
            if parcel.left:
                waiting.append(parcel)
            else:
                self.counts["delivered"] += self._give_up(parcel) if parcel.reason else len(parcel.targets)
                arrived += [] if parcel.reason else [cast(Kept, parcel.message).letter.pk]
        self.retries = waiting
        self.store_letters(arrived)
        undone = {number: parcels[0].message.offset for number, parcels in self.open.items() if parcels}
        offsets = self.source.news(self.source.positions | undone)
        self.source.commit(offsets)
        self.count(offsets)
        self.due = time.monotonic() + _COMMIT_SECONDS

    def can_retry(self) -> bool:
        return not self.retries

    def retry(self, letters: list[Kept]) -> None:
        self.retries = [self._pack(kept, self.verdict_on(kept)) for kept in letters]
        self._hand_over(self.retries)

    def finish(self) -> None:
        self._dismiss(_GRACE_SECONDS)
        self._reap()
        self._commit()
        self._empty()

    def _dismiss(self, grace: float) -> None:
        if self.courier:
            asyncio.run_coroutine_threadsafe(self.courier.close(grace), event_loop()).result()
            self.courier = None
