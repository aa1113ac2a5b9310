"""What the end of a topic or of a workspace means for the marketplace."""

from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils.translation import gettext as _

from market import search
from market.models import Asset
from market.services.assets import close_asset, withdrawal_impact
from market.services.subscriptions import end_subscription, expire_subscription
from topics.models import Grant, Topic
from topics.query.models import Schema
from workspaces.models import User, Workspace
from workspaces.signals import ending, impact


@receiver(impact, sender=Topic)
def name_the_subscribers(instance: Topic, **kwargs: Any) -> list[str]:
    asset = instance.assets.current().first()
    return [_("It leaves the marketplace."), *withdrawal_impact(asset)] if asset else []


@receiver(ending, sender=Topic)
def close_the_asset(instance: Topic, actor: User | None, reason: str, **kwargs: Any) -> None:
    if asset := instance.assets.current().first():
        close_asset(actor, asset, reason)


@receiver(impact, sender=Workspace)
def name_its_subscriptions(instance: Workspace, **kwargs: Any) -> list[str]:
    names = instance.subscriptions.active().values_list("asset__topic__name", flat=True)
    return [_("Its subscription to %s ends.") % name for name in names]


@receiver(ending, sender=Workspace)
def end_its_subscriptions(instance: Workspace, actor: User | None, reason: str, **kwargs: Any) -> None:
    for subscription in instance.subscriptions.active():
        end_subscription(actor, subscription, reason, quietly=True)


@receiver(ending, sender=Grant)
def expire_its_subscription(instance: Grant, reason: str, **kwargs: Any) -> None:
    expire_subscription(instance.subscription, reason)


@receiver(post_save, sender=Asset)
def index_the_asset(instance: Asset, raw: bool, **kwargs: Any) -> None:
    if not raw:
        search.index(instance)


@receiver(post_save, sender=Schema)
def index_the_fields(instance: Schema, raw: bool, **kwargs: Any) -> None:
    if not raw and (asset := instance.topic.assets.current().first()):
        search.index(asset)
