from typing import TYPE_CHECKING, NamedTuple

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from workspaces.models.base import ScopedQuerySet
from workspaces.rights import Right

if TYPE_CHECKING:
    from workspaces.models import User, Workspace


class AuditScope(NamedTuple):
    workspace: Workspace | None = None
    party: Workspace | None = None  # the other side of a grant or a subscription
    organization_id: int | None = None
    source_id: int | None = None


class AuditQuerySet(ScopedQuerySet["AuditEntry"]):
    administered_is_visible = True

    def visible_to(self, user: User) -> models.Q:
        workspaces = user.rights.ids(Right.VIEW)
        own = models.Q(workspace_id__in=workspaces) | models.Q(party_id__in=workspaces)
        return own | models.Q(actor_id=user.pk) | self.administered_by(user)

    def administered_by(self, user: User) -> models.Q:
        organizations = user.rights.ids(Right.MANAGE_ORGANIZATION)
        return (
            models.Q(organization_id__in=organizations)
            | models.Q(party_organization_id__in=organizations)
            | models.Q(source_id__in=user.rights.ids(Right.MANAGE_SOURCE))
        )


def _reference() -> models.BigIntegerField[int | None, int | None]:
    return models.BigIntegerField(null=True, db_index=True)


class AuditEntry(models.Model):
    """One change. It holds names as text and has no foreign keys, so it outlives what it describes."""

    at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    actor = models.CharField(_("actor"), max_length=150)
    action = models.CharField(_("action"), max_length=64, db_index=True)
    object_type = models.CharField(_("object type"), max_length=32)
    object_id = models.BigIntegerField(_("object ID"))
    object_name = models.CharField(_("object"), max_length=400)
    workspace = models.CharField(_("workspace"), max_length=63, blank=True)
    party = models.CharField(_("other workspace"), max_length=63, blank=True)
    before = models.JSONField(_("before"), default=dict, encoder=DjangoJSONEncoder)
    after = models.JSONField(_("after"), default=dict, encoder=DjangoJSONEncoder)
    comment = models.TextField(_("comment"), blank=True)

    actor_id = _reference()
    workspace_id = _reference()
    party_id = _reference()
    organization_id = _reference()
    party_organization_id = _reference()
    source_id = _reference()

    objects = AuditQuerySet.as_manager()

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit trail")
        ordering = ["-id"]
        indexes = [models.Index(fields=["object_type", "object_id"])]

    def __str__(self) -> str:
        return f"{self.action} {self.object_name}"

    def changes(self) -> list[tuple[str, object, object]]:
        return [(key, self.before.get(key), self.after.get(key)) for key in self.before | self.after]
