from django.utils.translation import gettext as _

from approvals.models import Request
from approvals.services import open_request
from portal.joining.models import Admission
from workspaces.errors import ConflictError, invalid
from workspaces.models import Organization, User, Workspace, WorkspaceMember
from workspaces.rights import Right
from workspaces.services.workspaces import check_not_reserved
from workspaces.text import folded, tidy
from workspaces.writes import operation

JOIN, JOIN_ORGANIZATION, NEW_WORKSPACE = "join", "join_organization", "workspace"
MAX_PENDING = 10


@operation
def ask_to_join(
    *, actor: User, workspace: str, role: str = WorkspaceMember.Role.DEVELOPER, reason: str = ""
) -> Request:
    """Its owners decide. For someone from outside the organization, the organization's admins do."""
    wanted = Workspace.objects.filter(slug=folded(workspace), deleted_at=None).first()
    if wanted is None:
        raise invalid("workspace", _("No workspace has this ID. Ask a colleague for it, or ask for a new workspace."))
    if all(actor.rights.has(right, wanted.pk) for right in WorkspaceMember.RIGHTS[role]):
        raise invalid("workspace", _("You have this role there already, or a higher one."))
    admission = Admission(terms={"workspace": wanted.slug, "role": role})
    if actor.rights.has(Right.BELONG, wanted.organization_id):
        admission.workspace = wanted
    else:
        admission.organization = wanted.organization
    return _open(actor, JOIN if admission.workspace else JOIN_ORGANIZATION, admission, wanted.slug, reason, wanted)


@operation
def ask_for_workspace(
    *, actor: User, slug: str, name: str, organization: str = "", description: str = "", reason: str = ""
) -> Request:
    home = Organization.objects.filter(slug=folded(organization)).first()
    if organization and home is None:
        raise invalid("organization", _("No organization has this ID. Leave it empty, and a platform admin picks one."))
    wanted = Workspace(slug=tidy(slug), name=name, description=description)
    wanted.full_clean(exclude=["organization"])
    check_not_reserved(wanted.slug)
    admission = Admission(organization=home, terms={"slug": wanted.slug, "name": name, "description": description})
    return _open(actor, NEW_WORKSPACE, admission, wanted.slug, reason, None)


def _open(actor: User, kind: str, admission: Admission, slug: str, reason: str, about: Workspace | None) -> Request:
    if Admission.objects.filter(request__requester=actor, request__state=Request.State.PENDING).count() >= MAX_PENDING:
        raise ConflictError(_("You have %d such requests waiting. Cancel one first.") % MAX_PENDING)

    def attach(request: Request) -> None:
        admission.request = request
        admission.save()

    names = {"key": f"{actor.pk}:{slug}", "subject": f"{actor} → {slug}"}
    return open_request(actor=actor, kind=kind, workspace=about, reason=reason, attach=attach, **names)
