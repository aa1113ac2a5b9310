"""The hosts that pushes may reach."""

from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.relays import allowing
from topics.relays.models import AllowedHost
from workspaces.base.fields import SlugChoiceField, reason_field
from workspaces.base.forms import ForPlatformAdmins, ForWorkspaceDevelopers
from workspaces.models import Workspace


def _host_field() -> forms.CharField:
    about = _("A name (hooks.example.com, *.example.com), an address or a range (10.1.2.0/24).")
    return forms.CharField(label=_("Host or range"), max_length=2000, help_text=about)


class AskHostForm(ForWorkspaceDevelopers):
    title = _("Ask for a host")
    intro = _("A push goes only to hosts that a platform admin has allowed.")
    submit = _("Send the request")
    host = _host_field()
    reason = reason_field()

    def perform(self) -> Any:
        made = allowing.add_host(actor=self.actor, workspace=self.target, **self.cleaned_data)
        return made.request or made


class AllowHostForm(ForPlatformAdmins):
    title = _("Allow a host")
    intro = _("A name never opens loopback or link-local addresses. Only an address or range of that kind does.")
    host = _host_field()
    workspace = SlugChoiceField(label=_("Workspace"), required=False, help_text=_("Empty: every workspace."))

    def prepare(self) -> None:
        cast(Any, self.fields["workspace"]).queryset = Workspace.objects.for_user(self.actor)

    def perform(self) -> AllowedHost:
        return allowing.add_host(actor=self.actor, **self.cleaned_data)


class EndHostForm(ForPlatformAdmins):
    title = submit = _("Remove")
    intro = _("Pushes that need it stop, and their workspaces are told.")
    done = _("Removed.")
    danger = True

    @classmethod
    def applies(cls, target: AllowedHost) -> bool:
        return target.state == AllowedHost.State.ACTIVE

    def perform(self) -> AllowedHost:
        return allowing.end_host(actor=self.actor, host=self.target)
