"""Workspaces and their members."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.translation import gettext as _

from workspaces.errors import ConflictError, invalid
from workspaces.models import Organization, OrganizationMember, ReservedName, User, Workspace, WorkspaceMember
from workspaces.rights import Right
from workspaces.services import roles
from workspaces.signals import ending
from workspaces.text import tidy
from workspaces.writes import create, edit, operation, reload

OWNER = WorkspaceMember.Role.OWNER


@operation
def create_workspace(
    *, actor: User, organization: Organization, slug: str, name: str, description: str = "", owners: Sequence[str] = ()
) -> Workspace:
    organization = reload(actor, organization)
    actor.rights.require_manager(organization.pk)
    workspace = Workspace(organization=organization, slug=tidy(slug), name=name, description=description)
    return add_workspace(actor, workspace, [roles.find_user(name, "owners") for name in owners] or [actor])


def add_workspace(actor: User, workspace: Workspace, owners: Sequence[User]) -> Workspace:
    """For a service that has authorized the actor."""
    check_not_reserved(workspace.slug)
    create(actor, "workspace.created", workspace, "organization", "name", "description")
    for owner in owners:
        _admit(actor, workspace, owner)
        roles.give(actor, workspace, owner, OWNER)
    return workspace


def check_not_reserved(slug: str) -> None:
    for reserved in ReservedName.objects.all():
        if reserved.rules_out(slug) and not Workspace.objects.filter(slug=slug).exists():
            if reserved.is_prefix:
                raise invalid("slug", _("Its prefix would overlap the application prefix “%s”.") % reserved)
            raise invalid("slug", _("This name is in use on Kafka, by the portal or for another workspace."))


@operation
def delete_workspace(*, actor: User, workspace: Workspace, confirm: str) -> None:
    """With its topics and their records, its access and its credentials. `impact_of` tells beforehand."""
    workspace = run_by(actor, workspace)
    if tidy(confirm) != workspace.slug:
        raise invalid("confirm", _("Type the workspace's ID, “%s”, to confirm.") % workspace.slug)
    ending.send(Workspace, instance=workspace, actor=actor, reason=_("The workspace %s was deleted.") % workspace)
    for member in workspace.members.select_related("user"):
        roles.take(actor, member)
    edit(actor, "workspace.deleted", workspace, {"deleted_at": timezone.now()})


@operation
def edit_workspace(*, actor: User, workspace: Workspace, **changes: Any) -> Workspace:
    return edit(actor, "workspace.edited", run_by(actor, workspace), changes)


@operation
def set_member(*, actor: User, scope: Workspace, user: str, role: str) -> WorkspaceMember:
    workspace = run_by(actor, scope)
    person = roles.find_user(user)
    if role != OWNER:
        _keep_an_owner(workspace, person)
    imposed_by = None if actor.rights.has(Right.OWN, workspace.pk) else actor
    _admit(actor, workspace, person)
    return roles.give(actor, workspace, person, role, imposed_by=imposed_by)


@operation
def remove_member(*, actor: User, scope: Workspace, user: str) -> None:
    workspace = run_by(actor, scope)
    member = roles.find_member(workspace, user)
    _keep_an_owner(workspace, member.user)
    roles.take(actor, member)


def run_by(actor: User, workspace: Workspace) -> Workspace:
    workspace = reload(actor, workspace, "organization")
    if not workspace.is_run_by(actor):
        raise PermissionDenied(_("Only an owner of the workspace or an admin of its organization may do this."))
    return workspace


def _admit(actor: User, workspace: Workspace, user: User) -> None:
    """A workspace's members belong to its organization. Those who manage that may add them on the way."""
    organization = workspace.organization
    if organization.members.filter(user=user).exists():
        return
    if not actor.rights.manages(organization.pk):
        message = _("“%(name)s” is not a member of %(organization)s. Ask one of its admins to add them.")
        raise invalid("user", message % {"name": user, "organization": organization.name})
    roles.give(actor, organization, user, OrganizationMember.Role.MEMBER)


def _keep_an_owner(workspace: Workspace, leaving: User) -> None:
    if workspace.owner_ids() == [leaving.pk]:
        raise ConflictError(_("“%(name)s” is the only owner. Appoint another one first.") % {"name": leaving})
