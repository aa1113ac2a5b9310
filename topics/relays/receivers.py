"""What the end of a topic or of a workspace means for relays."""

from typing import Any

from django.db.models import Q
from django.dispatch import receiver
from django.utils.translation import gettext as _

from topics.models import Topic
from topics.relays.models import AllowedHost, Relay
from workspaces.models import User, Workspace
from workspaces.signals import ending, impact
from workspaces.writes import advance, record


@receiver(impact, sender=Topic)
def name_who_relays_it(instance: Topic, **kwargs: Any) -> list[str]:
    using = Relay.objects.filter(Q(source=instance) | Q(routes__destination=instance)).exclude(
        state=Relay.State.STOPPED
    )
    return [_("A relay of %s stops.") % slug for slug in using.values_list("workspace__slug", flat=True).distinct()]


@receiver(impact, sender=Workspace)
def name_its_relays(instance: Workspace, **kwargs: Any) -> list[str]:
    return [_("Its relay %s is deleted, with its dead letters.") % relay for relay in instance.relays.all()]


@receiver(ending, sender=Workspace)
def delete_its_relays(instance: Workspace, actor: User | None, reason: str, **kwargs: Any) -> None:
    for relay in instance.relays.all():
        record(actor, "relay.deleted", relay, comment=reason)
        relay.delete()
    for host in AllowedHost.objects.filter(workspace=instance, state=AllowedHost.State.ACTIVE):
        advance(actor, "push_host.ended", host.end, comment=reason)
