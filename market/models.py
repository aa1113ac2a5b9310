from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMField, transition

from approvals.models import Request
from topics.models import Grant, Permission, Sync, Topic
from workspaces.links import path_to
from workspaces.models import AuditScope, Member, Named, Scoped, ScopedQuerySet, User, Workspace
from workspaces.models.base import MAX_COMMENT, MAX_DESCRIPTION
from workspaces.models.workspace import overseen
from workspaces.rights import Right


class SourceQuerySet(ScopedQuerySet["AssetSource"]):
    def visible_to(self, user: User) -> Q:
        return Q()

    def administered_by(self, user: User) -> Q:
        return Q(pk__in=user.rights.ids(Right.MANAGE_SOURCE))

    def managed_by(self, user: User) -> Self:
        return self.filter(self.administered_by(user))


class AssetSource(Named):
    """A shelf of the marketplace, with the people who look after it."""

    max_term_days = models.PositiveIntegerField(
        _("longest term (days)"), null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(3650)]
    )

    objects = SourceQuerySet.as_manager()

    class Meta:
        verbose_name = _("asset source")
        verbose_name_plural = _("asset sources")
        ordering = ["slug"]
        permissions = [(Right.MANAGE_SOURCE.value, "Manages it")]

    def audit_scope(self) -> AuditScope:
        return AuditScope(source_id=self.pk)


class SourceManager(Member):
    class Role(models.TextChoices):
        MANAGER = "manager", _("Asset manager")

    RIGHTS = {Role.MANAGER: (Right.MANAGE_SOURCE,)}

    scope = models.ForeignKey(AssetSource, models.CASCADE, related_name="members")
    role = models.CharField(_("role"), max_length=16, choices=Role)


ASSET_RELATED = ("topic__workspace__organization", "topic__cluster", "source", "listing")


class AssetQuerySet(ScopedQuerySet["Asset"]):
    def visible_to(self, user: User) -> Q:
        subscribed = Subscription.objects.filter(workspace__in=user.rights.ids(Right.VIEW)).values("asset")
        published = Q(topic__in=Topic.objects.filter(overseen(user, "workspace")).values("pk"))
        return Q(state=Asset.State.LISTED) | published | Q(pk__in=subscribed) | self.administered_by(user)

    def administered_by(self, user: User) -> Q:
        """A topic that its organization never agreed to publish stays hidden from the source's managers."""
        return Q(source__in=user.rights.ids(Right.MANAGE_SOURCE), approved_at__isnull=False)

    def briefly(self) -> Self:
        """For long lists: of the wide rows around an asset, only their names."""
        own = [field.name for field in Asset._meta.concrete_fields]
        named = ("topic__workspace", "topic__workspace__organization", "topic__cluster", "source")
        names = [f"{path}__{field}" for path in named for field in ("slug", "name")]
        return self.select_related(*ASSET_RELATED).only(*own, *names, "topic__name", "listing__subscribers")

    def current(self) -> Self:
        return self.exclude(state=Asset.State.UNAVAILABLE)


class Asset(Scoped):
    class State(models.TextChoices):
        IN_REVIEW = "in_review", _("In review")
        AWAITING_LISTING = "awaiting_listing", _("Awaiting listing")
        LISTED = "listed", _("Listed")
        DELISTED = "delisted", _("Delisted")
        UNAVAILABLE = "unavailable", _("Unavailable")

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="assets", verbose_name=_("topic"))
    source = models.ForeignKey(AssetSource, models.PROTECT, related_name="assets", verbose_name=_("source"))
    permission = models.CharField(_("offered for"), max_length=8, choices=Permission)
    description = models.CharField(_("description"), max_length=MAX_DESCRIPTION, blank=True)
    state = FSMField(_("state"), choices=State.choices, default=State.IN_REVIEW)
    require_review = models.BooleanField(_("publisher asks for review"), default=False)
    review_subscriptions = models.BooleanField(_("subscriptions need review"), default=True)
    request = models.OneToOneField(Request, models.PROTECT, related_name="asset")
    approved_at = models.DateTimeField(_("approved"), null=True, blank=True)
    listed_at = models.DateTimeField(_("listed"), null=True, blank=True)
    tags = models.JSONField(_("tags"), default=list, blank=True)
    ends_at = models.DateTimeField(_("ends"), null=True, blank=True, db_index=True)  # set: it is deprecated
    successor = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("successor")
    )
    end_notice = models.CharField(max_length=MAX_COMMENT, blank=True)
    reminded = models.BooleanField(default=False)  # of its end

    objects = AssetQuerySet.as_manager()

    class Meta:
        verbose_name = _("asset")
        verbose_name_plural = _("assets")
        indexes = [models.Index(fields=["state", "-listed_at"])]
        constraints = [
            models.UniqueConstraint(fields=["topic"], condition=~Q(state="unavailable"), name="one_asset_per_topic")
        ]

    def __str__(self) -> str:
        return self.topic.name

    def get_absolute_url(self) -> str:
        return path_to("asset", self.pk)

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.topic.workspace, source_id=self.source_id if self.approved_at else None)

    @property
    def offers(self) -> Permission:
        return Permission(self.permission)

    @property
    def may_skip_review(self) -> bool:
        return self.offers.consumes and not self.require_review

    @property
    def takes_subscriptions(self) -> bool:
        return self.state == self.State.LISTED and not self.ends_at

    def is_tended_by(self, user: User) -> bool:
        """Whether the user may deprecate it."""
        manages = self.approved_at is not None and user.rights.has(Right.MANAGE_SOURCE, self.source_id)
        return manages or user.rights.has(Right.OWN, self.topic.workspace_id)

    def needs_review(self, permission: str) -> bool:
        return self.review_subscriptions or Permission(permission).produces

    @transition(state, State.IN_REVIEW, State.AWAITING_LISTING)
    def approve(self) -> None: ...

    @transition(state, [State.AWAITING_LISTING, State.DELISTED], State.LISTED)
    def put_on_market(self) -> None: ...

    @transition(state, State.LISTED, State.DELISTED)
    def delist(self) -> None: ...

    @transition(state, "+", State.UNAVAILABLE)
    def close(self) -> None: ...


class Listing(models.Model):
    """An asset as `market.search` reads it. The table is narrow, because a search reads all of it."""

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="listing")
    listed_at = models.DateTimeField(null=True, db_index=True)  # None while it is not listed
    subscribers = models.PositiveIntegerField(default=0)
    facets = models.TextField()
    name = models.TextField()
    tags = models.TextField()
    fields = models.TextField()
    words = models.TextField()  # all of the above, and the description


class SubscriptionQuerySet(ScopedQuerySet["Subscription"]):
    administered_is_visible = True

    def visible_to(self, user: User) -> Q:
        return self.any_of(
            overseen(user, "workspace"), overseen(user, "asset__topic__workspace"), self.administered_by(user)
        )

    def administered_by(self, user: User) -> Q:
        return Q(asset__source__in=user.rights.ids(Right.MANAGE_SOURCE))

    def active(self) -> Self:
        return self.filter(state=Subscription.State.ACTIVE)

    def pending(self) -> Self:
        return self.filter(state=Subscription.State.PENDING)


class Subscription(Scoped):
    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        ACTIVE = "active", _("Active")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")
        REVOKED = "revoked", _("Revoked")
        EXPIRED = "expired", _("Expired")
        ENDED = "ended", _("Ended")

    asset = models.ForeignKey(Asset, models.PROTECT, related_name="subscriptions", verbose_name=_("asset"))
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="subscriptions", verbose_name=_("workspace"))
    permission = models.CharField(_("permission"), max_length=8, choices=Permission)
    ips = models.JSONField(_("IP list"), default=list, blank=True)
    groups = models.JSONField(_("named consumer groups"), default=list, blank=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    reason = models.CharField(_("reason"), max_length=MAX_COMMENT)
    state = FSMField(_("state"), choices=State.choices, default=State.PENDING)
    request = models.OneToOneField(Request, models.PROTECT, null=True, blank=True, related_name="subscription")
    grant = models.OneToOneField(Grant, models.PROTECT, null=True, blank=True, related_name="subscription")
    comment = models.CharField(_("why it ended"), max_length=MAX_COMMENT, blank=True)

    objects = SubscriptionQuerySet.as_manager()

    class Meta:
        verbose_name = _("subscription")
        verbose_name_plural = _("subscriptions")
        indexes = [models.Index(fields=["asset", "state", "request", "expires_at"])]  # all that the overview reads

    def __str__(self) -> str:
        return f"{self.workspace} → {self.asset}"

    def get_absolute_url(self) -> str:
        return path_to("subscription", self.pk)

    def audit_scope(self) -> AuditScope:
        return self.asset.audit_scope()._replace(party=self.workspace)

    @property
    def sync(self) -> str | None:
        """None for one that never came to anything on Kafka."""
        if self.grant:
            return self.grant.sync
        return Sync.PENDING if self.state == self.State.PENDING else None

    @transition(state, State.PENDING, State.ACTIVE)
    def activate(self) -> None: ...

    @transition(state, State.PENDING, State.REJECTED)
    def reject(self) -> None: ...

    @transition(state, State.PENDING, State.CANCELLED)
    def cancel(self) -> None: ...

    @transition(state, State.ACTIVE, State.REVOKED)
    def revoke(self) -> None: ...

    @transition(state, State.ACTIVE, State.EXPIRED)
    def expire(self) -> None: ...

    @transition(state, State.ACTIVE, State.ENDED)
    def end(self) -> None: ...


class Renewal(models.Model):
    """It is read through its request."""

    request = models.OneToOneField(Request, models.PROTECT, related_name="renewal")
    subscription = models.ForeignKey(Subscription, models.PROTECT, related_name="renewals")
    expires_at = models.DateTimeField(null=True)
