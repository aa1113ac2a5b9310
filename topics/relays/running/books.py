"""What the relay threads write to the database. All of it goes through one thread, and so one connection."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import Any

from django.db import close_old_connections
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from topics.relays import letters
from topics.relays.models import DeadLetter, Relay
from topics.relays.standing import Standing
from workspaces.writes import advance, exclusive, record

_desk = ThreadPoolExecutor(1, "books")
_RETRIES_AT_ONCE, _RETRY_BYTES = 100, 16 * 1024 * 1024


def at_desk[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    def freshly(*args: P.args, **kwargs: P.kwargs) -> R:
        close_old_connections()
        return function(*args, **kwargs)

    return wraps(function)(lambda *args, **kwargs: _desk.submit(freshly, *args, **kwargs).result())


class Tally:
    """One relay's counts, positions and last error since they were last stored."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._positions: dict[int, int] = {}
        self._error = ""

    def add(self, positions: Mapping[int, int], **counts: int) -> None:
        with self._guard:
            self._counts.update(counts)
            self._positions |= positions

    def note(self, error: str) -> None:
        self._error = error

    def __bool__(self) -> bool:
        return bool(+self._counts or self._positions or self._error)

    def store(self, relay_id: int) -> None:
        with self._guard:
            counts, positions, error = self._counts, self._positions, self._error
            self._counts, self._positions, self._error = Counter(), {}, ""
        row = Relay.objects.filter(pk=relay_id)
        changes: dict[str, Any] = {name: F(name) + count for name, count in counts.items()}
        if positions:
            stored = row.values_list("positions", flat=True).first() or {}
            changes["positions"] = stored | {str(number): offset for number, offset in positions.items()}
        row.update(**changes, **({"last_error": error, "last_error_at": timezone.now()} if error else {}))


def _running(relay: Relay) -> Relay | None:
    """As it is now, unless a person has changed it since it was loaded."""
    return Relay.objects.whole().filter(pk=relay.pk, revision=relay.revision, state=Relay.State.RUNNING).first()


def _tell(relay: Relay, event: Event, reason: str) -> None:
    notify(team_of(relay.workspace), event, relay, relay.get_absolute_url(), reason)


@at_desk
def halt(relay: Relay, reason: str) -> None:
    with exclusive():
        if found := _running(relay):
            advance(None, "relay.stopped", found.stop, comment=reason, changes={"problem": reason})
            _tell(found, Event.RELAY_HALTED, reason)


@at_desk
def why_refused(relay: Relay) -> str | None:
    found = _running(relay)
    return Standing([found]).why_refused(found) if found else None


@at_desk
def take_over(
    relay: Relay, oldest: Mapping[int, int], committed: Mapping[int, int], done: Iterable[int]
) -> dict[int, int]:
    """Where to start in the partitions of `oldest`. Dead letters are put in step with what Kafka has committed."""
    with exclusive():
        stored = Relay.objects.filter(pk=relay.pk).values_list("positions", flat=True).first() or {}
        wanted = {number: committed.get(number, stored.get(str(number), first)) for number, first in oldest.items()}
        starts = {number: max(offset, oldest[number]) for number, offset in wanted.items()}
        own = DeadLetter.objects.filter(relay=relay.pk)
        again = [
            pk for pk, number, at in own.values_list("pk", "partition", "offset") if at >= starts.get(number, math.inf)
        ]
        own.filter(pk__in=[*again, *done]).delete()
        if missed := sum(starts.values()) - sum(wanted.values()):
            reason = _("Retention deleted up to %d records before the relay read them.") % missed
            Relay.objects.filter(pk=relay.pk).update(
                missed=F("missed") + missed, last_error=reason, last_error_at=timezone.now()
            )
            record(None, "relay.records_missed", relay, comment=reason)
            _tell(relay, Event.RELAY_MISSED, reason)
    return starts


@at_desk
def keep(relay: Relay, found: Sequence[DeadLetter] = (), delivered: Sequence[int] = ()) -> int:
    """Store new dead letters, and drop those that are delivered. Gives the room for more; with none, it pauses."""
    with exclusive():
        if not Relay.objects.filter(pk=relay.pk).exists():
            return 0
        DeadLetter.objects.filter(pk__in=delivered).delete()
        for each in (each for each in found if each.pk):  # one that was discarded meanwhile stays so
            DeadLetter.objects.filter(pk=each.pk).update(reason=each.reason, served=each.served, retry=False)
        DeadLetter.objects.bulk_create([each for each in found if not each.pk], 100, ignore_conflicts=True)
        if (room := letters.room(relay.pk)) <= 0 and (running := _running(relay)):
            advance(None, "relay.paused", running.pause, changes={"problem": letters.too_many()})
            _tell(running, Event.RELAY_HALTED, running.problem)
    return room


@at_desk
def to_retry(relay: Relay, partitions: Iterable[int]) -> list[DeadLetter]:
    """None for a relay that was edited since it was loaded: the new routes are meant."""
    waiting = DeadLetter.objects.filter(relay=relay.pk, relay__revision=relay.revision, retry=True)
    waiting, size, chosen = waiting.filter(partition__in=partitions).order_by("partition", "offset"), 0, []
    for pk, more in waiting.values_list("pk", "size")[:_RETRIES_AT_ONCE]:
        chosen.append(pk)
        if (size := size + more) > _RETRY_BYTES:
            break
    return list(waiting.filter(pk__in=chosen))
