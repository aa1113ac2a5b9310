from typing import Any

from django import forms
from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from approvals.kinds import Again, Fact, Kind, register
from approvals.models import Request
from portal.joining import services
from portal.joining.models import Admission
from workspaces.models import Organization, OrganizationMember, User, Workspace, WorkspaceMember
from workspaces.rights import Right
from workspaces.services import workspaces


class _ByOrganizationAdmins(Kind[Admission]):
    decider_right = Right.MANAGE_ORGANIZATION

    def find_deciders(self) -> QuerySet[Any]:
        admins = User.objects.filter(organizationmember_roles__role=OrganizationMember.Role.ADMIN)
        return admins.annotate(request_id=F("organizationmember_roles__scope__admissions__request"))

    def subjects(self) -> QuerySet[Admission]:
        return Admission.objects.select_related("request__requester", "request__workspace", "organization")

    def facts(self, subject: Admission) -> list[Fact]:
        user = subject.request.requester
        return [(_("Who"), " · ".join(filter(None, [user.username, user.name, user.email])))]

    def result(self, subject: Admission) -> Any:
        return subject.request.workspace

    def objection(self, subject: Admission, requester: User) -> StrOrPromise | None:
        return None if requester.is_active else _("The requester's account is no longer active.")

    def reject(self, actor: User, subject: Admission) -> None:
        """Nothing was done yet."""

    def cancel(self, actor: User | None, subject: Admission) -> None:
        """Nothing was done yet."""


@register
class JoinOrganization(_ByOrganizationAdmins):
    code = services.JOIN_ORGANIZATION
    label = _("Join an organization and a workspace")

    def facts(self, subject: Admission) -> list[Fact]:
        return [*super().facts(subject), (_("Role"), WorkspaceMember.Role(subject.terms["role"]).label)]

    def effect(self, subject: Admission) -> StrOrPromise:
        if subject.terms["role"] == WorkspaceMember.Role.VIEWER:
            return super().effect(subject)
        return _("Nothing changes on Kafka, but they can then see the workspace's Kafka password and its messages.")

    def again(self, subject: Admission) -> Again:
        return Again("join", None, subject.terms)

    def approve(self, actor: User, subject: Admission, **options: Any) -> None:
        workspace, user, role = subject.request.workspace, subject.request.requester, subject.terms["role"]
        assert workspace
        if not all(user.rights.has(right, workspace.pk) for right in WorkspaceMember.RIGHTS[role]):
            workspaces.set_member(actor=actor, scope=workspace, user=user.username, role=role)


@register
class Join(JoinOrganization):
    code = services.JOIN
    label = _("Join a workspace")
    decider_right = Right.OWN

    def find_deciders(self) -> QuerySet[Any]:
        owners = User.objects.filter(workspacemember_roles__role=WorkspaceMember.Role.OWNER)
        return owners.annotate(request_id=F("workspacemember_roles__scope__admissions__request"))


@register
class NewWorkspace(_ByOrganizationAdmins):
    code = services.NEW_WORKSPACE
    label = _("New workspace")
    has_options = True

    def facts(self, subject: Admission) -> list[Fact]:
        facts: list[Fact] = [
            (_("Organization"), subject.organization),
            (_("Name"), subject.terms["name"]),
            (_("Description"), subject.terms["description"]),
        ]
        return super().facts(subject) + [fact for fact in facts if fact[1]]

    def result(self, subject: Admission) -> Any:
        approved = subject.request.state == Request.State.APPROVED
        return Workspace.objects.filter(slug=subject.terms["slug"]).first() if approved else None

    def again(self, subject: Admission) -> Again:
        return Again("ask-for-workspace", None, subject.terms | {"organization": str(subject.organization or "")})

    def options(self, subject: Admission) -> dict[str, forms.Field]:
        if subject.organization:
            return {}
        choices = [("", "---"), *Organization.objects.values_list("slug", "name")]
        return {"organization": forms.ChoiceField(label=_("Organization"), choices=choices)}

    def approve(self, actor: User, subject: Admission, **options: Any) -> None:
        home = subject.organization or Organization.objects.get(slug=options["organization"])
        owners = [subject.request.requester.username]
        workspaces.create_workspace(actor=actor, organization=home, owners=owners, **subject.terms)
