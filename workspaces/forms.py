from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from workspaces.base import members
from workspaces.base.fields import ListField, SlugChoiceField, description_field
from workspaces.base.forms import ForPlatformAdmins, OperationForm
from workspaces.models import Organization, User, Workspace
from workspaces.rights import Right
from workspaces.services import accounts, organizations, workspaces
from workspaces.signals import impact_of


class NamedEditForm(OperationForm[Any]):
    title = _("Edit")
    name = forms.CharField(label=_("Name"), max_length=120)
    description = description_field()

    def prepare(self) -> None:
        self.start_from_target()


class NamedCreateForm(OperationForm[Any]):
    submit = _("Create")
    done = _("Created.")
    slug = forms.CharField(
        label=_("ID"), max_length=63, help_text=_("Lower-case letters, digits, “-” and “_”. It never changes.")
    )
    name = forms.CharField(label=_("Name"), max_length=120)
    description = description_field()


def _password_field(label: Any, autocomplete: str = "new-password", **kwargs: Any) -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, max_length=200, widget=widget, **kwargs)


class UserEditForm(ForPlatformAdmins):
    title = _("Edit")
    name = forms.CharField(label=_("Full name"), max_length=150, required=False)
    email = forms.EmailField(label=_("E-mail address"), required=False)
    is_active = forms.BooleanField(
        label=_("Active"),
        required=False,
        initial=True,
        help_text=_("Off: no sign-in works, and sessions and API tokens end for good."),
    )
    is_superuser = forms.BooleanField(
        label=_("Platform admin"),
        required=False,
        help_text=_("Operates clusters, creates organizations and asset sources, and edits accounts."),
    )
    is_auditor = forms.BooleanField(
        label=_("Auditor"), required=False, help_text=_("Reads every grant, request and audit entry.")
    )

    def prepare(self) -> None:
        self.start_from_target()

    def foresee(self) -> list[str]:
        if not self.target or not self.target.is_active or self.cleaned_data["is_active"]:
            return []
        seen = impact_of(self.target)
        return [str(_("Their sessions and tokens end, but they may still know these:")), *seen] if seen else []

    def perform(self) -> User:
        return accounts.edit_user(actor=self.actor, user=self.target, **self.cleaned_data)


class UserCreateForm(UserEditForm):
    title = _("New user")
    submit = _("Create")
    done = _("Created. Give the user a role in an organization next.")
    field_order = ["username", "password"]
    username = forms.CharField(label=_("User name"), max_length=150)
    password = _password_field(
        _("Password"), required=False, help_text=_("Leave it empty for an account that uses only API tokens.")
    )

    def perform(self) -> User:
        return accounts.create_user(actor=self.actor, **self.cleaned_data)


class SetPasswordForm(ForPlatformAdmins):
    title = _("Set password")
    password = _password_field(_("New password"))

    def perform(self) -> User:
        return accounts.set_password(actor=self.actor, user=self.target, **self.cleaned_data)


class OwnPasswordForm(OperationForm[None]):
    title = _("Change password")
    done = _("Your password is changed.")
    current_password = _password_field(_("Current password"), "current-password")
    password = _password_field(_("New password"), help_text=_("At least 10 characters."))
    again = _password_field(_("New password again"))

    @classmethod
    def permitted(cls, actor: User, target: None) -> bool:
        return True

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.cleaned_data.get("password"):
            raise forms.ValidationError(_("The two passwords differ."))

    def perform(self) -> User:
        del self.cleaned_data["again"]
        return accounts.change_own_password(actor=self.actor, **self.cleaned_data)


class OrganizationCreateForm(ForPlatformAdmins, NamedCreateForm):
    title = _("New organization")

    def perform(self) -> Organization:
        return organizations.create_organization(actor=self.actor, **self.cleaned_data)


class _ForOrganizationAdmins(OperationForm[Any]):
    services = organizations

    @classmethod
    def permitted(cls, actor: User, target: Organization) -> bool:
        return actor.rights.manages(target.pk)


class OrganizationEditForm(_ForOrganizationAdmins, NamedEditForm):
    def perform(self) -> Organization:
        return organizations.edit_organization(actor=self.actor, organization=self.target, **self.cleaned_data)


class OrganizationMemberForm(_ForOrganizationAdmins, members.SetMemberForm):
    intro = _("Members see the organization's topics. Admins also manage it and decide what it publishes.")


class OrganizationRemoveForm(_ForOrganizationAdmins, members.RemoveMemberForm):
    intro = _("Their roles in all of the organization's workspaces end too.")


class WorkspaceCreateForm(NamedCreateForm):
    title = _("New workspace")
    intro = _("A workspace stands for one application. Its ID becomes its user name on Kafka.")
    field_order = ["organization"]
    organization = SlugChoiceField(label=_("Organization"))
    owners = ListField(label=_("Owners"), required=False, max_length=2000, help_text=_("User names. Left empty: you."))

    @classmethod
    def permitted(cls, actor: User, target: None) -> bool:
        return actor.rights.platform_admin or bool(actor.rights.ids(Right.MANAGE_ORGANIZATION))

    def prepare(self) -> None:
        self.limit("organization", Organization.objects.for_admin(self.actor))

    def perform(self) -> Workspace:
        return workspaces.create_workspace(actor=self.actor, **self.cleaned_data)


class _ForThoseWhoRunIt(OperationForm[Any]):
    services = workspaces

    @classmethod
    def permitted(cls, actor: User, target: Workspace) -> bool:
        return target.is_run_by(actor)


class WorkspaceEditForm(_ForThoseWhoRunIt, NamedEditForm):
    def perform(self) -> Workspace:
        return workspaces.edit_workspace(actor=self.actor, workspace=self.target, **self.cleaned_data)


class WorkspaceMemberForm(_ForThoseWhoRunIt, members.SetMemberForm):
    intro = _(
        "Viewers see topics. Developers also create topics, subscribe and see the credential. "
        "Owners also manage members and access, and delete topics."
    )


class WorkspaceRemoveForm(_ForThoseWhoRunIt, members.RemoveMemberForm):
    intro = _("A developer or owner may still know the workspace's Kafka password.")


class WorkspaceDeleteForm(_ForThoseWhoRunIt):
    title = submit = _("Delete workspace")
    done = _("The workspace is deleted.")
    danger = removes_target = True
    confirm = forms.CharField(label=_("Type the workspace's ID to confirm"), max_length=100)

    def prepare(self) -> None:
        self.initial = {}  # a link must not be able to fill the confirmation in

    def consequences(self) -> list[str]:
        return [*impact_of(self.target), str(_("Its members lose their roles, and its ID can never be used again."))]

    def perform(self) -> None:
        workspaces.delete_workspace(actor=self.actor, workspace=self.target, **self.cleaned_data)


WORKSPACE_OPERATIONS: dict[str, type[OperationForm[Any]]] = {
    "delete": WorkspaceDeleteForm,
    "edit": WorkspaceEditForm,
    "set-member": WorkspaceMemberForm,
    "remove-member": WorkspaceRemoveForm,
}
