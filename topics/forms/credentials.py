from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.models import Credential
from topics.services import rotation
from workspaces.base.fields import MomentField
from workspaces.base.forms import OperationForm
from workspaces.models import User


class _ForOperators(OperationForm[Credential]):
    @classmethod
    def permitted(cls, actor: User, target: Credential) -> bool:
        return rotation.may_operate(actor, target.workspace_id)


class RetryForm(_ForOperators):
    title = submit = _("Try again")
    intro = _("Do this once the reason for the refusal has been dealt with on the cluster.")
    done = _("Trying again.")

    @classmethod
    def applies(cls, target: Credential) -> bool:
        return target.state == Credential.State.REFUSED

    def consequences(self) -> list[str]:
        return [self.target.sync_error]

    def perform(self) -> Credential:
        return rotation.retry_credential(actor=self.actor, credential=self.target)


class _Retiring(_ForOperators):
    retire_at = MomentField(label=_("Retire on"), required=False)

    def consequences(self) -> list[str]:
        lines = [
            _("Once it is retired, its open connections are refused too. A group that uses it may stall for a minute.")
        ]
        if not self.target.has_secret:
            lines.append(_("ACLs of its own that the portal doesn't manage stay, and so does what they allow."))
        return list(map(str, lines))


class RotateForm(_Retiring):
    title = submit = _("Rotate")
    intro = _("The workspace gets a second Kafka user with the same rights. Move your clients to it, with no outage.")
    done = _("The new credential is being created.")
    field_order = ["retire_at"]
    retire_now = forms.BooleanField(
        label=_("Retire the old one at once"), required=False, help_text=_("For a password that has leaked.")
    )

    @classmethod
    def applies(cls, target: Credential) -> bool:
        return target.is_ready and target.origin != Credential.Origin.EXTERNAL

    def prepare(self) -> None:
        self.fields["retire_at"].help_text = _(
            "Such as 2027-01-31 18:00. Left empty, the old one stays until you retire it."
        )

    def perform(self) -> Credential:
        return rotation.rotate(actor=self.actor, credential=self.target, **self.cleaned_data)


class RetireForm(_Retiring):
    title = submit = _("Retire")
    danger = True

    @classmethod
    def applies(cls, target: Credential) -> bool:
        return target.state not in (Credential.State.RETIRING, Credential.State.RETIRED)

    def prepare(self) -> None:
        self.fields["retire_at"].help_text = _("Such as 2027-01-31 18:00. Left empty, it is retired at once.")

    def perform(self) -> Credential:
        return rotation.retire(actor=self.actor, credential=self.target, **self.cleaned_data)


OPERATIONS: dict[str, type[OperationForm[Any]]] = {"retry": RetryForm, "rotate": RotateForm, "retire": RetireForm}
