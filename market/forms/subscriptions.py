"""Subscribing, renewing, and ending subscriptions."""

from typing import Any

from django import forms
from django.contrib import messages
from django.utils.translation import gettext_lazy as _

from approvals.forms import IdsField
from approvals.models import Request
from market.models import Asset, AssetSource, Subscription
from market.services import review, subscriptions
from market.services.renewals import renew
from topics.forms.access import TermsForm
from topics.forms.fields import expiry_field, offer
from topics.models import Permission
from topics.services.diagnosis import revocation_impact
from workspaces.base.fields import SlugChoiceField, WholeField, comment_field, reason_field
from workspaces.base.forms import OperationForm
from workspaces.errors import why
from workspaces.links import path_to
from workspaces.models import User, Workspace
from workspaces.rights import Right


class SubscribeForm(TermsForm):
    title = submit = _("Subscribe")
    done = _("Your subscription is on its way. This page follows it by itself.")
    workspace = SlugChoiceField(label=_("Workspace"), help_text=_("The application that will use the topic."))
    field_order = ["workspace", "permission", "reason", "expires_at"]
    folded = ("ips", "groups")
    reason = comment_field(label=_("Reason"), required=True, help_text=_("What will you use it for?"))

    @classmethod
    def permitted(cls, actor: User, target: Asset) -> bool:
        return bool(actor.rights.ids(Right.DEVELOP) - {target.topic.workspace_id})

    @classmethod
    def applies(cls, target: Asset) -> bool:
        return target.takes_subscriptions

    def prepare(self) -> None:
        _mention_term(self.fields["expires_at"], self.target.source)
        own = Workspace.objects.for_user(self.actor).where(self.actor, Right.DEVELOP)
        self.limit("workspace", own.exclude(pk=self.target.topic.workspace_id))
        ordered = [Permission.CONSUME, Permission.PRODUCE, Permission.BOTH]
        offer(self.fields["permission"], [each for each in ordered if self.target.offers.covers(each)])

    def perform(self) -> None:
        subscriptions.subscribe(actor=self.actor, asset=self.target, **self.cleaned_data)
        self.subscribed = True

    def next_url(self) -> str | None:
        return path_to("subscriptions") if getattr(self, "subscribed", False) else None


def _mention_term(field: forms.Field, source: AssetSource) -> None:
    if source.max_term_days:
        field.help_text = (
            _("Such as 2027-06-30. Empty: in %d days, the longest that this source allows.") % source.max_term_days
        )


class RenewForm(OperationForm[Subscription]):
    title = submit = _("Renew")
    intro = _("Once it is approved, only the date changes. Clients notice nothing.")
    expires_at = expiry_field(label=_("Renew until"))
    reason = reason_field()

    @classmethod
    def permitted(cls, actor: User, target: Subscription) -> bool:
        return actor.rights.has(Right.DEVELOP, target.workspace_id)

    @classmethod
    def applies(cls, target: Subscription) -> bool:
        return target.state == Subscription.State.ACTIVE and target.expires_at is not None

    def prepare(self) -> None:
        _mention_term(self.fields["expires_at"], self.target.asset.source)

    def perform(self) -> Request | None:
        waiting = renew(actor=self.actor, subscription=self.target, **self.cleaned_data)
        self.done = _("Your request is in review.") if waiting else _("Renewed.")
        return waiting


class ReviewFilter(forms.Form):
    search = forms.CharField(label=_("Topic or workspace"), required=False, max_length=200)
    unused_days = WholeField(label=_("Not read for this many days"), required=False, min_value=0, max_value=3650)


class RevokeManyForm(OperationForm[None]):
    title = submit = _("Revoke selected")
    danger = True
    ids = IdsField(error_messages={"required": _("Select at least one grant.")})
    comment = comment_field(help_text=_("Those who lose access read this."))

    @classmethod
    def permitted(cls, actor: User, target: None) -> bool:
        return bool(actor.rights.ids(Right.OWN) or actor.rights.ids(Right.MANAGE_SOURCE))

    def _typed(self) -> list[Any]:
        return [self["ids"].data]  # the comment is written after the preview

    def foresee(self) -> list[str]:
        return review.review_impact(self.actor, self.cleaned_data["ids"])

    def next_url(self) -> str:
        return path_to("access-review")

    def perform(self) -> None:
        results = review.revoke_many(actor=self.actor, **self.cleaned_data).values()
        refusals = [why(each) for each in results if isinstance(each, Exception)]
        counts = _("Revoked %(done)d of %(all)d.") % {"done": len(results) - len(refusals), "all": len(results)}
        self.done = " ".join([counts, *dict.fromkeys(refusals)])
        self.level = messages.WARNING if refusals else messages.SUCCESS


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
