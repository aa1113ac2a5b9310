from workspaces.models.audit import AuditEntry, AuditScope
from workspaces.models.base import Member, Named, Scoped, ScopedQuerySet
from workspaces.models.organization import Organization, OrganizationMember
from workspaces.models.pulse import Pulse
from workspaces.models.user import Token, User
from workspaces.models.workspace import ReservedName, Workspace, WorkspaceMember

__all__ = [
    "AuditEntry",
    "AuditScope",
    "Member",
    "Named",
    "Organization",
    "OrganizationMember",
    "Pulse",
    "ReservedName",
    "Scoped",
    "ScopedQuerySet",
    "Token",
    "User",
    "Workspace",
    "WorkspaceMember",
]
