from typing import TYPE_CHECKING

from django.db import models
from django.utils.translation import gettext_lazy as _

from workspaces.models.audit import AuditScope
from workspaces.models.base import Member, Named, ScopedQuerySet
from workspaces.rights import Right

if TYPE_CHECKING:
    from workspaces.models import User


class OrganizationQuerySet(ScopedQuerySet["Organization"]):
    def visible_to(self, user: User) -> models.Q:
        return models.Q(pk__in=user.rights.ids(Right.BELONG))

    def administered_by(self, user: User) -> models.Q:
        return models.Q(pk__in=user.rights.ids(Right.MANAGE_ORGANIZATION))


class Organization(Named):
    objects = OrganizationQuerySet.as_manager()

    class Meta:
        verbose_name = _("organization")
        verbose_name_plural = _("organizations")
        ordering = ["slug"]
        permissions = [(Right.BELONG.value, "Belongs to it"), (Right.MANAGE_ORGANIZATION.value, "Manages it")]

    def audit_scope(self) -> AuditScope:
        return AuditScope(organization_id=self.pk)


class OrganizationMember(Member):
    class Role(models.TextChoices):
        MEMBER = "member", _("Member")
        ADMIN = "admin", _("Admin")

    RIGHTS = {Role.MEMBER: (Right.BELONG,), Role.ADMIN: (Right.BELONG, Right.MANAGE_ORGANIZATION)}

    scope = models.ForeignKey(Organization, models.CASCADE, related_name="members")
    role = models.CharField(_("role"), max_length=16, choices=Role)
