"""The marketplace's two kinds of request."""

from typing import Any

from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from approvals.kinds import Fact, Kind, register
from market.models import Asset, Subscription
from market.services import assets, subscriptions
from topics.kinds import LOST_ROLE, NOT_USABLE, terms_facts
from topics.models import Terms
from workspaces.models import OrganizationMember, User
from workspaces.rights import Right
from workspaces.writes import advance


@register
class Publish(Kind[Asset]):
    code = assets.PUBLISH
    label = _("Publish a topic")

    def find_deciders(self) -> QuerySet[Any]:
        admins = User.objects.filter(organizationmember_roles__role=OrganizationMember.Role.ADMIN)
        return admins.annotate(request_id=F("organizationmember_roles__scope__workspaces__requests"))

    def subjects(self) -> QuerySet[Asset]:
        return Asset.objects.select_related("topic__workspace", "topic__cluster", "source")

    def facts(self, subject: Asset) -> list[Fact]:
        return [
            (_("Workspace"), subject.topic.workspace),
            (_("Cluster"), subject.topic.cluster),
            (_("Source"), subject.source.name),
            (_("Offered for"), subject.get_permission_display()),
            *([(_("Description"), subject.description)] if subject.description else []),
        ]

    def objection(self, subject: Asset, requester: User) -> StrOrPromise | None:
        if not subject.topic.is_usable:
            return NOT_USABLE
        if not requester.rights.has(assets.right_to_publish(subject.permission), subject.topic.workspace_id):
            return LOST_ROLE
        return None

    def approve(self, actor: User, subject: Asset, **options: Any) -> None:
        assets.approve_asset(actor, subject)

    def reject(self, actor: User, subject: Asset) -> None:
        advance(actor, "asset.rejected", subject.close)

    def cancel(self, actor: User | None, subject: Asset) -> None:
        advance(actor, "asset.cancelled", subject.close)


@register
class Subscribe(Kind[Subscription]):
    code = subscriptions.SUBSCRIBE
    label = _("Subscribe")

    def find_deciders(self) -> QuerySet[Any]:
        return User.objects.annotate(request_id=F("sourcemanager_roles__scope__assets__subscriptions__request"))

    def subjects(self) -> QuerySet[Subscription]:
        return Subscription.objects.select_related(
            "asset__topic__workspace", "asset__topic__cluster", "workspace__organization"
        )

    def facts(self, subject: Subscription) -> list[Fact]:
        return [
            (_("Workspace"), f"{subject.workspace} ({subject.workspace.organization.name})"),
            *terms_facts(Terms.of(subject)),
        ]

    def objection(self, subject: Subscription, requester: User) -> StrOrPromise | None:
        if subject.asset.state != Asset.State.LISTED:
            return _("The asset is no longer listed.")
        if not subject.asset.topic.is_usable:
            return NOT_USABLE
        return None if requester.rights.has(Right.DEVELOP, subject.workspace_id) else LOST_ROLE

    def approve(self, actor: User, subject: Subscription, **options: Any) -> None:
        subscriptions.activate(actor, subject)

    def reject(self, actor: User, subject: Subscription) -> None:
        advance(actor, "subscription.rejected", subject.reject)

    def cancel(self, actor: User | None, subject: Subscription) -> None:
        advance(actor, "subscription.cancelled", subject.cancel)
