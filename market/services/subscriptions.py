"""A subscription's life: subscribe, activate, revoke, unsubscribe."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from approvals import services as requests
from approvals.models import Request
from market.models import Asset, Subscription
from topics.models import Grant, Terms
from topics.services.credentials import ensure_credential
from topics.services.grants import end_grant, require_usable, start_grant, tell_of_ending
from topics.services.terms import parse_terms
from workspaces.errors import ConflictError, invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.writes import advance, create, operation, reload, wrong_state

SUBSCRIBE = "subscribe"
_RELATED = ("asset__topic__workspace", "workspace", "grant")


def subscribe(
    *,
    actor: User,
    asset: Asset,
    workspace: Workspace,
    permission: str,
    reason: str,
    ips: Iterable[str] = (),
    groups: Iterable[str] = (),
) -> Subscription:
    actor.rights.require(Right.DEVELOP, workspace.pk)
    terms = parse_terms(reload(actor, asset, "topic__cluster").topic, workspace, permission, ips, groups)
    return _subscribe(actor=actor, asset=asset, workspace=workspace, terms=terms, reason=reason)


@operation
def _subscribe(*, actor: User, asset: Asset, workspace: Workspace, terms: Terms, reason: str) -> Subscription:
    asset = reload(actor, asset, "topic__workspace", "topic__cluster")
    workspace = reload(actor, workspace)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    _check(asset, workspace, terms)
    subscription = Subscription(asset=asset, workspace=workspace, reason=reason, **terms._asdict())

    def save(request: Request | None) -> None:
        subscription.request = request
        create(actor, "subscription.requested", subscription, "permission", "ips", "groups", "reason")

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


def activate(actor: User, subscription: Subscription) -> None:
    """A wider subscription replaces the narrower ones, so that revoking it leaves nothing behind."""
    asset, workspace, terms = subscription.asset, subscription.workspace, Terms.of(subscription)
    for other in Subscription.objects.filter(asset=asset, workspace=workspace, state=Subscription.State.ACTIVE):
        if terms.covers(Terms.of(other)):
            end_subscription(actor, other, _("A wider subscription replaces it."), quietly=True)
    grant = start_grant(actor, asset.topic, workspace, Grant.Kind.SUBSCRIPTION, terms)
    advance(actor, "subscription.activated", subscription.activate, changes={"grant": grant})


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


def _take_access(actor: User | None, subscription: Subscription, *, quietly: bool) -> None:
    assert subscription.grant
    end_grant(actor, subscription.grant, subscription.comment)
    if not quietly:
        url = subscription.get_absolute_url()
        tell_of_ending(actor, subscription.workspace, subscription.asset.topic, url, subscription.comment)
