from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from topics.models.cluster import Cluster
from topics.models.synced import Synced, SyncedQuerySet
from topics.models.topic import Topic
from workspaces.links import path_to
from workspaces.models import AuditScope, User, Workspace
from workspaces.models.base import MAX_COMMENT


class StopQuerySet(SyncedQuerySet["Stop"]):
    def visible_to(self, user: User) -> Q:
        whole = Q(topic=None, cluster__in=Cluster.objects.for_user(user).values("pk"))
        return whole | Q(topic__in=Topic.objects.for_user(user).values("pk"))

    def standing(self) -> Self:
        return self.filter(ended_at=None)

    def on(self, topic: Topic) -> Self:
        return self.standing().filter(Q(topic=topic) | Q(topic=None), cluster=topic.cluster_id)


class Stop(Synced):
    """Nobody reads, or nobody writes: a topic, or without one, all that the portal manages on the cluster."""

    class What(models.TextChoices):
        READS = "reads", _("Reads")
        WRITES = "writes", _("Writes")

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="stops", verbose_name=_("cluster"))
    topic = models.ForeignKey(
        Topic, models.PROTECT, null=True, blank=True, related_name="stops", verbose_name=_("topic")
    )
    workspace = models.ForeignKey(Workspace, models.PROTECT, null=True, blank=True, related_name="+")  # type: ignore[assignment]
    what = models.CharField(_("what"), max_length=8, choices=What)
    reason = models.CharField(_("reason"), max_length=MAX_COMMENT)
    ended_at = models.DateTimeField(_("ended"), null=True, blank=True)

    objects = StopQuerySet.as_manager()

    class Meta(Synced.Meta):
        verbose_name = _("stop")
        verbose_name_plural = _("stops")

    def __str__(self) -> str:
        return f"{self.topic or self.cluster}: {self.get_what_display()}"

    def get_absolute_url(self) -> str:
        return path_to("topic-partitions", self.topic_id) if self.topic_id else self.cluster.get_absolute_url()

    def audit_scope(self) -> AuditScope:
        return self.topic.audit_scope() if self.topic else AuditScope()

    @property
    def explanation(self) -> str:
        wording = {
            ("reads", True): _("A platform admin has stopped reads of this topic: %s"),
            ("writes", True): _("A platform admin has stopped writes to this topic: %s"),
            ("reads", False): _("A platform admin has stopped reads on the whole cluster: %s"),
            ("writes", False): _("A platform admin has stopped writes on the whole cluster: %s"),
        }
        return wording[self.what, bool(self.topic_id)] % self.reason
