from django import forms
from django.utils.translation import gettext_lazy as _

from topics.progress import alerts, services
from topics.progress.models import Alert, Progress
from workspaces.base.fields import ListField, MomentField, WholeField
from workspaces.base.forms import ForWorkspaceDevelopers, OperationForm
from workspaces.models import User
from workspaces.rights import Right


class ResetForm(OperationForm[Progress]):
    title = _("Reset offsets")
    submit = _("Preview")
    intro = _("Stop the group's consumers first. You see each partition's new offset before anything changes.")
    done = _("The offsets are reset.")
    to = forms.ChoiceField(label=_("To"), choices=services.TARGETS, initial="earliest", widget=forms.RadioSelect)
    time = MomentField(label=_("Time"), required=False, help_text=_("Such as 2027-01-31 14:30."))
    offset = WholeField(label=_("Offset"), required=False, min_value=0)
    shift = WholeField(
        label=_("Shift"), required=False, help_text=_("-100 reads the last 100 of each partition again.")
    )
    partitions = ListField(label=_("Partitions"), required=False, max_length=5000, help_text=_("Empty: all of them."))

    @classmethod
    def permitted(cls, actor: User, target: Progress) -> bool:
        return services.may_reset(actor, target)

    def clean_partitions(self) -> list[int]:
        return [WholeField().clean(each) for each in self.cleaned_data["partitions"]]

    def foresee(self) -> list[str]:
        chosen = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in ("to", "partitions", self.cleaned_data["to"])
        }
        self.moves = services.plan_reset(actor=self.actor, row=self.target, **chosen)
        return [self._line(move) for move in self.moves]

    @staticmethod
    def _line(move: services.Move) -> str:
        line = _("Partition %(partition)d: from %(old)s to %(new)d.") % (
            move._asdict() | {"old": "-" if move.old is None else move.old}
        )
        if move.old is None or move.old == move.new:
            return line
        effect = _("%d records are skipped.") if move.new > move.old else _("%d records are read again.")
        return f"{line} ({effect % abs(move.new - move.old)})"

    def perform(self) -> None:
        services.reset(actor=self.actor, row=self.target, moves=self.moves)


class AlertForm(ForWorkspaceDevelopers):
    title = _("New alert")
    intro = _("The workspace's developers and owners are told once when it starts, and once when it ends.")
    group = forms.CharField(
        label=_("Consumer group"), required=False, max_length=300, help_text=_("Empty: each of the workspace's groups.")
    )
    when = forms.ChoiceField(
        label=_("When"), choices=Alert.When.choices, initial=Alert.When.STUCK, widget=forms.RadioSelect
    )
    threshold = WholeField(label=_("Above"), required=False, min_value=0, max_value=2**62)

    def perform(self) -> Alert:
        return alerts.add_alert(actor=self.actor, workspace=self.target, **self.cleaned_data)


class RemoveAlertForm(OperationForm[Alert]):
    title = submit = _("Remove")
    done = _("Removed.")
    danger = True

    @classmethod
    def permitted(cls, actor: User, target: Alert) -> bool:
        return actor.rights.has(Right.DEVELOP, target.workspace_id)

    def perform(self) -> None:
        alerts.remove_alert(actor=self.actor, alert=self.target)
