"""For asset managers: what awaits them, their top assets, and how long decisions take."""

import statistics
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, F, Q
from django.utils import timezone

from approvals.models import Request
from market.models import ASSET_RELATED, Asset, Subscription
from workspaces.models import User

_PERIOD, _MOST = timedelta(days=30), 1000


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
    latest = Request.objects.filter(pk__among=decided.order_by("-pk").values("request")[:_MOST])
    seconds = sorted(span.total_seconds() for span in latest.values_list(F("decided_at") - F("created_at"), flat=True))
    counts = subscriptions.filter(state__in=["pending", "active"]).aggregate(
        pending=Count("pk", filter=Q(state="pending")),
        expiring=Count("pk", filter=Q(state="active", expires_at__lte=now + _PERIOD)),
    )
    top = assets.filter(listing__subscribers__gt=0).select_related(*ASSET_RELATED).order_by("-listing__subscribers")
    return Overview(
        awaiting_listing=assets.filter(state=Asset.State.AWAITING_LISTING).count(),
        to_decide=counts["pending"],
        expiring=counts["expiring"],
        decided=len(seconds) if len(seconds) < _MOST else decided.count(),
        median_seconds=statistics.median(seconds) if seconds else None,
        slowest_tenth_seconds=seconds[len(seconds) * 9 // 10] if seconds else None,
        top=list(top[:8]),
    )
