"""Organizations and their members."""

from typing import Any

from workspaces.models import Member, Organization, OrganizationMember, User, WorkspaceMember
from workspaces.services import roles
from workspaces.text import tidy
from workspaces.writes import create, edit, operation, reload


@operation
def create_organization(*, actor: User, slug: str, name: str, description: str = "") -> Organization:
    actor.rights.require_platform_admin()
    organization = Organization(slug=tidy(slug), name=name, description=description)
    return create(actor, "organization.created", organization, "name", "description")


@operation
def edit_organization(*, actor: User, organization: Organization, **changes: Any) -> Organization:
    return edit(actor, "organization.edited", _managed(actor, organization), changes)


@operation
def set_member(*, actor: User, scope: Organization, user: str, role: str) -> OrganizationMember:
    return roles.give(actor, _managed(actor, scope), roles.find_user(user), role)


@operation
def remove_member(*, actor: User, scope: Organization, user: str) -> None:
    leave(actor, roles.find_member(_managed(actor, scope), user))


def leave(actor: User | None, member: Member) -> None:
    """Leaving an organization ends one's roles in its workspaces."""
    for workspace_role in WorkspaceMember.objects.filter(user=member.user, scope__organization=member.scope):
        roles.take(actor, workspace_role)
    roles.take(actor, member)


def _managed(actor: User, organization: Organization) -> Organization:
    organization = reload(actor, organization)
    actor.rights.require_manager(organization.pk)
    return organization
