"""The marketplace's kinds of request."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from approvals.kinds import Again, Fact, Kind, register
from market.models import Asset, Renewal, Subscription
from market.services import assets, renewals, subscriptions
from topics.kinds import LOST_ROLE, NOT_USABLE, terms_facts
from topics.models import Terms
from topics.services import effects
from workspaces.models import OrganizationMember, User
from workspaces.rights import Right
from workspaces.text import stamp
from workspaces.writes import advance


@register
class Publish(Kind[Asset]):
    code = assets.PUBLISH
    label = _("Publish a topic")
    decider_right = Right.MANAGE_ORGANIZATION

    def find_deciders(self) -> QuerySet[Any]:
        admins = User.objects.filter(
            organizationmember_roles__role=OrganizationMember.Role.ADMIN,
            organizationmember_roles__scope__workspaces__requests__kind=self.code,
        )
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

    def effect(self, subject: Asset) -> StrOrPromise:
        return _("Nothing changes on Kafka. Once listed, everyone sees its description, fields and attachments.")

    def hits(self, subject: Asset) -> list[str]:
        return [_("Attachment: %s") % each for each in assets.attachments_of(subject)]

    def again(self, subject: Asset) -> Again:
        values = {"source": subject.source.slug, "permission": subject.permission}
        return Again("topic-publish", subject.topic, values | {"require_review": subject.require_review})

    def reject(self, actor: User, subject: Asset) -> None:
        advance(actor, "asset.rejected", subject.close)

    def cancel(self, actor: User | None, subject: Asset) -> None:
        advance(actor, "asset.cancelled", subject.close)


@register
class Subscribe(Kind[Subscription]):
    code = subscriptions.SUBSCRIBE
    label = _("Subscribe")
    decider_right = Right.MANAGE_SOURCE

    def find_deciders(self) -> QuerySet[Any]:
        path = "sourcemanager_roles__scope__assets__subscriptions__request"
        # The filter makes the joins inner ones, which the database may then follow from either end.
        return User.objects.filter(**{f"{path}__isnull": False}).annotate(request_id=F(path))

    def only_pending(self, deciders: QuerySet[Any]) -> QuerySet[Any]:
        standing = F("sourcemanager_roles__scope__assets__subscriptions__state")
        return deciders.alias(standing=standing).filter(standing=Subscription.State.PENDING)

    def subjects(self) -> QuerySet[Subscription]:
        return Subscription.objects.select_related(
            "asset__topic__workspace", "asset__topic__cluster", "asset__source", "workspace__organization"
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

    def read_ahead(self, subjects: Sequence[Subscription]) -> list[dict[str, Any]]:
        return [{"setting": each} for each in subscriptions.settings_of(subjects)]

    def approve(self, actor: User, subject: Subscription, **options: Any) -> None:
        subscriptions.activate(actor, subject, **options)

    def effect(self, subject: Subscription) -> StrOrPromise:
        return effects.opening(subject.workspace, subject.asset.topic, subject.permission)

    def hits(self, subject: Subscription) -> list[str]:
        return effects.acl_changes(subject.asset.topic, subject.workspace, gained=Terms.of(subject))

    def again(self, subject: Subscription) -> Again:
        return Again(
            "asset-subscribe", subject.asset, Terms.of(subject)._asdict() | {"workspace": subject.workspace.slug}
        )

    def reject(self, actor: User, subject: Subscription) -> None:
        advance(actor, "subscription.rejected", subject.reject)

    def cancel(self, actor: User | None, subject: Subscription) -> None:
        advance(actor, "subscription.cancelled", subject.cancel)


@register
class Renew(Kind[Renewal]):
    code = renewals.RENEW
    label = _("Renew a subscription")
    decider_right = Right.MANAGE_SOURCE

    def find_deciders(self) -> QuerySet[Any]:
        path, renewed = "sourcemanager_roles__scope__assets__subscriptions", Renewal.objects.values("subscription")
        managers = User.objects.filter(**{f"{path}__in": renewed, f"{path}__renewals__isnull": False})
        return managers.annotate(request_id=F(f"{path}__renewals__request"))

    def subjects(self) -> QuerySet[Renewal]:
        related = ("workspace", "grant", "asset__source", "asset__topic__workspace")
        return Renewal.objects.select_related(*(f"subscription__{path}" for path in related))

    def result(self, subject: Renewal) -> Subscription:
        return subject.subscription

    def facts(self, subject: Renewal) -> list[Fact]:
        grant = subject.subscription.grant
        return [
            *terms_facts(Terms.of(subject.subscription)),
            (_("Renew until"), stamp(subject.expires_at) if subject.expires_at else _("For ever")),
            (_("Last read"), stamp(grant.last_read_at if grant else None)),
        ]

    def effect(self, subject: Renewal) -> StrOrPromise:
        return _("The ACLs that it has now stay until the new date.")

    def again(self, subject: Renewal) -> Again:
        return Again("subscription-renew", subject.subscription, {"expires_at": subject.expires_at})

    def objection(self, subject: Renewal, requester: User) -> StrOrPromise | None:
        return None if requester.rights.has(Right.DEVELOP, subject.subscription.workspace_id) else LOST_ROLE

    def approve(self, actor: User, subject: Renewal, **options: Any) -> None:
        renewals.extend(actor, subject.subscription, subject.expires_at)

    def reject(self, actor: User, subject: Renewal) -> None:
        """The subscription runs out at its old date."""

    def cancel(self, actor: User | None, subject: Renewal) -> None:
        """The subscription runs out at its old date."""
