"""The running consumers that a change would hit."""

from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from topics.models import Grant, Topic
from topics.progress.models import Progress
from workspaces.models import Workspace
from workspaces.signals import ending, impact


def _lines(rows: Any) -> list[str]:
    found = rows.running().order_by("group__name").values_list("group__name", "log__name")[:50]
    return [_("The consumer group %(group)s is reading %(topic)s now.") % {"group": g, "topic": t} for g, t in found]


@receiver(impact, sender=Topic)
def name_its_readers(instance: Topic, **kwargs: Any) -> list[str]:
    return _lines(Progress.objects.filter(log__topic=instance))


@receiver(impact, sender=Grant)
def name_the_holders_readers(instance: Grant, **kwargs: Any) -> list[str]:
    rows = Progress.objects.filter(log__topic=instance.topic_id, group__workspace=instance.workspace_id)
    return _lines(rows) if instance.allows.consumes else []


@receiver(ending, sender=Workspace)
def drop_its_alerts(instance: Workspace, **kwargs: Any) -> None:
    instance.alerts.all().delete()
