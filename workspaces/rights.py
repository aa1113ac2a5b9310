"""What a user may do, read in one query from the object permissions of their role groups."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext_lazy as _


class Right(StrEnum):
    """Permission code names. Each is held on one organization, workspace or asset source."""

    BELONG = "belong_to_organization"
    MANAGE_ORGANIZATION = "manage_organization"
    VIEW = "view_workspace"
    DEVELOP = "develop_in_workspace"
    OWN = "own_workspace"
    MANAGE_SOURCE = "manage_source"


_REFUSALS = {
    Right.BELONG: _("Only a member of the organization may do this."),
    Right.MANAGE_ORGANIZATION: _("Only an admin of the organization may do this."),
    Right.VIEW: _("Only a member of the workspace may do this."),
    Right.DEVELOP: _("Only a developer or owner of the workspace may do this."),
    Right.OWN: _("Only an owner of the workspace may do this."),
    Right.MANAGE_SOURCE: _("Only a manager of the asset source may do this."),
}


@dataclass(frozen=True)
class Rights:
    """Being a platform admin gives no `Right`, and neither does a global permission."""

    platform_admin: bool
    auditor: bool
    held: Mapping[str, frozenset[int]]

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[bool, bool, str | None, str | None]]) -> Self:
        platform_admin = auditor = False
        held = defaultdict(set)
        for is_superuser, is_auditor, codename, object_pk in rows:
            platform_admin, auditor = is_superuser, is_auditor
            if codename and object_pk:
                held[codename].add(int(object_pk))
        return cls(platform_admin, auditor, {codename: frozenset(ids) for codename, ids in held.items()})

    @property
    def sees_all(self) -> bool:
        return self.platform_admin or self.auditor

    def ids(self, right: Right) -> frozenset[int]:
        return self.held.get(right, frozenset())

    def has(self, right: Right, pk: int | None) -> bool:
        return pk in self.ids(right)

    def require(self, right: Right, pk: int) -> None:
        if not self.has(right, pk):
            raise PermissionDenied(_REFUSALS[right])

    def require_platform_admin(self) -> None:
        if not self.platform_admin:
            raise PermissionDenied(_("Only a platform admin may do this."))

    def require_sees_all(self) -> None:
        if not self.auditor:
            self.require_platform_admin()

    def manages(self, organization_id: int | None) -> bool:
        """Whether the user may manage the organization's members and workspaces."""
        return self.platform_admin or self.has(Right.MANAGE_ORGANIZATION, organization_id)

    def require_manager(self, organization_id: int) -> None:
        if not self.manages(organization_id):
            raise PermissionDenied(_REFUSALS[Right.MANAGE_ORGANIZATION])
