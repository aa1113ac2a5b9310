from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMField, transition

from approvals.models import Request
from topics.models import Cluster, Topic
from topics.reassignment.planner import Assignment
from topics.reassignment.plans import Step
from workspaces.links import path_to
from workspaces.models import AuditScope, Scoped, ScopedQuerySet, User
from workspaces.models.base import MAX_COMMENT
from workspaces.models.workspace import overseen

Target = Topic | Cluster  # what an operation is about


def cluster_of(target: Target) -> Cluster:
    return target.cluster if isinstance(target, Topic) else target


def topic_of(target: Target) -> Topic | None:
    return target if isinstance(target, Topic) else None


class MoveState(models.TextChoices):
    REQUESTED = "requested", _("Requested")
    REJECTED = "rejected", _("Rejected")
    QUEUED = "queued", _("Starting")
    RUNNING = "running", _("Running")
    CANCELLING = "cancelling", _("Being cancelled")
    DONE = "done", _("Done")
    CANCELLED = "cancelled", _("Cancelled")
    FAILED = "failed", _("Failed")


UNDER_WAY = (MoveState.QUEUED, MoveState.RUNNING, MoveState.CANCELLING)


class ReassignmentQuerySet(ScopedQuerySet["Reassignment"]):
    def visible_to(self, user: User) -> Q:
        return overseen(user, "topic__workspace")

    def under_way(self) -> Self:
        return self.filter(state__in=UNDER_WAY)

    def brief(self) -> Self:
        return self.select_related("cluster", "topic", "actor").defer("entries", "topic_ids", "cluster__denials")


class Reassignment(Scoped):
    """A change of some partitions' replicas or leaders. `topics.reassignment.tending` carries it out."""

    State = MoveState

    class Kind(models.TextChoices):
        PLAN = "plan", _("Move replicas")
        ROLLBACK = "rollback", _("Roll back")
        SWITCH = "switch", _("Switch a leader")
        VACATE = "vacate", _("Move leadership off a broker")
        RESTORE = "restore", _("Restore preferred leaders")

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="reassignments")
    topic = models.ForeignKey(Topic, models.PROTECT, null=True, blank=True, related_name="reassignments")  # if only one
    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    state = FSMField(_("state"), choices=State.choices, default=State.QUEUED)
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    request = models.OneToOneField(Request, models.PROTECT, null=True, blank=True, related_name="reassignment")
    undoes = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="rollbacks")
    reason = models.CharField(_("reason"), max_length=MAX_COMMENT, blank=True)
    entries = models.JSONField()  # see `steps`
    topic_ids = models.JSONField()  # by name, so that a topic which is made anew is left alone
    # The new replica counts of topics with synchronous replication, which follows them.
    synchronous = models.JSONField(default=dict, blank=True)
    throttle = models.PositiveBigIntegerField(_("throttle"), default=0)  # bytes a second on each broker; 0 is none
    submitted = models.BooleanField(default=False)  # Kafka has taken all of it
    partitions = models.PositiveIntegerField(_("partitions"))
    partitions_done = models.PositiveIntegerField(default=0)
    bytes_total = models.PositiveBigIntegerField(null=True, blank=True)
    bytes_moved = models.PositiveBigIntegerField(null=True, blank=True)
    seconds_left = models.PositiveBigIntegerField(null=True, blank=True)
    mark = models.JSONField(null=True, blank=True)  # the time and the bytes moved when the present rate began
    doubted_at = models.FloatField(null=True, blank=True)  # since when Kafka is neither at work nor where it should be
    problem = models.TextField(_("problem"), blank=True)  # what holds it up now
    failure = models.TextField(blank=True)
    note = models.TextField(blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(_("ended"), null=True, blank=True)

    objects = ReassignmentQuerySet.as_manager()

    class Meta:
        verbose_name = _("reassignment")
        verbose_name_plural = _("reassignments")
        ordering = ["-id"]
        indexes = [models.Index(fields=["state"])]

    def __str__(self) -> str:
        return f"{self.target} #{self.pk}"

    def get_absolute_url(self) -> str:
        return path_to("reassignment", self.pk)

    def audit_scope(self) -> AuditScope:
        return self.target.audit_scope()

    @property
    def target(self) -> Target:
        return self.topic or self.cluster

    @cached_property
    def steps(self) -> list[Step]:
        return [Step(*entry) for entry in self.entries]

    @property
    def before(self) -> Assignment:
        return {step.place: step.before for step in self.steps}

    @property
    def plan(self) -> Assignment:
        return {step.place: step.after for step in self.steps}

    @property
    def is_under_way(self) -> bool:
        return self.state in UNDER_WAY

    @property
    def only_leaders(self) -> bool:
        return self.kind not in (self.Kind.PLAN, self.Kind.ROLLBACK)

    @transition(state, State.REQUESTED, State.QUEUED)
    def approve(self) -> None: ...

    @transition(state, State.REQUESTED, State.REJECTED)
    def reject(self) -> None: ...

    @transition(state, State.QUEUED, State.RUNNING)
    def start(self) -> None: ...

    @transition(state, [State.QUEUED, State.RUNNING], State.CANCELLING)
    def start_cancelling(self) -> None: ...

    @transition(state, [State.RUNNING, State.CANCELLING], State.DONE)
    def finish(self) -> None: ...

    @transition(state, [State.REQUESTED, *UNDER_WAY], State.CANCELLED)
    def cancel(self) -> None: ...

    @transition(state, list(UNDER_WAY), State.FAILED)
    def fail(self) -> None: ...


class Throttles(models.Model):
    """The settings that the portal has changed on a cluster, each with its earlier value. No row means none."""

    cluster = models.OneToOneField(Cluster, models.PROTECT, primary_key=True, related_name="+")
    ledger = models.JSONField()
