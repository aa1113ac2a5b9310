"""What the end of a topic or of a workspace means for the marketplace."""

from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from market.services.assets import close_asset, withdrawal_impact
from market.services.subscriptions import end_subscription
from topics.models import Topic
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
