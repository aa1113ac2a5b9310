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
    seconds: float | None = None
    by_size: bool = False


class Verdict(NamedTuple):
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
    found, steps, earlier = [], [], {each.partition: each for each in before}
    for number in sorted(offsets.keys() | owners.keys() if owners else offsets):
        if not 0 <= number < len(extents):
            continue
        committed, end, last = offsets.get(number), extents[number].end, earlier.get(number)
        lag = None if committed is None or end is None else end - committed if end > committed else 0
        each = Standing(number, committed, end, lag, owners.get(number, ""), now, None, now if lag else None)
        found.append(each)
        if last is None:
            continue
        each.first_seen = last.first_seen
        if committed is not None and last.committed is not None:
            steps.append(committed - last.committed)
        if last.committed != committed:
            each.moved_at = now
        elif lag == 0 or (last.lag == 0 and last.end == end):  # only markers remain, as was found before
            each.moved_at, each.lag, each.waiting_since = last.moved_at, 0, None
        else:
            each.moved_at, each.unread_at = last.moved_at, last.unread_at if lag else None
            # A member that has just come gets its time.
            each.waiting_since = now if each.owner and not last.owner else last.waiting_since or now
    return found, sum(steps) if steps else None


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
    lag: int | None = None
    oldest: float | None = None
    moved_at, behind, estimated, incomplete = 0, [], False, False
    for each in standings:
        if each.moved_at and each.moved_at > moved_at:
            moved_at = each.moved_at
        if each.lag is None:
            incomplete |= each.end is None
            continue
        lag = (lag or 0) + each.lag
        if each.lag:
            behind.append(each)
            if each.unread_at is None:
                estimated = True
            elif oldest is None or each.unread_at < oldest:
                oldest = each.unread_at
    status = _status(lag, behind, active, incomplete, rates, now)
    risk = _risk(behind, extents, retention, None if oldest is None else now - oldest)
    return Verdict(status, lag, rates[1], oldest, estimated, incomplete, risk, moved_at or None)


def _status(
    lag: int | None,
    behind: list[Standing],
    active: bool,
    incomplete: bool,
    rates: tuple[float | None, float | None],
    now: int,
) -> str:
    if not lag:
        return Status.UNKNOWN.value if lag is None or incomplete else Status.CAUGHT_UP.value
    if not active:
        return Status.STOPPED.value
    if any(now - (each.waiting_since or now) >= STALLED_SECONDS for each in behind):
        return Status.STALLED.value
    produced, consumed = rates
    if produced is None or consumed is None:
        return Status.UNKNOWN.value
    # A lag of a few seconds' records comes from committing now and then.
    losing = consumed < 0.9 * produced and lag > produced * _BEHIND_SECONDS
    return Status.FALLING_BEHIND.value if losing else Status.KEEPING_UP.value


def _risk(behind: list[Standing], extents: Sequence[Extent], retention: Retention, age: float | None) -> str:
    soon = bool(retention.seconds and age and age > 0.75 * retention.seconds)
    for each in behind:
        start, end = extents[each.partition].start, each.end
        if start and end and each.committed is not None:
            if each.committed < start:
                return Risk.LOST.value
            soon |= retention.by_size and end - each.committed > 0.75 * (end - start)
    return Risk.SOON.value if soon else ""
