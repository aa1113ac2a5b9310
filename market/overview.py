"""For asset managers: what awaits them, their top assets, and how long decisions take."""

import statistics
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils import timezone

from market.models import Asset, Subscription
from market.sql import Seconds
from workspaces.bulk import rows_of
from workspaces.models import User

_PERIOD = timedelta(days=30)


class Overview(NamedTuple):
    awaiting_listing: int
    to_decide: int
    expiring: int  # subscriptions, within the period
    decided: int  # within the period
    median_seconds: float | None
    slowest_tenth_seconds: float | None
    top: list[Asset]


def overview_for(user: User) -> Overview:
    now, assets = timezone.now(), Asset.objects.for_admin(user)
    subscriptions = Subscription.objects.filter(asset__id__among=assets.values("pk"))
    decided = subscriptions.filter(request__decided_at__gte=now - _PERIOD).exclude(state="cancelled")
    spans = decided.order_by().values_list(Seconds("request__decided_at", "request__created_at"))
    seconds = sorted([span for (span,) in rows_of(spans)])
    counts = subscriptions.filter(state__in=["pending", "active"]).aggregate(
        pending=Count("pk", filter=Q(state="pending")),
        expiring=Count("pk", filter=Q(state="active", expires_at__lte=now + _PERIOD)),
    )
    ranked = assets.filter(listing__subscribers__gt=0).order_by("-listing__subscribers").values("pk")
    top = Asset.objects.filter(pk__among=ranked[:8]).briefly().order_by("-listing__subscribers")
    return Overview(
        awaiting_listing=assets.filter(state=Asset.State.AWAITING_LISTING).count(),
        to_decide=counts["pending"],
        expiring=counts["expiring"],
        decided=len(seconds),
        median_seconds=round(statistics.median(seconds), 3) if seconds else None,
        slowest_tenth_seconds=round(seconds[len(seconds) * 9 // 10], 3) if seconds else None,
        top=list(top),
    )
