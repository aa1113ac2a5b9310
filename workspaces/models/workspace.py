from typing import TYPE_CHECKING, Any, Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from workspaces.links import path_to
from workspaces.models.audit import AuditScope
from workspaces.models.base import Member, Named, ScopedQuerySet
from workspaces.models.organization import Organization
from workspaces.rights import Right

if TYPE_CHECKING:
    from workspaces.models import User


def overseen(user: User, path: str) -> models.Q:
    """Rows whose workspace, at `path`, has the user as a member or as an admin of its organization."""
    workspaces: Any = user.rights.ids(Right.VIEW)
    if organizations := user.rights.ids(Right.MANAGE_ORGANIZATION):
        workspaces = Workspace.objects.filter(Q(pk__in=workspaces) | Q(organization__in=organizations)).values("pk")
    return models.Q(**{f"{path}__in": workspaces})


def managed(user: User, path: str) -> models.Q:
    workspaces = Workspace.objects.filter(organization__in=user.rights.ids(Right.MANAGE_ORGANIZATION))
    return models.Q(**{f"{path}__in": workspaces.values("pk")})


class WorkspaceQuerySet(ScopedQuerySet["Workspace"]):
    def for_user(self, user: User) -> Self:
        return super().for_user(user).filter(deleted_at=None)

    def visible_to(self, user: User) -> models.Q:
        return models.Q(organization__in=user.rights.ids(Right.BELONG))

    def administered_by(self, user: User) -> models.Q:
        return models.Q(organization__in=user.rights.ids(Right.MANAGE_ORGANIZATION))

    def where(self, user: User, right: Right) -> Self:
        return self.filter(pk__in=user.rights.ids(right))


class Workspace(Named):
    """An application. Its slug is its Kafka user name."""

    organization = models.ForeignKey(
        Organization, models.PROTECT, related_name="workspaces", verbose_name=_("organization")
    )

    deleted_at = models.DateTimeField(null=True, blank=True)  # the row stays, so that its ID is never reused

    objects = WorkspaceQuerySet.as_manager()

    class Meta:
        verbose_name = _("workspace")
        verbose_name_plural = _("workspaces")
        ordering = ["slug"]
        permissions = [(Right.DEVELOP.value, "Develops in it"), (Right.OWN.value, "Owns it")]

    def get_absolute_url(self) -> str:
        return path_to("workspace", self.slug)

    @property
    def prefix(self) -> str:
        """It owns the consumer groups and transactional IDs that start with this."""
        return f"{self.slug}."

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self)

    def is_overseen_by(self, user: User) -> bool:
        rights = user.rights
        return rights.sees_all or rights.has(Right.VIEW, self.pk) or rights.manages(self.organization_id)

    def is_run_by(self, user: User) -> bool:
        """Whether the user may edit it and manage its members."""
        return user.rights.has(Right.OWN, self.pk) or user.rights.manages(self.organization_id)

    def owner_ids(self) -> list[int]:
        return list(self.members.filter(role=WorkspaceMember.Role.OWNER).values_list("user", flat=True))


class WorkspaceMember(Member):
    class Role(models.TextChoices):
        DEVELOPER = "developer", _("Developer")
        OWNER = "owner", _("Owner")
        VIEWER = "viewer", _("Viewer")

    RIGHTS = {
        Role.VIEWER: (Right.VIEW,),
        Role.DEVELOPER: (Right.VIEW, Right.DEVELOP),
        Role.OWNER: (Right.VIEW, Right.DEVELOP, Right.OWN),
    }

    scope = models.ForeignKey(Workspace, models.CASCADE, related_name="members")
    role = models.CharField(_("role"), max_length=16, choices=Role)
    # The admin who gave this role over the heads of the workspace's owners, if one did.
    imposed_by = models.ForeignKey("User", models.SET_NULL, null=True, blank=True, related_name="+")


class ReservedName(models.Model):
    """A name on Kafka that no new workspace may take: a user's, or a prefix that an application holds."""

    name = models.CharField(max_length=255)
    is_prefix = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    def rules_out(self, slug: str) -> bool:
        if self.is_prefix:
            return f"{slug}.".startswith(self.name) or self.name.startswith(f"{slug}.")
        return slug == self.name
