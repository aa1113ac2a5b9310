from __future__ import annotations

from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from topics.models.cluster import Cluster
from topics.models.synced import Synced, SyncedQuerySet
from topics.models.topic import Topic
from workspaces.models import AuditScope, User, Workspace
from workspaces.models.workspace import managed, overseen


class Permission(models.TextChoices):
    BOTH = "both", _("Produce and consume")
    CONSUME = "consume", _("Consume")
    PRODUCE = "produce", _("Produce")

    @property
    def produces(self) -> bool:
        return self != Permission.CONSUME

    @property
    def consumes(self) -> bool:
        return self != Permission.PRODUCE

    def covers(self, other: str) -> bool:
        return self in (Permission.BOTH, other)


class GrantQuerySet(SyncedQuerySet["Grant"]):
    def visible_to(self, user: User) -> Q:
        return overseen(user, "workspace") | overseen(user, "topic__workspace")

    def administered_by(self, user: User) -> Q:
        return managed(user, "workspace") | managed(user, "topic__workspace")

    def standing(self) -> Self:
        return self.filter(ended_at=None)

    def in_force(self) -> Self:
        """Those that yield ACLs now."""
        return self.standing().filter(topic__state=Topic.State.ACTIVE, topic__missing=False)

    def worth_showing(self) -> Self:
        """An ended grant stays in view until Kafka has confirmed its end."""
        return self.exclude(ended_at__isnull=False, sync="live")


class Grant(Synced):
    """A workspace's right on a topic. An ended one is `live` once its ACLs are gone."""

    class Kind(models.TextChoices):
        OWN = "own", _("Owner")
        SHARE = "share", _("Shared")
        SUBSCRIPTION = "subscription", _("Subscription")

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="grants", verbose_name=_("topic"))
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="grants", verbose_name=_("workspace"))
    cluster = models.ForeignKey(Cluster, models.PROTECT, related_name="grants")  # the topic's
    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    permission = models.CharField(_("permission"), max_length=8, choices=Permission)
    ended_at = models.DateTimeField(_("ended"), null=True, blank=True)

    objects = GrantQuerySet.as_manager()

    class Meta(Synced.Meta):
        verbose_name = _("grant")
        verbose_name_plural = _("grants")

    def __str__(self) -> str:
        return f"{self.workspace} → {self.topic}"

    def get_absolute_url(self) -> str:
        return reverse("grant", args=[self.pk])

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.topic.workspace, party=self.workspace)

    @property
    def allows(self) -> Permission:
        return Permission(self.permission)
