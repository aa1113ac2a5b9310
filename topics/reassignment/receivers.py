"""What the end of a topic means here. The worker sees for itself that a moving topic is gone."""

from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from approvals.services import drop
from topics.models import Topic
from topics.reassignment.models import Reassignment
from topics.reassignment.stopping import end_stop
from workspaces.models import User
from workspaces.signals import ending, impact


@receiver(impact, sender=Topic)
def name_its_moves(instance: Topic, **kwargs: Any) -> list[str]:
    moving = Reassignment.objects.under_way().filter(topic=instance).values_list("pk", flat=True)
    return [_("Reassignment %d is moving its replicas.") % pk for pk in moving]


@receiver(ending, sender=Topic)
def end_what_waits_on_it(instance: Topic, actor: User | None, reason: str, **kwargs: Any) -> None:
    for move in instance.reassignments.filter(state=Reassignment.State.REQUESTED):
        assert move.request
        drop(actor, move.request, reason)
    if not instance.is_usable:  # a stop outlasts a handover
        for stop in instance.stops.standing():
            end_stop(actor, stop, reason)
