import secrets
from collections.abc import Collection
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMField, transition

from topics.models.cluster import Cluster
from topics.models.synced import Synced, SyncedQuerySet
from workspaces.links import path_to
from workspaces.models import AuditScope, User, Workspace, WorkspaceMember
from workspaces.models.base import MAX_DESCRIPTION
from workspaces.models.workspace import managed
from workspaces.prepared import prepared
from workspaces.rights import Right

HOUR_MS = 3_600_000


def _marker() -> int:
    return 1 + secrets.randbelow(1_000_000)


class TopicState(models.TextChoices):
    REQUESTED = "requested", _("Requested")
    REJECTED = "rejected", _("Rejected")
    CREATING = "creating", _("Being created")
    ACTIVE = "active", _("Active")
    FAILED = "failed", _("Failed")
    DELETING = "deleting", _("Being deleted")
    DELETED = "deleted", _("Deleted")


USABLE = (TopicState.CREATING, TopicState.ACTIVE)
HOLDS_ITS_NAME = (TopicState.REQUESTED, *USABLE, TopicState.DELETING)


class TopicQuerySet(SyncedQuerySet["Topic"]):
    def visible_to(self, user: User) -> Q:
        ours = Workspace.objects.filter(organization__in=user.rights.ids(Right.BELONG))
        granted = Topic.objects.filter(grants__workspace__in=user.rights.ids(Right.VIEW), grants__ended_at=None)
        return Q(workspace__in=ours.values("pk")) | Q(pk__in=granted.values("pk"))

    def administered_by(self, user: User) -> Q:
        return managed(user, "workspace")

    def current(self) -> Self:
        return self.exclude(state__in=[TopicState.DELETED, TopicState.REJECTED])


class Topic(Synced):
    State = TopicState

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="topics", verbose_name=_("workspace"))
    cluster = models.ForeignKey(Cluster, models.PROTECT, related_name="topics", verbose_name=_("cluster"))
    name = models.CharField(_("name"), max_length=249)
    # Kafka counts "." and "_" as the same when it looks for a clash.
    name_key = models.CharField(max_length=249, editable=False)
    description = models.CharField(_("description"), max_length=MAX_DESCRIPTION, blank=True)
    state = FSMField(_("state"), choices=State.choices, default=State.CREATING)
    partitions = models.PositiveIntegerField(_("partitions"))
    replicas = models.PositiveIntegerField(_("replicas"))
    config = models.JSONField(_("configuration"), default=dict, blank=True)  # the keys that the portal manages
    tags = models.JSONField(_("tags"), default=list, blank=True)
    ordered = models.BooleanField(_("ordered"), default=False)  # one partition, for good
    daily_volume = models.CharField(_("daily volume"), max_length=100, blank=True)
    peak_rate = models.CharField(_("peak rate"), max_length=100, blank=True)
    # The members who decide its access requests, besides the workspace's owners.
    owners = models.ManyToManyField(User, blank=True, related_name="+", verbose_name=_("owners"))
    adoption = models.ForeignKey("Adoption", models.SET_NULL, null=True, blank=True, related_name="topics")

    kafka_id = models.UUIDField(_("Kafka topic ID"), null=True, blank=True)
    marker = models.PositiveIntegerField(default=_marker, editable=False)  # see topics.sync.creation
    unwritten = models.JSONField(default=list, blank=True)  # the config keys that a person changed here
    expanding = models.BooleanField(default=False)  # `partitions` is more than Kafka has
    drift = models.JSONField(default=dict, blank=True)  # managed keys that were changed by hand, as found
    missing = models.BooleanField(default=False)  # Kafka no longer has a topic with this ID

    objects = TopicQuerySet.as_manager()

    class Meta(Synced.Meta):
        verbose_name = _("topic")
        verbose_name_plural = _("topics")
        constraints = [
            models.UniqueConstraint(
                fields=["cluster", "name_key"], condition=Q(state__in=HOLDS_ITS_NAME), name="one_topic_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return path_to("topic", self.pk)

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.workspace)

    @staticmethod
    def key_of(name: str) -> str:
        return name.replace(".", "_")

    @property
    def is_usable(self) -> bool:
        """Whether it can be configured, shared, published and subscribed to."""
        return self.state in USABLE and not self.missing

    @property
    def retention_hours(self) -> float | None:
        """None where the cluster's value applies; -1 for no limit."""
        if "retention.ms" not in self.config:
            return None
        milliseconds = int(self.config["retention.ms"])
        hours = round(milliseconds / HOUR_MS, 3) if milliseconds >= 0 else -1
        return int(hours) if hours == int(hours) else hours

    @property
    def compacted(self) -> bool:
        return "compact" in self.config.get("cleanup.policy", "")

    @property
    def sync_replication(self) -> bool:
        return self.config.get("min.insync.replicas") == str(self.replicas)

    @property
    def sync_flush(self) -> bool:
        return self.config.get("flush.messages") == "1"

    def owner_ids(self) -> list[int]:
        """The owners of its workspace, and the developers that it names."""
        return [user_id for _topic_id, user_id in owners_of([self.pk])]

    def is_owned_by(self, user: User) -> bool:
        if not user.rights.has(Right.DEVELOP, self.workspace_id):
            return False
        return user.rights.has(Right.OWN, self.workspace_id) or self.owners.filter(pk=user.pk).exists()

    def is_open_to(self, user: User) -> bool:
        """Whether the user may see more of it than its name and description."""
        if self.workspace.is_overseen_by(user):
            return True
        return self.grants.filter(workspace__in=user.rights.ids(Right.VIEW), ended_at=None).exists()

    @transition(state, State.REQUESTED, State.CREATING)
    def approve(self) -> None: ...

    @transition(state, State.REQUESTED, State.REJECTED)
    def reject(self) -> None: ...

    @transition(state, State.CREATING, State.ACTIVE)
    def activate(self) -> None: ...

    @transition(state, State.CREATING, State.FAILED)
    def fail(self) -> None: ...

    @transition(state, State.ACTIVE, State.CREATING)
    def recreate(self) -> None: ...

    @transition(state, [State.CREATING, State.ACTIVE, State.FAILED], State.DELETING)
    def start_deleting(self) -> None: ...

    @transition(state, State.DELETING, State.DELETED)
    def finish_deleting(self) -> None: ...


@prepared
def owners_of(topic_ids: Collection[int]) -> models.QuerySet[WorkspaceMember, tuple[int, int]]:
    """Pairs of a topic's ID and a user's."""
    named = Q(role=WorkspaceMember.Role.DEVELOPER, scope__topics__owners=models.F("user"))
    members = WorkspaceMember.objects.filter(Q(role=WorkspaceMember.Role.OWNER) | named, scope__topics__in=topic_ids)
    return members.order_by().values_list("scope__topics", "user").distinct()
