from datetime import datetime
from typing import Any, NamedTuple, Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from topics import ip_lists
from topics.models.cluster import Cluster
from topics.models.synced import Synced, SyncedQuerySet
from topics.models.topic import USABLE, Topic
from workspaces.links import path_to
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


class Terms(NamedTuple):
    """What a grant allows, or what a request for one asks."""

    permission: str
    ips: list[str]
    groups: list[str]
    expires_at: datetime | None = None

    @classmethod
    def of(cls, row: Any) -> Terms:
        return cls(row.permission, row.ips, row.groups, row.expires_at)

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Terms:
        return cls(**stored)._replace(expires_at=stored["expires_at"] and datetime.fromisoformat(stored["expires_at"]))

    def covers(self, other: Terms) -> bool:
        return (
            Permission(self.permission).covers(other.permission)
            and ip_lists.covers(self.ips, other.ips)
            and set(other.groups) <= set(self.groups)
            and (self.expires_at is None or (other.expires_at is not None and other.expires_at <= self.expires_at))
        )


class GrantQuerySet(SyncedQuerySet["Grant"]):
    administered_is_visible = True

    def visible_to(self, user: User) -> Q:
        return self.any_of(overseen(user, "workspace"), overseen(user, "topic__workspace"))

    def administered_by(self, user: User) -> Q:
        return self.any_of(managed(user, "workspace"), managed(user, "topic__workspace"))

    def standing(self) -> Self:
        return self.filter(ended_at=None)

    def unexpired(self) -> Self:
        """For what the portal itself allows, which must not wait for a worker to end the grant."""
        return self.standing().filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))

    def in_force(self, *, ahead: bool = False) -> Self:
        """Those that yield ACLs now, or with `ahead`, once their topics are created."""
        return self.standing().filter(topic__state__in=USABLE if ahead else [Topic.State.ACTIVE], topic__missing=False)

    def worth_showing(self) -> Self:
        """An ended grant stays in view for as long as Kafka may still let its holder in."""
        return self.exclude(ended_at__isnull=False, sync="live", still_allowed_by=[])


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
    ips = models.JSONField(_("IP list"), default=list, blank=True)
    groups = models.JSONField(_("named consumer groups"), default=list, blank=True)
    # After its end: ACLs that the portal doesn't manage, and that let the workspace in all the same.
    still_allowed_by = models.JSONField(_("still allowed by"), default=list, blank=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True, db_index=True)
    reminded = models.BooleanField(default=False)  # of its expiry
    approved_by = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("approved by")
    )
    last_read_at = models.DateTimeField(_("last read"), null=True, blank=True)  # when a group of the holder last moved
    ended_at = models.DateTimeField(_("ended"), null=True, blank=True)

    objects = GrantQuerySet.as_manager()

    class Meta(Synced.Meta):
        verbose_name = _("grant")
        verbose_name_plural = _("grants")

    def __str__(self) -> str:
        return f"{self.workspace} → {self.topic}"

    def get_absolute_url(self) -> str:
        return path_to("grant", self.pk)

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.topic.workspace, party=self.workspace)

    @property
    def allows(self) -> Permission:
        return Permission(self.permission)
