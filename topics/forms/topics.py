from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.forms.fields import TagsField, attachments_field
from topics.models import Action, Topic, WithRequest
from topics.models.extras import Attachment
from topics.services import topics
from topics.services.effects import users_of
from topics.services.extras import detach, known_tags
from workspaces.base.fields import ListField, description_field, reason_field
from workspaces.base.forms import OperationForm
from workspaces.models import User
from workspaces.rights import Right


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
    description = description_field(help_text=_("In Markdown. Everyone in your organization can read it."))
    tags = TagsField()
    attachments = attachments_field()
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
        self.initial = {
            name: getattr(self.target, name) for name in ("description", "tags", "daily_volume", "peak_rate")
        }
        self.fields["tags"].widget.suggestions = known_tags(self.actor)
        self.initial["owners"] = list(self.target.owners.values_list("username", flat=True))
        if not self.actor.rights.has(Right.OWN, self.target.workspace_id):
            del self.fields["owners"]

    def perform(self) -> WithRequest:
        return topics.edit_topic(actor=self.actor, topic=self.target, **self.cleaned_data)


class DetachForm(OperationForm[Attachment]):
    title = submit = _("Remove")
    intro = _("The file is deleted, from the marketplace too.")
    done = _("Removed.")
    danger = True

    @classmethod
    def permitted(cls, actor: User, target: Attachment) -> bool:
        return actor.rights.has(Right.DEVELOP, target.topic.workspace_id)

    def perform(self) -> None:
        detach(actor=self.actor, attachment=self.target)


class ExpandForm(ForDevelopers):
    title = submit = _("Add partitions")
    action = Action.EXPAND
    partitions = forms.IntegerField(label=_("Partitions in all"))

    @classmethod
    def applies(cls, target: Topic) -> bool:
        return target.is_usable and not target.ordered

    def prepare(self) -> None:
        super().prepare()
        self.initial.setdefault("partitions", self.target.partitions)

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
        return lines + [
            _("If it goes to another organization: %s") % each for each in topics.deletion_impact(self.target)
        ]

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
        return [str(loss), *users_of(self.target), *topics.deletion_impact(self.target)]

    def perform(self) -> WithRequest:
        done = topics.delete_topic(actor=self.actor, topic=self.target, **self.cleaned_data)
        return self.announce(done, _("The topic is being deleted."))
