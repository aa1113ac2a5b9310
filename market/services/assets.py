"""An asset's life: publish, list, delist, withdraw."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals import services as requests
from approvals.models import Request
from approvals.notifications import Event, notify, team_of
from market.models import Asset, AssetSource
from market.services.subscriptions import end_subscription
from topics.models import Grant, Permission, Topic
from topics.models.extras import Attachment
from topics.services.effects import Revocation
from topics.services.extras import add_attachments, drop_attachment, parse_tags, remember_tags
from topics.services.grants import require_usable
from workspaces.base.uploads import Upload
from workspaces.errors import ConflictError, invalid
from workspaces.links import path_to
from workspaces.models import User
from workspaces.models.base import not_found
from workspaces.rights import Right
from workspaces.signals import impact_of
from workspaces.writes import advance, create, edit, operation, reload, wrong_state

PUBLISH = "publish"


def right_to_publish(permission: str) -> Right:
    return Right.OWN if Permission(permission).produces else Right.DEVELOP


@operation
def publish(
    *, actor: User, topic: Topic, source: AssetSource, permission: str, require_review: bool = False, reason: str = ""
) -> Asset:
    topic = reload(actor, topic, "workspace")
    actor.rights.require(right_to_publish(permission), topic.workspace_id)
    require_usable(topic)
    if current := topic.assets.current().first():
        raise ConflictError(_("The topic is published already. Its state is “%s”.") % current.get_state_display())
    asset = Asset(topic=topic, source=source, permission=permission, require_review=require_review)
    asset.description, asset.tags = topic.description, topic.tags

    def attach(request: Request) -> None:
        asset.request = request
        create(actor, "asset.published", asset, "source", "permission", "require_review")

    requests.open_request(
        actor=actor,
        kind=PUBLISH,
        key=str(topic.pk),
        subject=topic.name,
        workspace=topic.workspace,
        reason=reason,
        attach=attach,
    )
    return asset


def approve_asset(actor: User, asset: Asset) -> None:
    advance(actor, "asset.approved", asset.approve, changes={"approved_at": timezone.now()})
    managers = asset.source.members.values_list("user", flat=True)
    notify(managers, Event.TO_LIST, asset, path_to("admin:market_asset_change", asset.pk))


@operation
def list_asset(
    *, actor: User, asset: Asset, source: AssetSource | None = None, review_subscriptions: bool = True, **details: Any
) -> Asset:
    """`details` are those of `describe_asset`."""
    asset = describe_asset(actor=actor, asset=asset, **details)
    source = source or asset.source
    if not actor.rights.has(Right.MANAGE_SOURCE, source.pk):
        raise invalid("source", _("Choose a source that you manage."))
    if not review_subscriptions and not asset.may_skip_review:
        why = _("The publisher asked for review.") if asset.require_review else _("Producing always needs review.")
        raise invalid("review_subscriptions", why)
    changes = {"source": source, "review_subscriptions": review_subscriptions, "listed_at": timezone.now()}
    advance(actor, "asset.listed", asset.put_on_market, changes=changes, audited=("source", "review_subscriptions"))
    require_usable(asset.topic)
    remember_tags(asset.tags, None)
    notify(team_of(asset.topic.workspace), Event.LISTED, asset, asset.get_absolute_url())
    return asset


@operation
def delist_asset(*, actor: User, asset: Asset, comment: str = "") -> Asset:
    """Running subscriptions go on."""
    asset = _managed(actor, asset)
    advance(actor, "asset.delisted", asset.delist, comment=comment)
    cancel_waiting(actor, asset, _("The asset was delisted."))
    notify(team_of(asset.topic.workspace), Event.DELISTED, asset, asset.get_absolute_url(), comment)
    return asset


@operation
def describe_asset(*, actor: User, asset: Asset, attachments: Sequence[Upload] = (), **changes: Any) -> Asset:
    """`changes` may hold `description` and `tags`."""
    asset = _managed(actor, asset)
    if asset.state == Asset.State.UNAVAILABLE:
        raise wrong_state(asset)
    if "tags" in changes:
        changes["tags"] = parse_tags(actor, changes["tags"])
        remember_tags(changes["tags"] if asset.listed_at else [], None)
    add_attachments(actor, asset.topic, attachments, by_manager=True)
    return edit(actor, "asset.edited", asset, changes)


def attachments_of(asset: Asset) -> QuerySet[Attachment]:
    """For those who may see the asset."""
    found = asset.topic.attachments.defer("data")
    return found.none() if asset.state == Asset.State.UNAVAILABLE else found


@operation
def detach_from_asset(*, actor: User, asset: Asset, ids: Sequence[int]) -> None:
    """Those that managers added. The publisher removes its own on the topic."""
    found = attachments_of(_managed(actor, asset)).filter(pk__in=ids, by_manager=True)
    if len(found) != len(set(ids)):
        raise not_found()
    for attachment in found:
        drop_attachment(actor, attachment)


@operation
def withdraw_asset(*, actor: User, asset: Asset, comment: str = "") -> Asset:
    asset = reload(actor, asset, "topic__workspace")
    actor.rights.require(Right.OWN, asset.topic.workspace_id)
    if asset.state == Asset.State.UNAVAILABLE:
        raise wrong_state(asset)
    close_asset(actor, asset, comment or _("The asset was withdrawn."))
    return reload(actor, asset)


def withdrawal_impact(asset: Asset) -> list[str]:
    active, pending = (
        subscriptions.values_list("workspace__slug", flat=True)
        for subscriptions in (asset.subscriptions.active(), asset.subscriptions.pending())
    )
    return [
        *(_("The subscription of %s ends, and Kafka refuses its clients.") % slug for slug in active),
        *(_("The pending subscription of %s is cancelled.") % slug for slug in pending),
    ]


def full_withdrawal_impact(asset: Asset) -> list[str]:
    """With the subscribers' running consumers."""
    held = Grant.objects.filter(subscription__in=asset.subscriptions.active())
    return withdrawal_impact(asset) + impact_of(Revocation(held))


def close_asset(actor: User | None, asset: Asset, reason: str) -> None:
    """For a service that has authorized the actor."""
    if asset.state == Asset.State.IN_REVIEW:
        requests.drop(actor, asset.request, reason)
        return
    advance(actor, "asset.withdrawn", asset.close, comment=reason)
    cancel_waiting(actor, asset, reason)
    for subscription in asset.subscriptions.active().select_related("workspace", "grant"):
        end_subscription(actor, subscription, reason)


def cancel_waiting(actor: User | None, asset: Asset, reason: str) -> None:
    for request in Request.objects.filter(subscription__in=asset.subscriptions.pending()):
        requests.drop(actor, request, reason)


def _managed(actor: User, asset: Asset) -> Asset:
    asset = reload(actor, asset, "topic__workspace", "source")
    actor.rights.require(Right.MANAGE_SOURCE, asset.source_id)
    return asset
