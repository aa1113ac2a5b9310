"""All that an asset's page shows, for the page and the API."""

from typing import NamedTuple

from market.models import Asset
from market.services.assets import attachments_of
from topics.models import Grant
from topics.models.extras import Attachment
from topics.progress.models import Log
from topics.query.models import Schema
from workspaces.models import User
from workspaces.rights import Right


class Profile(NamedTuple):
    schema: Schema
    owners: list[User]
    attachments: list[Attachment]
    log: Log | None
    my_access: list[Grant]
    successor: Asset | None


def profile_of(asset: Asset, user: User) -> Profile:
    """An asset that has left the marketplace tells nothing of what the topic has become."""
    topic = asset.topic
    mine = topic.grants.standing().filter(workspace__in=user.rights.ids(Right.VIEW)).select_related("workspace")
    successor = Asset.objects.for_user(user).filter(pk=asset.successor_id).first() if asset.successor_id else None
    if asset.state == Asset.State.UNAVAILABLE:
        return Profile(Schema(), [], [], None, list(mine), successor)
    owners = User.objects.filter(pk__in=topic.owner_ids(), is_active=True).order_by("username")
    log = Log.objects.filter(topic=topic).defer("packed").first()
    return Profile(Schema.of(topic), list(owners), list(attachments_of(asset)), log, list(mine), successor)
