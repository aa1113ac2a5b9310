"""Starting, stopping and deleting relays, their dead letters, and the hosts that pushes may reach."""

from typing import Any, cast

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from topics.relays import allowing, letters, services
from topics.relays.models import AllowedHost, DeadLetter, Relay
from workspaces.base.fields import SlugChoiceField, comment_field
from workspaces.base.forms import OperationForm
from workspaces.forms import ForPlatformAdmins
from workspaces.models import User, Workspace
from workspaces.rights import Right


class _OnRelay(OperationForm[Relay]):
    @classmethod
    def permitted(cls, actor: User, target: Relay) -> bool:
        return target.is_run_by(actor)


class StartForm(_OnRelay):
    title = submit = _("Start")
    done = _("Started.")

    @classmethod
    def applies(cls, target: Relay) -> bool:
        return target.state == Relay.State.STOPPED

    def consequences(self) -> list[str]:
        if self.target.as_agent:
            return [str(_("Stop kafka-msg-agent first. The push goes on from its group's offsets."))]
        if self.target.positions is None:
            return [_("It starts from: %s.") % self.target.start_from]
        return [str(_("It goes on from where it stopped."))]

    def perform(self) -> Relay:
        return services.start_relay(actor=self.actor, relay=self.target)


class StopForm(OperationForm[Relay]):
    title = submit = _("Stop")
    intro = _("Records wait in the source topic, for as long as it keeps them.")
    done = _("Stopped.")

    @classmethod
    def permitted(cls, actor: User, target: Relay) -> bool:
        return services.may_stop(actor, target)

    @classmethod
    def applies(cls, target: Relay) -> bool:
        return target.state != Relay.State.STOPPED

    def perform(self) -> Relay:
        return services.stop_relay(actor=self.actor, relay=self.target)


class DeleteForm(_OnRelay):
    title = submit = _("Delete")
    done = _("Removed.")
    danger = True

    def consequences(self) -> list[str]:
        return [_("It stops for good, and its %d dead letters are discarded.") % self.target.letters.count()]

    def perform(self) -> None:
        services.delete_relay(actor=self.actor, relay=self.target)
        self.gone = reverse("relays", args=[self.target.workspace.slug])

    def next_url(self) -> str | None:
        return getattr(self, "gone", None)


class RenewSecretForm(_OnRelay):
    title = submit = _("New secret")
    intro = _("The old one ends at once. Stop the push until its receivers have the new one.")
    danger = True

    def perform(self) -> Relay:
        return services.renew_secret(actor=self.actor, relay=self.target)


class RetryAllForm(_OnRelay):
    title = submit = _("Retry all")
    intro = _("They go by the present routes, once the relay runs, and so out of their order.")
    done = _("They are being tried again.")

    def perform(self) -> None:
        letters.settle(actor=self.actor, relay=self.target, retry=not self.danger)


class DiscardAllForm(RetryAllForm):
    title = submit = _("Discard all")
    intro = _("The relay will never deliver these records.")
    done = _("Discarded.")
    danger = True


class RetryForm(OperationForm[DeadLetter]):
    title = submit = _("Retry")
    intro, done = RetryAllForm.intro, RetryAllForm.done

    @classmethod
    def permitted(cls, actor: User, target: DeadLetter) -> bool:
        return target.relay.is_run_by(actor)

    def perform(self) -> None:
        letters.settle(actor=self.actor, relay=self.target.relay, retry=not self.danger, ids=[self.target.pk])

    def next_url(self) -> str:
        return reverse("letters", args=[self.target.relay_id])


class DiscardForm(RetryForm):
    title = submit = _("Discard")
    intro, done = DiscardAllForm.intro, DiscardAllForm.done
    danger = True


def _host_field() -> forms.CharField:
    about = _("A name (hooks.example.com, *.example.com), an address or a range (10.1.2.0/24).")
    return forms.CharField(label=_("Host or range"), max_length=2000, help_text=about)


class AskHostForm(OperationForm[Workspace]):
    title = _("Ask for a host")
    intro = _("A push goes only to hosts that a platform admin has allowed.")
    submit = _("Send the request")
    host = _host_field()
    reason = comment_field(label=_("Note for the approver"))

    @classmethod
    def permitted(cls, actor: User, target: Workspace) -> bool:
        return actor.rights.has(Right.DEVELOP, target.pk)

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
