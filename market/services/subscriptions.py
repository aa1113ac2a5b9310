"""A subscription's life: subscribe, activate, revoke, unsubscribe."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals import services as requests
from approvals.models import Request
from approvals.notifications import Event, notify
from market.models import Asset, AssetSource, Subscription
from market.search import count_subscribers
from topics.models import Grant, Terms
from topics.models.topic import owners_of
from topics.services.credentials import ensure_credential, with_credentials
from topics.services.grants import end_grant, require_usable, start_grant, tell_of_ending
from topics.services.terms import parse_terms
from workspaces.errors import ConflictError, invalid
from workspaces.models import User, Workspace
from workspaces.prepared import prepared
from workspaces.rights import Right
from workspaces.writes import advance, create, operation, reload, wrong_state

SUBSCRIBE = "subscribe"
_RELATED = ("asset__topic__workspace", "workspace", "grant")


def subscribe(*, actor: User, asset: Asset, workspace: Workspace, reason: str, **terms: Any) -> Subscription:
    """`terms` are those of `parse_terms`."""
    actor.rights.require(Right.DEVELOP, workspace.pk)
    asset = reload(actor, asset, "topic__cluster", "source")
    terms["expires_at"] = within_term(asset.source, terms.get("expires_at"))
    wanted = parse_terms(asset.topic, workspace, **terms)
    return _subscribe(actor=actor, asset=asset, workspace=workspace, terms=wanted, reason=reason)


def latest_end(source: AssetSource) -> datetime | None:
    if source.max_term_days is None:
        return None
    return (timezone.now() + timedelta(days=source.max_term_days)).replace(microsecond=0)


def within_term(source: AssetSource, expires_at: datetime | None) -> datetime | None:
    """With no date, the source's longest term applies. The end of its last day counts as within it."""
    latest = latest_end(source)
    if latest and expires_at and timezone.localdate(expires_at) > timezone.localdate(latest):
        raise invalid("expires_at", _("This source allows subscriptions of up to %d days.") % source.max_term_days)
    return min(filter(None, [expires_at, latest]), default=None)


@operation
def _subscribe(*, actor: User, asset: Asset, workspace: Workspace, terms: Terms, reason: str) -> Subscription:
    asset = reload(actor, asset, "topic__workspace", "topic__cluster")
    workspace = reload(actor, workspace)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    _check(asset, workspace, terms)
    subscription = Subscription(asset=asset, workspace=workspace, reason=reason, **terms._asdict())

    def save(request: Request | None) -> None:
        subscription.request = request
        create(actor, "subscription.requested", subscription, "permission", "ips", "groups", "expires_at", "reason")

    if asset.needs_review(terms.permission):
        key, subject = f"{asset.pk}:{workspace.pk}", str(subscription)
        requests.open_request(
            actor=actor, kind=SUBSCRIBE, key=key, subject=subject, workspace=workspace, reason=reason, attach=save
        )
        # Now, so that the team can set its client up while it waits, and the approval has only ACLs to write.
        ensure_credential(actor, workspace, asset.topic.cluster)
    else:
        save(None)
        activate(actor, subscription)
    return subscription


def _check(asset: Asset, workspace: Workspace, terms: Terms) -> None:
    if asset.state != Asset.State.LISTED:
        raise wrong_state(asset)
    if asset.ends_at:
        raise ConflictError(_("The asset is deprecated, so it takes no new subscriptions."))
    require_usable(asset.topic)
    if not asset.offers.covers(terms.permission):
        raise invalid("permission", _("This asset is offered only for: %s.") % asset.get_permission_display())
    if workspace.pk == asset.topic.workspace_id:
        raise invalid("workspace", _("This workspace owns the topic, so it needs no subscription."))
    own = asset.subscriptions.filter(workspace=workspace)
    if waiting := own.pending().first():
        raise ConflictError(_("The same request is pending already, as number %d.") % waiting.request_id)
    if any(Terms.of(held).covers(terms) for held in own.active()):
        raise ConflictError(_("%s has this subscription already.") % workspace)


class Setting(NamedTuple):
    """What activating a subscription has to know. Activating another one makes none of it untrue."""

    others: list[Subscription]  # the workspace's active ones on the asset
    owner_ids: list[int]  # of the topic
    has_credential: bool


@prepared
def _active(asset_ids: Collection[int], workspace_ids: Collection[int]) -> QuerySet[Subscription]:
    active = Subscription.objects.filter(state=Subscription.State.ACTIVE)
    return active.filter(asset__in=asset_ids, workspace__in=workspace_ids)


def settings_of(subscriptions: Sequence[Subscription]) -> list[Setting]:
    workspace_ids = {each.workspace_id for each in subscriptions}
    others, owners, ready = defaultdict(list), defaultdict(list), set(with_credentials(workspace_ids))
    for other in _active({each.asset_id for each in subscriptions}, workspace_ids):
        others[other.asset_id, other.workspace_id].append(other)
    for topic_id, user_id in owners_of({each.asset.topic_id for each in subscriptions}):
        owners[topic_id].append(user_id)
    return [
        Setting(
            others[each.asset_id, each.workspace_id],
            owners[each.asset.topic_id],
            (each.workspace_id, each.asset.topic.cluster_id) in ready,
        )
        for each in subscriptions
    ]


def activate(actor: User, subscription: Subscription, setting: Setting | None = None) -> None:
    """A wider subscription replaces the narrower ones, so that revoking it leaves nothing behind."""
    asset, workspace = subscription.asset, subscription.workspace
    others, owner_ids, has_credential = setting or settings_of([subscription])[0]
    expires_at = min(filter(None, [subscription.expires_at, latest_end(asset.source)]), default=None)
    terms = Terms.of(subscription)._replace(expires_at=expires_at)
    for other in others:
        if terms.covers(Terms.of(other)):
            end_subscription(actor, other, _("A wider subscription replaces it."), quietly=True)
    reviewed = subscription.request_id is not None
    grant = start_grant(
        actor, asset.topic, workspace, Grant.Kind.SUBSCRIPTION, terms, reviewed=reviewed, has_credential=has_credential
    )
    advance(actor, "subscription.activated", subscription.activate, changes={"grant": grant, "expires_at": expires_at})
    count_subscribers(asset.pk)
    notify(owner_ids, Event.SUBSCRIBED, subscription, subscription.get_absolute_url(), subscription.reason)


@operation
def revoke(*, actor: User, subscription: Subscription, comment: str = "") -> Subscription:
    subscription = reload(actor, subscription, *_RELATED)
    actor.rights.require(Right.MANAGE_SOURCE, subscription.asset.source_id)
    advance(actor, "subscription.revoked", subscription.revoke, comment=comment, changes={"comment": comment})
    _take_access(actor, subscription, quietly=False)
    return subscription


@operation
def unsubscribe(*, actor: User, subscription: Subscription, comment: str = "") -> Subscription:
    """Ends an active subscription, or cancels a pending one."""
    subscription = reload(actor, subscription, *_RELATED)
    actor.rights.require(Right.DEVELOP, subscription.workspace_id)
    if subscription.state == Subscription.State.PENDING and subscription.request_id:
        requests.cancel(actor=actor, request_id=subscription.request_id, comment=comment)
        return reload(actor, subscription, *_RELATED)
    end_subscription(actor, subscription, comment)
    return subscription


def end_subscription(actor: User | None, subscription: Subscription, reason: str, *, quietly: bool = False) -> None:
    """For a service that has authorized the actor."""
    advance(actor, "subscription.ended", subscription.end, comment=reason, changes={"comment": reason})
    _take_access(actor, subscription, quietly=quietly)


def expire_subscription(subscription: Subscription, reason: str) -> None:
    advance(None, "subscription.expired", subscription.expire, changes={"comment": reason})
    _take_access(None, subscription, quietly=False)


def _take_access(actor: User | None, subscription: Subscription, *, quietly: bool) -> None:
    assert subscription.grant
    end_grant(actor, subscription.grant, subscription.comment)
    count_subscribers(subscription.asset_id)
    for renewal in Request.objects.filter(renewal__subscription=subscription, state=Request.State.PENDING):
        requests.drop(actor, renewal, _("The subscription has ended."))
    if not quietly:
        url = subscription.get_absolute_url()
        tell_of_ending(actor, subscription.workspace, subscription.asset.topic, url, subscription.comment)
