from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.models import Action, Permission, Topic, WithRequest
from topics.services import topics
from workspaces.base.fields import ListField, comment_field, description_field
from workspaces.base.forms import OperationForm
from workspaces.models import User
from workspaces.rights import Right


def permission_field(**kwargs: Any) -> forms.ChoiceField:
    defaults: dict[str, Any] = {"label": _("Permission"), "choices": Permission.choices, "initial": Permission.BOTH}
    return forms.ChoiceField(widget=forms.RadioSelect, **defaults | kwargs)


def ips_field(**kwargs: Any) -> ListField:
    about = _(
        "Addresses (10.1.2.3), ranges (10.1.2.0/24) or wildcards (10.1.2.*). They match the address that "
        "the broker sees, which behind a gateway or NAT is not the client's own. Empty: from anywhere."
    )
    return ListField(required=False, max_length=20_000, help_text=about, widget=forms.Textarea({"rows": 2}), **kwargs)


def reason_field() -> forms.CharField:
    return comment_field(label=_("Note for the approver"))


class TopicForm(OperationForm[Any]):
    action: Action | None = None  # that the cluster's policy may hold for approval

    def prepare(self) -> None:
        if self.action and self.action in self.target.cluster.needs_approval:
            self.intro, self.submit = _("On this cluster a platform admin has to approve this."), _("Ask for approval")
            self.fields["reason"] = reason_field()

    def announce(self, done: WithRequest, message: Any) -> WithRequest:
        self.done = _("Your request is in review.") if done.request else message
        return done


class ForDevelopers(TopicForm):
    right = Right.DEVELOP

    @classmethod
    def permitted(cls, actor: User, target: Topic) -> bool:
        return actor.rights.has(cls.right, target.workspace_id)

    @classmethod
    def applies(cls, target: Topic) -> bool:
        return target.is_usable


class ForOwners(ForDevelopers):
    right = Right.OWN


class DetailsForm(TopicForm):
    description = description_field(help_text=_("Everyone in your organization can read it."))
    daily_volume = forms.CharField(
        label=_("Daily volume"), max_length=100, required=False, help_text=_("An estimate, such as 20 GB.")
    )
    peak_rate = forms.CharField(
        label=_("Peak rate"), max_length=100, required=False, help_text=_("Such as 500 records a second.")
    )
    owners = ListField(
        label=_("Owners"),
        required=False,
        max_length=2000,
        help_text=_("User names of the developers who decide its access requests, besides the workspace's owners."),
    )


class EditForm(ForDevelopers, DetailsForm):
    title = _("Edit")

    def prepare(self) -> None:
        self.start_from_target()
        self.initial["owners"] = list(self.target.owners.values_list("username", flat=True))
        if not self.actor.rights.has(Right.OWN, self.target.workspace_id):
            del self.fields["owners"]

    def perform(self) -> WithRequest:
        return topics.edit_topic(actor=self.actor, topic=self.target, **self.cleaned_data)


class ExpandForm(ForDevelopers):
    title = submit = _("Add partitions")
    action = Action.EXPAND
    partitions = forms.IntegerField(label=_("Partitions in all"))

    @classmethod
    def applies(cls, target: Topic) -> bool:
        return target.is_usable and not target.ordered

    def prepare(self) -> None:
        super().prepare()
        self.start_from_target()

    def consequences(self) -> list[str]:
        warning = _(
            "Keys will move: a key's new records may land in another partition than its old ones, out of order."
        )
        return [str(warning), str(_("Partitions can never be taken away again."))]

    def perform(self) -> WithRequest:
        done = topics.expand_topic(actor=self.actor, topic=self.target, **self.cleaned_data)
        return self.announce(done, _("The partitions are being added."))


class HandoverForm(ForOwners):
    title = submit = _("Hand over")
    intro = _("An owner of the other workspace has to agree. The topic keeps its name, records and settings.")
    workspace = forms.CharField(label=_("The other workspace's ID"), max_length=100)
    reason = reason_field()

    def consequences(self) -> list[str]:
        lines = [_("The right of %s on it ends.") % self.target.workspace]
        if beyond := topics.deletion_impact(self.target):
            lines.append(_("If it goes to another organization: %s") % " ".join(beyond))
        return lines

    def perform(self) -> object:
        done = topics.offer_topic(actor=self.actor, topic=self.target, **self.cleaned_data)
        return self.announce(done, _("Handed over."))


class DeleteForm(ForOwners):
    title = submit = _("Delete topic")
    action = Action.DELETE
    danger = True
    confirm = forms.CharField(label=_("Type the topic's name to confirm"), max_length=300)

    @classmethod
    def applies(cls, target: Topic) -> bool:
        return target.state in (Topic.State.CREATING, Topic.State.ACTIVE, Topic.State.FAILED)

    def prepare(self) -> None:
        super().prepare()
        self.initial = {}  # a link must not be able to fill the confirmation in

    def consequences(self) -> list[str]:
        loss = _("All of its records are lost for good.") if self.target.kafka_id else _("It holds no records.")
        return [str(loss), *topics.deletion_impact(self.target)]

    def perform(self) -> WithRequest:
        done = topics.delete_topic(actor=self.actor, topic=self.target, **self.cleaned_data)
        return self.announce(done, _("The topic is being deleted."))
