"""The running consumers that a change would hit."""

import time
from typing import Any

from django.db.models import Exists, OuterRef
from django.dispatch import receiver
from django.utils.translation import gettext as _

from topics.models import Permission, Topic
from topics.progress.models import Progress
from topics.services.effects import Revocation, Shortening
from workspaces.models import Workspace
from workspaces.signals import ending, impact


def _lines(rows: Any) -> list[str]:
    found = rows.running().order_by("group__name").values_list("group__name", "log__name")[:50]
    return [_("The consumer group %(group)s is reading %(topic)s now.") % {"group": g, "topic": t} for g, t in found]


@receiver(impact, sender=Topic)
def name_its_readers(instance: Topic, **kwargs: Any) -> list[str]:
    return _lines(Progress.objects.filter(log__topic=instance))


@receiver(impact, sender=Shortening)
def name_who_would_miss_records(instance: Shortening, **kwargs: Any) -> list[str]:
    rows = Progress.objects.filter(log__topic=instance.topic)
    behind = rows.filter(lag__gt=0)
    if instance.seconds is not None:
        behind = behind.exclude(oldest_unread__gt=time.time() - instance.seconds)
    wording = _("The consumer group %(group)s has %(lag)d unread records, and may lose some of them.")
    found = behind.order_by("-lag").values_list("group__name", "lag")[:50]
    return [wording % {"group": group, "lag": lag} for group, lag in found] + _lines(rows)


@receiver(impact, sender=Revocation)
def name_the_holders_readers(instance: Revocation, **kwargs: Any) -> list[str]:
    consuming = instance.grants.exclude(permission=Permission.PRODUCE)
    held = consuming.filter(topic=OuterRef("log__topic"), workspace=OuterRef("group__workspace"))
    return _lines(Progress.objects.filter(Exists(held), log__topic__in=consuming.values("topic")))


@receiver(ending, sender=Workspace)
def drop_its_alerts(instance: Workspace, **kwargs: Any) -> None:
    instance.alerts.all().delete()
