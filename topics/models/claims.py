"""Names on a cluster that a workspace holds beyond its own prefix, and its quota there."""

from typing import Self

from django.db import models
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMField, transition

from approvals.models import Request
from topics.models.cluster import Cluster
from workspaces.links import path_to
from workspaces.models import AuditScope, Scoped, ScopedQuerySet, User, Workspace
from workspaces.models.workspace import managed, overseen


class GroupClaim(models.Model):
    """A named consumer group's one owner. It stays after the grants that named it, as the group's offsets do."""

    cluster = models.ForeignKey(Cluster, models.PROTECT, related_name="group_claims")
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="group_claims")
    name = models.CharField(max_length=255)
    head = models.CharField(max_length=255, db_index=True)  # the ID of any workspace whose prefix covers the name
    verified = models.BooleanField(default=False)  # a worker saw that it was no stranger's group
    adopted = models.BooleanField(default=False)  # it goes with every consume grant, not with one that names it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cluster", "name"], name="one_owner_per_group")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def head_of(name: str) -> str:
        head, dot, _rest = name.partition(".")
        return head if dot else ""


class PrefixQuerySet(ScopedQuerySet["ApplicationPrefix"]):
    def visible_to(self, user: User) -> models.Q:
        return overseen(user, "workspace")

    def administered_by(self, user: User) -> models.Q:
        return managed(user, "workspace")

    def held(self) -> Self:
        state = ApplicationPrefix.State
        return self.filter(state__in=[state.REQUESTED, state.APPROVED, state.ACTIVE])


class ApplicationPrefix(Scoped):
    """Under it, an application such as Kafka Streams creates and deletes its own topics."""

    class State(models.TextChoices):
        REQUESTED = "requested", _("Requested")
        APPROVED = "approved", _("Being checked")
        ACTIVE = "active", _("Active")
        REJECTED = "rejected", _("Rejected")
        FAILED = "failed", _("Failed")
        ENDED = "ended", _("Ended")

    cluster = models.ForeignKey(Cluster, models.PROTECT, related_name="prefixes", verbose_name=_("cluster"))
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="prefixes", verbose_name=_("workspace"))
    prefix = models.CharField(_("prefix"), max_length=200)
    state = FSMField(_("state"), choices=State.choices, default=State.REQUESTED)
    request = models.OneToOneField(Request, models.PROTECT, related_name="prefix")
    problem = models.TextField(_("problem"), blank=True)
    topics = models.JSONField(_("topics"), default=dict, blank=True)  # partitions by name, at the last sweep

    objects = PrefixQuerySet.as_manager()

    class Meta:
        verbose_name = _("application prefix")
        verbose_name_plural = _("application prefixes")

    def __str__(self) -> str:
        return f"{self.prefix}*"

    def get_absolute_url(self) -> str:
        return path_to("applications", self.workspace.slug)

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.workspace)

    @staticmethod
    def application_id(prefix: str) -> str:
        """Kafka Streams puts its topics under `<application.id>-`, and names its group `<application.id>`."""
        return prefix.removesuffix("-")

    def covers_group(self, name: str) -> bool:
        return name.startswith(self.prefix) or name == self.application_id(self.prefix)

    @transition(state, State.REQUESTED, State.APPROVED)
    def approve(self) -> None: ...

    @transition(state, State.REQUESTED, State.REJECTED)
    def reject(self) -> None: ...

    @transition(state, State.APPROVED, State.ACTIVE)
    def activate(self) -> None: ...

    @transition(state, State.APPROVED, State.FAILED)
    def fail(self) -> None: ...

    @transition(state, [State.APPROVED, State.ACTIVE], State.ENDED)
    def end(self) -> None: ...


class QuotaQuerySet(ScopedQuerySet["Quota"]):
    def visible_to(self, user: User) -> models.Q:
        return overseen(user, "workspace")


class Quota(models.Model):
    """Bytes a second on each broker. None takes the cluster's default."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="quotas")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="quotas")
    produce = models.PositiveBigIntegerField(null=True, blank=True)
    consume = models.PositiveBigIntegerField(null=True, blank=True)

    objects = QuotaQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cluster", "workspace"], name="one_quota_per_workspace")]

    def __str__(self) -> str:
        return f"{self.workspace} on {self.cluster}"
