"""A week of history in at most 300 samples a row: the older a stretch, the fewer of its samples are kept."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from topics.models import Cluster
from topics.progress.models import Log, Progress, Sample
from topics.progress.observing import Observation
from workspaces.bulk import rows_of, upsert


class Tier(NamedTuple):
    step: int
    keep: int


TIERS = (Tier(30, 3600), Tier(900, 86_400), Tier(7200, 7 * 86_400))
SPANS = {"1h": 3600, "6h": 6 * 3600, "24h": 86_400, "7d": 7 * 86_400}


def tier_of(last: float, now: float) -> int | None:
    """The coarsest tier whose step has begun since the last sample."""
    return max((n for n, tier in enumerate(TIERS) if last // tier.step < now // tier.step), default=None)


def sample(cluster: Cluster, seen: Observation, last: float, log_ids: Mapping[str, int]) -> float:
    """Gives the time of the latest sample."""
    if (tier := tier_of(last, seen.at)) is None:
        return last
    now = int(seen.at)
    whole = {name: topic for name, topic in seen.topics.items() if all(each.end is not None for each in topic.extents)}
    produced = {name: sum(each.end or 0 for each in topic.extents) for name, topic in whole.items()}
    rows: list[tuple[Any, ...]] = [
        (log_ids[name], None, now, tier, total, None, None) for name, total in produced.items()
    ]
    stored = Progress.objects.filter(group__cluster=cluster).values_list("pk", "group__name", "log__name", "lag")
    for pk, group, name, lag in rows_of(stored):
        if name in whole and (standings := whole[name].standings.get(group)):
            rows.append((None, pk, now, tier, produced[name], sum([each.committed or 0 for each in standings]), lag))
    upsert(Sample, (), ("log_id", "progress_id", "at", "tier", "produced", "consumed", "lag"), rows)
    for number, each in enumerate(TIERS):
        Sample.objects.filter(tier=number, at__lt=now - each.keep).delete()
    return seen.at


class Point(NamedTuple):
    at: datetime
    produce_rate: float | None
    consume_rate: float | None
    lag: int | None


def points(of: Log | Progress, span: str) -> list[Point]:
    """Evenly spaced, but for the last. Rates are averages since the point before."""
    tier = next(number for number, each in enumerate(TIERS) if each.keep >= SPANS[span])
    own = Sample.objects.filter(**{of._meta.model_name or "": of}, at__gte=time.time() - SPANS[span])
    found = list(own.order_by("at").values_list("at", "produced", "consumed", "lag", "tier"))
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


def _rate(old: int | None, new: int | None, seconds: int) -> float | None:
    return None if old is None or new is None or new < old or not seconds else round((new - old) / seconds, 3)
