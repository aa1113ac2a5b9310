"""A week of history in at most 300 samples a row: the older a stretch, the fewer of its samples are kept."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db.models import Q

from topics.progress.assessing import pack
from topics.progress.models import Log, Progress, Sample
from topics.progress.observing import Observation
from workspaces.bulk import upsert


class Tier(NamedTuple):
    step: int
    keep: int


TIERS = (Tier(30, 3600), Tier(900, 86_400), Tier(7200, 7 * 86_400))
SPANS = {"1h": 3600, "6h": 6 * 3600, "24h": 86_400, "7d": 7 * 86_400}


def tier_of(last: float, now: float) -> int | None:
    """The coarsest tier whose step has begun since the last sample."""
    return max((n for n, tier in enumerate(TIERS) if last // tier.step < now // tier.step), default=None)


def sample(seen: Observation, last: float, log_ids: Mapping[str, int], group_ids: Mapping[str, int]) -> float:
    """Gives the time of the latest sample."""
    if (tier := tier_of(last, seen.at)) is None:
        return last
    now, rows = int(seen.at), []
    for name, topic in seen.topics.items():
        if len(ends := [each.end for each in topic.extents if each.end is not None]) == len(topic.extents):
            groups = {f"g{group_ids[key]}": totals for key, totals in topic.totals.items() if key in group_ids}
            rows.append((log_ids[name], now, tier, sum(ends), pack(groups)))
    upsert(Sample, (), ("log_id", "at", "tier", "produced", "groups"), rows)
    old = (Q(tier=number, at__lt=now - each.keep) for number, each in enumerate(TIERS))
    Sample.objects.filter(Q(*old, _connector=Q.OR)).delete()
    return seen.at


class Point(NamedTuple):
    at: datetime
    produce_rate: float | None
    consume_rate: float | None
    lag: int | None


def points(of: Log | Progress, span: str) -> list[Point]:
    """Evenly spaced, but for the last. Rates are averages since the point before."""
    tier = next(number for number, each in enumerate(TIERS) if each.keep >= SPANS[span])
    found = _samples(of, time.time() - SPANS[span])
    kept = [row for number, row in enumerate(found) if row[4] >= tier or number in (0, len(found) - 1)]
    return [
        Point(
            datetime.fromtimestamp(at, UTC),
            _rate(before[1], produced, at - before[0]),
            _rate(before[2], consumed, at - before[0]),
            lag,
        )
        for before, (at, produced, consumed, lag, _tier) in zip(kept[:1] + kept, kept, strict=False)
    ]


def _samples(of: Log | Progress, since: float) -> list[tuple[Any, ...]]:
    """The time, what was produced and consumed, the lag and the tier of each."""
    own = Sample.objects.filter(log=of if isinstance(of, Log) else of.log_id, at__gte=since).order_by("at")
    if isinstance(of, Log):
        return [(at, produced, None, None, tier) for at, produced, tier in own.values_list("at", "produced", "tier")]
    found = own.values_list("at", "produced", f"groups__g{of.group_id}", "tier")
    return [(at, produced, *totals, tier) for at, produced, totals, tier in found if totals]


def _rate(old: int | None, new: int | None, seconds: int) -> float | None:
    return None if old is None or new is None or new < old or not seconds else round((new - old) / seconds, 3)
