"""Starting, stopping and deleting relays, and settling their dead letters."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from topics.relays import letters, services
from topics.relays.models import DeadLetter, Relay
from workspaces.base.forms import OperationForm
from workspaces.links import path_to
from workspaces.models import User


class OnRelay(OperationForm[Any]):
    @classmethod
    def permitted(cls, actor: User, target: Relay) -> bool:
        return target.is_run_by(actor)


class StartForm(OnRelay):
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


class DeleteForm(OnRelay):
    title = submit = _("Delete")
    done = _("Removed.")
    danger = True

    def consequences(self) -> list[str]:
        return [_("It stops for good, and its %d dead letters are discarded.") % self.target.letters.count()]

    def perform(self) -> None:
        services.delete_relay(actor=self.actor, relay=self.target)
        self.gone = path_to("relays", self.target.workspace.slug)

    def next_url(self) -> str | None:
        return getattr(self, "gone", None)


class RenewSecretForm(OnRelay):
    title = submit = _("New secret")
    intro = _("The old one ends at once. Stop the push until its receivers have the new one.")
    danger = True

    def perform(self) -> Relay:
        return services.renew_secret(actor=self.actor, relay=self.target)


class RetryAllForm(OnRelay):
    title = submit = _("Retry all")
    intro = _("They go by the present routes, once the relay runs, and so out of their order.")
    done = _("They are being tried again.")
    retry = True

    def perform(self) -> None:
        letters.settle(actor=self.actor, relay=self.target, retry=self.retry)


class DiscardAllForm(RetryAllForm):
    title = submit = _("Discard all")
    intro = _("The relay will never deliver these records.")
    done = _("Discarded.")
    retry = False
    danger = True


class RetryForm(OperationForm[DeadLetter]):
    title = submit = _("Retry")
    intro, done = RetryAllForm.intro, RetryAllForm.done
    retry = True

    @classmethod
    def permitted(cls, actor: User, target: DeadLetter) -> bool:
        return target.relay.is_run_by(actor)

    def perform(self) -> None:
        letters.settle(actor=self.actor, relay=self.target.relay, retry=self.retry, ids=[self.target.pk])

    def next_url(self) -> str:
        return path_to("letters", self.target.relay_id)


class DiscardForm(RetryForm):
    title = submit = _("Discard")
    intro, done = DiscardAllForm.intro, DiscardAllForm.done
    retry = False
    danger = True
