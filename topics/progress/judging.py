"""From two polls of a group on a topic to its lag, rates and status. Pure. Times are seconds since 1970."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from django.db import models
from django.utils.translation import gettext_lazy as _

STALLED_SECONDS = 120
_BEHIND_SECONDS = 30
_SMOOTHING_SECONDS = 60
_MOST_OF = 0.75  # of what retention keeps


class Status(models.TextChoices):
    CAUGHT_UP = "caught_up", _("Caught up")
    KEEPING_UP = "keeping_up", _("Keeping up")
    FALLING_BEHIND = "falling_behind", _("Falling behind")
    STALLED = "stalled", _("Stalled")
    STOPPED = "stopped", _("Stopped")
    UNKNOWN = "unknown", _("Unknown")


class Risk(models.TextChoices):
    SOON = "soon", _("Retention will soon delete unread records")
    LOST = "lost", _("Retention has deleted unread records")


class Extent(msgspec.Struct, array_like=True, gc=False):
    """A partition's log. None is unknown."""

    start: int | None
    end: int | None
    leader: int | None
    replicas: list[int]
    in_sync: int


class Standing(msgspec.Struct, array_like=True, gc=False):
    """A group on one partition. None is unknown."""

    partition: int
    committed: int | None
    end: int | None
    lag: int | None
    owner: str  # a member's ID
    first_seen: int
    moved_at: int | None = None
    waiting_since: int | None = None  # since when it has had unread records at this offset
    unread_at: float | None = None  # when the oldest of them was written


read_extents = msgspec.json.Decoder(list[Extent]).decode
read_standings = msgspec.json.Decoder(list[Standing]).decode


class Retention(NamedTuple):
    seconds: float = math.inf
    by_size: bool = False


HARSHEST = Retention(60, by_size=True)  # a row that is safe from this one needs no look at its topic's


class Verdict(msgspec.Struct, gc=False):
    status: str
    lag: int | None
    consume_rate: float | None
    oldest_unread: float | None
    estimated: bool  # the age of some partition's unread records is not known
    incomplete: bool  # nor is some partition's end
    risk: str
    moved_at: int | None


def follow(
    extents: Sequence[Extent],
    offsets: Mapping[int, int],
    owners: Mapping[int, str],
    before: Iterable[Standing],
    now: int,
) -> tuple[list[Standing], int | None]:
    """A group's standing on each partition that it has an offset on or holds, and how far its offsets have moved."""
    found, earlier, count = [], {each.partition: each for each in before}, len(extents)
    moved, compared = 0, False
    for number in sorted(offsets.keys() | owners.keys() if owners else offsets):
        if not 0 <= number < count:
            continue
        committed, end, owner = offsets.get(number), extents[number].end, owners.get(number, "") if owners else ""
        lag = None if committed is None or end is None else end - committed if end > committed else 0
        first_seen, moved_at, waiting_since, unread_at = now, None, now if lag else None, None
        if (last := earlier.get(number)) is not None:
            first_seen, was = last.first_seen, last.committed
            if committed is not None and was is not None:
                moved += committed - was
                compared = True
            if committed != was:
                moved_at = now
            elif lag == 0 or (last.lag == 0 and last.end == end):  # only markers remain, as was found before
                moved_at, lag, waiting_since = last.moved_at, 0, None
            else:
                moved_at, unread_at = last.moved_at, last.unread_at if lag else None
                # A member that has just come gets its time.
                waiting_since = now if owner and not last.owner else last.waiting_since or now
        found.append(Standing(number, committed, end, lag, owner, first_seen, moved_at, waiting_since, unread_at))
    return found, moved if compared else None


def smoothed(rate: float | None, gained: int | None, seconds: float | None) -> float | None:
    """Commits come in bursts, so a rate follows about the last minute. Going backwards, as after a reset, has none."""
    if gained is None or not seconds or gained < 0:
        return None
    weight = 1.0 if rate is None else 1 - math.exp(-seconds / _SMOOTHING_SECONDS)
    rate = (1 - weight) * (rate or 0) + weight * gained / seconds
    return rate if rate >= 0.001 else 0.0


def growth(before: Iterable[Extent], after: Iterable[Extent]) -> int | None:
    """How far the ends that are known both times have moved."""
    pairs = zip(before, after, strict=False)
    steps = [new.end - old.end for old, new in pairs if old.end is not None and new.end is not None]
    return sum(steps) if steps else None


def judge(
    standings: Sequence[Standing],
    extents: Sequence[Extent],
    *,
    active: bool,
    rates: tuple[float | None, float | None],
    retention: Retention,
    now: int,
) -> Verdict:
    """`active` says whether anything consumes for the group. `rates` are of producing and of consuming."""
    lag, known, oldest, moved_at, waiting_since = 0, False, math.inf, 0, now
    estimated = incomplete = lost = crowded = False
    for each in standings:
        if each.moved_at and each.moved_at > moved_at:
            moved_at = each.moved_at
        if not each.lag:
            known |= each.lag == 0
            incomplete |= each.end is None
            continue
        lag += each.lag
        if each.unread_at is None:
            estimated = True
        elif each.unread_at < oldest:
            oldest = each.unread_at
        if each.waiting_since and each.waiting_since < waiting_since:
            waiting_since = each.waiting_since
        if (start := extents[each.partition].start) and each.end:
            lost |= each.lag > each.end - start
            crowded |= each.lag > _MOST_OF * (each.end - start)
    if lag:
        status = _status(lag, now - waiting_since, rates) if active else Status.STOPPED
    else:
        status = Status.CAUGHT_UP if known and not incomplete else Status.UNKNOWN
    soon = (crowded and retention.by_size) or now - oldest > _MOST_OF * retention.seconds
    risk = Risk.LOST if lost else Risk.SOON if soon else ""
    age = None if oldest == math.inf else oldest
    return Verdict(status, lag if lag or known else None, rates[1], age, estimated, incomplete, risk, moved_at or None)


def _status(lag: int, waited: int, rates: tuple[float | None, float | None]) -> str:
    """Of a running group with unread records."""
    if waited >= STALLED_SECONDS:
        return Status.STALLED
    produced, consumed = rates
    if produced is None or consumed is None:
        return Status.UNKNOWN
    # A lag of a few seconds' records comes from committing now and then.
    losing = consumed < 0.9 * produced and lag > produced * _BEHIND_SECONDS
    return Status.FALLING_BEHIND if losing else Status.KEEPING_UP
