"""Renewing a subscription. Only its date changes, so Kafka sees no gap."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.models import Request
from approvals.services import open_request
from market.models import Asset, Renewal, Subscription
from market.services.subscriptions import latest_end, within_term
from topics.models import Grant
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.rights import Right
from workspaces.text import stamp
from workspaces.writes import edit, operation, reload, wrong_state

RENEW = "renew"


@operation
def renew(
    *, actor: User, subscription: Subscription, expires_at: datetime | None = None, reason: str = ""
) -> Request | None:
    """Gives the request, if the asset's subscriptions need review."""
    subscription = reload(actor, subscription, "asset__source", "asset__topic__workspace", "workspace", "grant")
    actor.rights.require(Right.DEVELOP, subscription.workspace_id)
    expires_at = within_term(subscription.asset.source, expires_at)
    _check(subscription, expires_at)
    # Delisting ends a manager's standing consent.
    if subscription.asset.state == Asset.State.LISTED and not subscription.asset.needs_review(subscription.permission):
        extend(actor, subscription, expires_at, reviewed=False)
        return None
    return open_request(
        actor=actor,
        kind=RENEW,
        key=str(subscription.pk),
        subject=str(subscription),
        workspace=subscription.workspace,
        reason=reason,
        attach=lambda request: Renewal.objects.create(
            request=request, subscription=subscription, expires_at=expires_at
        ),
    )


def _check(subscription: Subscription, expires_at: datetime | None) -> None:
    if subscription.state != Subscription.State.ACTIVE:
        raise wrong_state(subscription)
    if subscription.expires_at is None:
        raise ConflictError(_("This subscription doesn't expire."))
    if expires_at and expires_at <= max(subscription.expires_at, timezone.now()):
        raise invalid("expires_at", _("It runs until %s already.") % stamp(subscription.expires_at))


def extend(actor: User, subscription: Subscription, expires_at: datetime | None, *, reviewed: bool = True) -> None:
    """For a service that has authorized the actor."""
    expires_at = min(filter(None, [expires_at, latest_end(subscription.asset.source)]), default=None)
    _check(subscription, expires_at)
    edit(actor, "subscription.renewed", subscription, {"expires_at": expires_at})
    approver = {"approved_by": actor} if reviewed else {}
    Grant.objects.filter(subscription=subscription).update(expires_at=expires_at, reminded=False, **approver)
