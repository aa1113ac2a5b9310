"""What the end of a topic means for the marketplace."""

from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from market.services.assets import close_asset, withdrawal_impact
from topics.models import Topic
from workspaces.models import User
from workspaces.signals import ending, impact


@receiver(impact, sender=Topic)
def name_the_subscribers(instance: Topic, **kwargs: Any) -> list[str]:
    asset = instance.assets.current().first()
    return [_("It leaves the marketplace."), *withdrawal_impact(asset)] if asset else []


@receiver(ending, sender=Topic)
def close_the_asset(instance: Topic, actor: User | None, reason: str, **kwargs: Any) -> None:
    if asset := instance.assets.current().first():
        close_asset(actor, asset, reason)
