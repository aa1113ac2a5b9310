from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from approvals.models import Request
from topics import config_keys
from topics.forms.fields import ConfigLinesField
from topics.forms.topics import ForDevelopers
from topics.models import Action, Topic
from topics.services import config
from topics.services.effects import loss_by
from topics.services.topics import deletion_impact
from workspaces.base.fields import ListField
from workspaces.base.forms import OperationForm
from workspaces.errors import blaming
from workspaces.links import path_to
from workspaces.models import User


class _ConfigForm(ForDevelopers):
    """Only the keys that are named are written, so saving can never turn an inherited value into an override."""

    action = Action.CONFIGURE
    waiting: Request | None = None

    def changes(self) -> dict[str, str | None]:
        raise NotImplementedError

    def next_url(self) -> str:
        return self.waiting.get_absolute_url() if self.waiting else path_to("topic-config", self.target.pk)

    def foresee(self) -> list[str]:
        with blaming("value"):
            return config.config_impact(actor=self.actor, topic=self.target, changes=self.changes())

    def perform(self) -> None:
        reason = self.cleaned_data.get("reason", "")
        with blaming("value"):
            done = config.change_config(actor=self.actor, topic=self.target, changes=self.changes(), reason=reason)
        self.waiting = self.announce(done, _("Saved.")).request


class SetConfigForm(_ConfigForm):
    title = _("Set a value")
    key = forms.CharField(label=_("Key"), max_length=200)
    value = forms.CharField(label=_("Value"), max_length=1000)

    def prepare(self) -> None:
        super().prepare()
        name = self.data.get("key") or self.initial.get("key", "")
        self.initial["value"] = self.target.config.get(name, "")
        if key := config_keys.KEYS.get(name):
            self.fields["key"].widget.attrs["readonly"] = True
            self.fields["value"].help_text = f"{key.help} {' | '.join(key.choices)}"

    def changes(self) -> dict[str, str | None]:
        return {self.cleaned_data["key"]: self.cleaned_data["value"]}


class UnsetConfigForm(_ConfigForm):
    title = submit = _("Remove override")
    intro = _("The cluster's value applies from then on.")
    key = forms.CharField(label=_("Key"), max_length=200)

    def changes(self) -> dict[str, str | None]:
        return {self.cleaned_data["key"]: None}


class ConfigureForm(_ConfigForm):
    title = _("Change several keys")
    config = ConfigLinesField(label=_("Values"))
    remove = ListField(label=_("Overrides to remove"), required=False, max_length=5000)

    def changes(self) -> dict[str, str | None]:
        return dict.fromkeys(self.cleaned_data["remove"]) | self.cleaned_data["config"]


class _DriftForm(OperationForm[Topic]):
    @classmethod
    def permitted(cls, actor: User, target: Topic) -> bool:
        return config.may_settle(actor, target)

    @classmethod
    def applies(cls, target: Topic) -> bool:
        return target.missing or bool(target.drift)

    def changes(self, wording: Any) -> list[str]:
        unset = _("(no override)")
        return [
            wording % {"key": key, "found": unset if found is None else found, "ours": self.target.config[key]}
            for key, found in self.target.drift.items()
        ]


class AcceptDriftForm(_DriftForm):
    title = submit = _("Accept the change")

    def consequences(self) -> list[str]:
        if self.target.missing:
            return [str(_("The portal records the topic as deleted.")), *deletion_impact(self.target)]
        return self.changes(_("%(key)s stays %(found)s."))

    def perform(self) -> Topic:
        return config.accept_drift(actor=self.actor, topic=self.target)


class RevertDriftForm(_DriftForm):
    title = submit = _("Revert the change")

    def consequences(self) -> list[str]:
        topic = self.target
        if topic.missing:
            return [str(_("The topic is created again, empty, with the same settings and the same access."))]
        lines = self.changes(_("%(key)s goes from %(found)s back to %(ours)s."))
        return lines + loss_by(topic, {key: topic.config[key] for key in topic.drift})

    def perform(self) -> Topic:
        return config.revert_drift(actor=self.actor, topic=self.target)


DRIFT_OPERATIONS: dict[str, type[OperationForm[Topic]]] = {
    "accept-drift": AcceptDriftForm,
    "revert-drift": RevertDriftForm,
}
