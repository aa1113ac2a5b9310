from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from market.models import Asset, AssetSource, Subscription
from market.services import assets, sources, subscriptions
from topics.forms.access import TermsForm
from topics.forms.topics import ForDevelopers, permission_field, reason_field
from topics.models import Permission
from topics.services.diagnosis import revocation_impact
from workspaces.base import members
from workspaces.base.fields import SlugChoiceField, comment_field, description_field
from workspaces.base.forms import OperationForm
from workspaces.forms import ForPlatformAdmins, NamedCreateForm, NamedEditForm
from workspaces.models import User, Workspace
from workspaces.rights import Right


class SourceCreateForm(ForPlatformAdmins, NamedCreateForm):
    title = _("New asset source")

    def perform(self) -> AssetSource:
        return sources.create_source(actor=self.actor, **self.cleaned_data)


class SourceEditForm(ForPlatformAdmins, NamedEditForm):
    def perform(self) -> AssetSource:
        return sources.edit_source(actor=self.actor, source=self.target, **self.cleaned_data)


class AddManagerForm(ForPlatformAdmins, members.SetMemberForm):
    title = _("Add a manager")
    intro = _("Managers list the source's assets, and decide and revoke subscriptions to them.")
    services = sources


class RemoveManagerForm(ForPlatformAdmins, members.RemoveMemberForm):
    title = _("Remove a manager")
    services = sources


def _offer(field: Any, permissions: list[Permission]) -> None:
    field.choices = [(permission.value, permission.label) for permission in permissions]
    field.initial = permissions[0].value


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
        _offer(self.fields["permission"], [Permission.CONSUME, *wider])
        if not wider:
            self.fields["permission"].help_text = _("Only an owner can publish for producing.")

    def perform(self) -> None:
        assets.publish(actor=self.actor, topic=self.target, **self.cleaned_data)


class _ForManagers(OperationForm[Asset]):
    @classmethod
    def permitted(cls, actor: User, target: Asset) -> bool:
        return actor.rights.has(Right.MANAGE_SOURCE, target.source_id)


class ListForm(_ForManagers):
    title = _("List")
    submit = _("List in the marketplace")
    intro = _("Everyone who is signed in will see its name and description.")
    done = _("Listed.")
    source = SlugChoiceField(label=_("Source"), empty_label=None)
    review_subscriptions = forms.BooleanField(
        label=_("Subscriptions need review"),
        required=False,
        help_text=_("Off: any workspace can consume at once. Producing always needs review."),
    )

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.state in (Asset.State.AWAITING_LISTING, Asset.State.DELISTED)

    def prepare(self) -> None:
        self.limit("source", AssetSource.objects.managed_by(self.actor))
        self.start_from_target()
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
    description = description_field(rows=8)

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.state != Asset.State.UNAVAILABLE

    def prepare(self) -> None:
        self.start_from_target()

    def perform(self) -> Asset:
        return assets.describe_asset(actor=self.actor, asset=self.target, **self.cleaned_data)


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
        return assets.withdrawal_impact(self.target) or [str(_("Nobody subscribes to it."))]

    def perform(self) -> object:
        return assets.withdraw_asset(actor=self.actor, asset=self.target, **self.cleaned_data).topic


class SubscribeForm(TermsForm):
    title = submit = _("Subscribe")
    done = _("Your subscription is on its way. This page follows it by itself.")
    workspace = SlugChoiceField(label=_("Workspace"), help_text=_("The application that will use the topic."))
    field_order = ["workspace", "permission", "reason"]
    folded = ("ips", "groups")
    reason = comment_field(label=_("Reason"), required=True, help_text=_("What will you use it for?"))

    @classmethod
    def permitted(cls, actor: User, target: Asset) -> bool:
        return bool(actor.rights.ids(Right.DEVELOP) - {target.topic.workspace_id})

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.state == Asset.State.LISTED

    def prepare(self) -> None:
        own = Workspace.objects.for_user(self.actor).where(self.actor, Right.DEVELOP)
        self.limit("workspace", own.exclude(pk=self.target.topic.workspace_id))
        ordered = [Permission.CONSUME, Permission.PRODUCE, Permission.BOTH]
        _offer(self.fields["permission"], [each for each in ordered if self.target.offers.covers(each)])

    def perform(self) -> None:
        subscriptions.subscribe(actor=self.actor, asset=self.target, **self.cleaned_data)
        self.subscribed = True

    def next_url(self) -> str | None:
        return reverse("subscriptions") if getattr(self, "subscribed", False) else None


class _EndSubscription(OperationForm[Subscription]):
    danger = True
    comment = comment_field()

    @classmethod
    def applies(cls, target: Subscription) -> bool:
        return target.state == Subscription.State.ACTIVE

    def consequences(self) -> list[str]:
        return revocation_impact(self.target.grant) if self.target.grant else []


class RevokeForm(_EndSubscription):
    title = submit = _("Revoke")
    done = _("Revoked.")

    @classmethod
    def permitted(cls, actor: User, target: Subscription) -> bool:
        return actor.rights.has(Right.MANAGE_SOURCE, target.asset.source_id)

    def perform(self) -> Subscription:
        return subscriptions.revoke(actor=self.actor, subscription=self.target, **self.cleaned_data)


class UnsubscribeForm(_EndSubscription):
    title = submit = _("Unsubscribe")
    done = _("The subscription has ended.")

    @classmethod
    def permitted(cls, actor: User, target: Subscription) -> bool:
        return actor.rights.has(Right.DEVELOP, target.workspace_id)

    def perform(self) -> Subscription:
        return subscriptions.unsubscribe(actor=self.actor, subscription=self.target, **self.cleaned_data)
