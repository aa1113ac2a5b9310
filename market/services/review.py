"""The access review: who has what on the topics that one owns, and on the assets that one manages."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from market.models import Asset, Subscription
from market.services import subscriptions
from topics.models import Grant, Permission
from topics.services import grants
from topics.services.effects import Revocation
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.models.base import not_found
from workspaces.rights import Right
from workspaces.signals import impact_of
from workspaces.spreadsheets import csv_response
from workspaces.writes import operation

MAX_AT_ONCE = 500
COLUMNS = {
    "id": "pk",
    "topic": "topic__name",
    "cluster": "cluster__slug",
    "workspace": "workspace__slug",
    "organization": "workspace__organization__slug",
    "kind": "kind",
    "permission": "permission",
    "ips": "ips",
    "groups": "groups",
    "since": "created_at",
    "expires_at": "expires_at",
    "approved_by": "approved_by__username",
    "last_read_at": "last_read_at",
}


def under_review(user: User, search: str = "", unused_days: int | None = None) -> QuerySet[Grant]:
    """`unused_days` leaves the rights to consume that no group has used for that long."""
    found, rights = Grant.objects.standing().exclude(kind=Grant.Kind.OWN), user.rights
    if not rights.sees_all:
        managed = Asset.objects.filter(source__in=rights.ids(Right.MANAGE_SOURCE)).values("pk")
        ways = (
            Q(topic__workspace__in=rights.ids(Right.OWN)),
            Subscription.objects.filter(asset__pk__among=managed).order_by().values("grant"),
        )
        found = found.filter(found.any_of(*ways))
    if search:
        found = found.filter(Q(topic__name__icontains=search) | Q(workspace__slug__icontains=search))
    if unused_days is not None:
        since = timezone.now() - timedelta(days=unused_days)
        found = found.filter(permission=Permission.CONSUME, created_at__lte=since).exclude(last_read_at__gt=since)
    found = found.select_related("topic", "cluster", "workspace__organization", "approved_by")
    return found.prefetch_related("subscription__asset").order_by("-pk")  # more joins take long to plan


def may_revoke(user: User, grant: Grant) -> bool:
    if grant.kind == Grant.Kind.SUBSCRIPTION:
        return user.rights.has(Right.MANAGE_SOURCE, grant.subscription.asset.source_id)
    return user.rights.has(Right.OWN, grant.topic.workspace_id)


def export_review(found: QuerySet[Grant]) -> StreamingHttpResponse:
    return csv_response("access-review.csv", list(COLUMNS), found.values_list(*COLUMNS.values()).iterator(2000))


def review_impact(actor: User, ids: Sequence[int]) -> list[str]:
    chosen = under_review(actor).filter(pk__in=ids[:MAX_AT_ONCE])
    wording = _("The ACLs of %(workspace)s on %(topic)s go, unless another grant needs them.")
    lines = [wording % {"workspace": each.workspace, "topic": each.topic} for each in chosen]
    return lines + impact_of(Revocation(chosen))


@operation
def revoke_many(*, actor: User, ids: Sequence[int], comment: str = "") -> dict[int, Grant | Exception]:
    """A result for each ID. One that is refused doesn't hold up the others."""
    if len(ids) > MAX_AT_ONCE:
        raise invalid("ids", _("At most %d grants can be revoked at once.") % MAX_AT_ONCE)
    results: dict[int, Grant | Exception] = dict.fromkeys(ids, not_found())
    for grant in under_review(actor).filter(pk__in=ids):
        results[grant.pk] = grant
        try:
            if grant.kind == Grant.Kind.SUBSCRIPTION:
                subscriptions.revoke(actor=actor, subscription=grant.subscription, comment=comment)
            else:
                grants.revoke(actor=actor, grant=grant, comment=comment)
        except (PermissionDenied, ConflictError) as refusal:
            results[grant.pk] = refusal
    return results
