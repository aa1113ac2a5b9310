"""An asset's way from publishing to withdrawal."""

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from market.models import Asset, AssetSource
from market.services import assets
from market.services.deprecation import deprecate, reprieve
from topics.forms.fields import TagsField, attachments_field, offer, permission_field
from topics.forms.topics import ForDevelopers
from topics.models import Permission
from topics.services.extras import known_tags
from workspaces.base.fields import MomentField, SlugChoiceField, comment_field, description_field, reason_field
from workspaces.base.forms import OperationForm
from workspaces.models import User
from workspaces.rights import Right
from workspaces.text import tidy
from workspaces.writes import exclusive


class PublishForm(ForDevelopers):
    title = _("Publish")
    submit = _("Ask to publish")
    intro = _("An admin of your organization decides. Then a manager of the source lists it for everyone to find.")
    done = _("Your request is in review.")
    source = SlugChoiceField(label=_("Source"))
    permission = permission_field(label=_("Subscribers may"))
    require_review = forms.BooleanField(
        label=_("Every subscription must be reviewed"),
        required=False,
        help_text=_("Otherwise the source's manager may let consumers in without review."),
    )
    reason = reason_field()

    def prepare(self) -> None:
        self.limit("source", AssetSource.objects.for_user(self.actor))
        wider = (
            [Permission.PRODUCE, Permission.BOTH] if self.actor.rights.has(Right.OWN, self.target.workspace_id) else []
        )
        offer(self.fields["permission"], [Permission.CONSUME, *wider])
        if not wider:
            self.fields["permission"].help_text = _("Only an owner can publish for producing.")

    def perform(self) -> None:
        assets.publish(actor=self.actor, topic=self.target, **self.cleaned_data)


class _ForManagers(OperationForm[Asset]):
    def start_from_asset(self) -> None:
        self.start_from_target()
        self.fields["tags"].widget.suggestions = known_tags(self.actor)

    @classmethod
    def permitted(cls, actor: User, target: Asset) -> bool:
        return actor.rights.has(Right.MANAGE_SOURCE, target.source_id)


class ListForm(_ForManagers):
    title = _("List")
    submit = _("List in the marketplace")
    intro = _("Everyone who is signed in will see its name, description, fields and attachments.")
    done = _("Listed.")
    source = SlugChoiceField(label=_("Source"), empty_label=None)
    review_subscriptions = forms.BooleanField(
        label=_("Subscriptions need review"),
        required=False,
        help_text=_("Off: any workspace can consume at once. Producing always needs review."),
    )
    tags = TagsField()
    attachments = attachments_field()

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.state in (Asset.State.AWAITING_LISTING, Asset.State.DELISTED)

    def prepare(self) -> None:
        self.limit("source", AssetSource.objects.managed_by(self.actor))
        self.start_from_asset()
        if not self.target.may_skip_review:
            self.fields["review_subscriptions"].disabled = True
            if self.target.require_review:
                self.fields["review_subscriptions"].help_text = _("The publisher asked for review.")

    def perform(self) -> Asset:
        return assets.list_asset(actor=self.actor, asset=self.target, **self.cleaned_data)


class DelistForm(_ForManagers):
    title = submit = _("Delist")
    intro = _("Nobody new can subscribe, and pending subscriptions are cancelled. Running ones go on.")
    done = _("Delisted.")
    comment = comment_field()

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.state == Asset.State.LISTED

    def perform(self) -> Asset:
        return assets.delist_asset(actor=self.actor, asset=self.target, **self.cleaned_data)


class DescribeAssetForm(_ForManagers):
    title = _("Edit description")
    description = description_field(rows=8, help_text=_("In Markdown."))
    tags = TagsField()
    attachments = attachments_field()
    remove = forms.TypedMultipleChoiceField(
        label=_("Remove attachments"), required=False, coerce=int, widget=forms.CheckboxSelectMultiple
    )

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.state != Asset.State.UNAVAILABLE

    def prepare(self) -> None:
        self.start_from_asset()
        if theirs := assets.attachments_of(self.target).filter(by_manager=True).values_list("pk", "name"):
            self.fields["remove"].choices = list(theirs)  # type: ignore[attr-defined]
        else:
            del self.fields["remove"]

    def perform(self) -> Asset:
        with exclusive():
            assets.detach_from_asset(actor=self.actor, asset=self.target, ids=self.cleaned_data.pop("remove", []))
            return assets.describe_asset(actor=self.actor, asset=self.target, **self.cleaned_data)


class _ForTenders(OperationForm[Asset]):
    @classmethod
    def permitted(cls, actor: User, target: Asset) -> bool:
        return target.is_tended_by(actor)


class DeprecateForm(_ForTenders):
    title = submit = _("Deprecate")
    intro = _("Subscribers are told, and new subscriptions stop. At the end date the asset is withdrawn:")
    ends_at = MomentField(label=_("End date"), end_of_day=True, help_text=_("Such as 2027-06-30."))
    successor = forms.CharField(
        label=_("Successor"), required=False, max_length=300, help_text=_("The topic name of a listed asset.")
    )
    comment = comment_field(help_text=_("Subscribers read this."))

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.state in (Asset.State.LISTED, Asset.State.DELISTED)

    def prepare(self) -> None:
        self.start_from_target()
        self.initial["comment"] = self.target.end_notice

    def consequences(self) -> list[str]:
        return assets.full_withdrawal_impact(self.target) or [str(_("Nobody subscribes to it."))]

    def clean_successor(self) -> Asset | None:
        name = tidy(self.cleaned_data["successor"])
        found = Asset.objects.for_user(self.actor).filter(state=Asset.State.LISTED, topic__name=name)
        others = found.exclude(pk=self.target.pk)
        chosen = others.filter(topic__cluster=self.target.topic.cluster_id) or others
        if name and len(chosen) != 1:
            raise ValidationError(_("No other listed asset has this name, or several on other clusters have."))
        return chosen.first()

    def perform(self) -> Asset:
        return deprecate(actor=self.actor, asset=self.target, **self.cleaned_data)


class ReprieveForm(_ForTenders):
    title = submit = _("Undo deprecation")

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return bool(target.ends_at) and target.state != Asset.State.UNAVAILABLE

    def perform(self) -> Asset:
        return reprieve(actor=self.actor, asset=self.target)


class WithdrawForm(OperationForm[Asset]):
    title = submit = _("Withdraw")
    intro = _("The topic leaves the marketplace. It can be published again later.")
    done = _("Withdrawn.")
    danger = True
    comment = comment_field(help_text=_("Subscribers read this."))

    @classmethod
    def permitted(cls, actor: User, target: Asset) -> bool:
        return actor.rights.has(Right.OWN, target.topic.workspace_id)

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.state != Asset.State.UNAVAILABLE

    def consequences(self) -> list[str]:
        return assets.full_withdrawal_impact(self.target) or [str(_("Nobody subscribes to it."))]

    def perform(self) -> object:
        return assets.withdraw_asset(actor=self.actor, asset=self.target, **self.cleaned_data).topic
