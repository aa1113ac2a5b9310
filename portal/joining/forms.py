from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from approvals.models import Request
from market.models import Asset
from portal.joining import services
from workspaces.base.fields import ChoicesInput, reason_field
from workspaces.base.forms import OperationForm
from workspaces.forms import NamedCreateForm
from workspaces.models import Organization, User, Workspace, WorkspaceMember
from workspaces.rights import Right


class _Asking(OperationForm[None]):
    submit = _("Send the request")
    done = _("Your request is in review.")

    @classmethod
    def permitted(cls, actor: User, target: None) -> bool:
        return True

    def suggest(self, name: str, known: Any, published: str) -> None:
        """What the actor can see anyway: their organizations' own, and the marketplace's publishers."""
        listed = Asset.objects.for_user(self.actor).filter(state=Asset.State.LISTED)
        found = [*known.values_list("slug", flat=True)[:40]] or listed.values_list(published, flat=True).distinct()[:40]
        self.fields[name].widget.suggestions = sorted(found)


class JoinForm(_Asking):
    title = _("Join a workspace")
    intro = _("Its owners decide. If you are not in its organization yet, that organization's admins do.")
    workspace = forms.CharField(label=_("The workspace's ID"), max_length=100, widget=ChoicesInput(many=False))
    role = forms.ChoiceField(
        label=_("Role"), choices=WorkspaceMember.Role.choices, initial="developer", widget=forms.RadioSelect
    )
    reason = reason_field()

    def prepare(self) -> None:
        others = Workspace.objects.for_user(self.actor).exclude(pk__in=self.actor.rights.ids(Right.OWN))
        self.suggest("workspace", others, "topic__workspace__slug")

    def perform(self) -> Request:
        return services.ask_to_join(actor=self.actor, **self.cleaned_data)


class NewWorkspaceForm(_Asking, NamedCreateForm):
    title = _("Ask for a new workspace")
    intro = _("A workspace stands for one application. An admin of the organization decides, and you become its owner.")
    organization = forms.CharField(
        label=_("The organization's ID"),
        max_length=100,
        required=False,
        widget=ChoicesInput(many=False),
        help_text=_("If you don't know it, leave it empty, and a platform admin picks one."),
    )
    reason = reason_field()

    def prepare(self) -> None:
        self.suggest("organization", Organization.objects.for_user(self.actor), "topic__workspace__organization__slug")

    def perform(self) -> Request:
        return services.ask_for_workspace(actor=self.actor, **self.cleaned_data)
