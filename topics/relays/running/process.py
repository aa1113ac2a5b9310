"""Keeping a thread at work for each relay that should run."""

import gc
import hashlib
import itertools
import logging
import resource
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections
from filelock import FileLock, Timeout

from topics.query.decoding import Decoder
from topics.relays.allowing import allowed_for
from topics.relays.models import DeadLetter, Relay
from topics.relays.running import books
from topics.relays.standing import Standing
from topics.services import addresses
from topics.services.credentials import login_of
from workspaces.models import AuditEntry, Pulse
from workspaces.writes import exclusive

if TYPE_CHECKING:
    from topics.relays.running.session import Job

logger = logging.getLogger(__name__)
_TICK_SECONDS, _REVIEW_SECONDS, _STORE_SECONDS = 0.25, 10, 1


class Worker(NamedTuple):
    job: Job
    thread: threading.Thread
    version: object


class Relays:
    def __init__(self, seat: str) -> None:
        self.seat = seat
        self.workers: dict[int, Worker] = {}
        self._newest_entry: int | None = None
        self._review_at = self._store_at = self._pulse_at = 0.0

    def tick(self) -> None:
        """Every change that bears on a relay is audited, so a quiet trail spares the full review."""
        now, newest = time.monotonic(), AuditEntry.objects.values_list("pk", flat=True).first()
        if newest != self._newest_entry or now >= self._review_at:
            settled = self._review()
            self._newest_entry, self._review_at = newest, now + (_REVIEW_SECONDS if settled else 0.4)
        if now >= self._store_at:
            self._store(self.workers)
            self._store_at = now + _STORE_SECONDS
        if now >= self._pulse_at:
            Pulse.give(Pulse.Role.RELAY)
            self._pulse_at = now + Pulse.SECONDS

    def _review(self) -> bool:
        """Whether nothing is left to wait for."""
        relays = list(Relay.objects.whole().filter(state=Relay.State.RUNNING))
        standing, wanted, settled = Standing(relays), {}, True
        for relay in relays:
            if (obstacle := standing.obstacle(relay)) is None:
                wanted[relay.pk] = relay, _version(relay, standing.credential(relay))
            elif obstacle.passes:
                settled = False
            else:
                books.halt(relay, obstacle.reason)
        for pk, worker in list(self.workers.items()):
            if not worker.thread.is_alive():
                self._store({pk: self.workers.pop(pk)})
            elif pk not in wanted or wanted[pk][1] != worker.version or worker.job.stopping.is_set():
                worker.job.stopping.set()
                settled = False
        for pk in wanted.keys() - self.workers.keys():
            self._start(*wanted[pk])
        for pk in (
            DeadLetter.objects.filter(retry=True, relay__in=self.workers).values_list("relay", flat=True).distinct()
        ):
            self.workers[pk].job.has_retries.set()
        return settled

    def _start(self, relay: Relay, version: object) -> None:
        from topics.relays.running.runner import keep_running  # a process with no relay goes without the Kafka client
        from topics.relays.running.session import Job

        if login := login_of(relay.workspace, relay.cluster):
            decoder = Decoder.of(relay.source, [relay.workspace_id])
            job = Job(relay, login, f"{relay.token}.{self.seat}", decoder, allowed_for(relay.workspace))
            thread = threading.Thread(target=keep_running, args=[job], name=f"relay-{relay.pk}", daemon=True)
            self.workers[relay.pk] = Worker(job, thread, version)
            thread.start()

    def _store(self, workers: Mapping[int, Worker]) -> None:
        if tallies := {pk: worker.job.tally for pk, worker in workers.items() if worker.job.tally}:
            with exclusive():
                for pk, tally in tallies.items():
                    tally.store(pk)

    def stop(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for worker in self.workers.values():
            worker.job.stopping.set()
        for worker in self.workers.values():
            worker.thread.join(max(deadline - time.monotonic(), 0))
        self._store(self.workers)


def _version(relay: Relay, credential: int | None) -> object:
    """When it changes, the relay is started anew."""
    cluster = relay.cluster
    topics = [(each.partitions, each.expanding, each.config) for each in (relay.source, *relay.destinations())]
    way_in = [getattr(cluster, field) for field in (*addresses.FIELDS, "registry_url", "sealed_registry_password")]
    return relay.revision, credential, topics, way_in


@contextmanager
def _seat() -> Iterator[str]:
    """A name that no other process has, and that this one's successor gets again."""
    place = hashlib.sha256(f"{socket.gethostname()}{settings.DATA_DIR}".encode()).hexdigest()[:8]
    for number in itertools.count():
        with suppress(Timeout), FileLock(settings.DATA_DIR / "locks" / f"relay-{number}", blocking=False):
            yield f"{place}-{number}"
            return


def serve(stopping: threading.Event) -> None:
    with _seat() as seat:
        relays = Relays(seat)
        while not stopping.is_set():
            try:
                relays.tick()
            except (DatabaseError, InterfaceError) as error:
                logger.warning("The database is out of reach, and the relays go on as they are: %s", error)
                close_old_connections()
                stopping.wait(1)
            stopping.wait(_TICK_SECONDS)
        relays.stop(7)


def main() -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    _soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)  # each relay holds some 20 files, and a push far more
    resource.setrlimit(resource.RLIMIT_NOFILE, (65_536 if hard < 0 else min(hard, 65_536), hard))
    sys.setswitchinterval(0.001)  # so that a busy relay keeps no other waiting
    gc.freeze()
    gc.set_threshold(50_000)
    serve(stopping)
