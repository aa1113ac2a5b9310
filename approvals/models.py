from collections.abc import Callable, Collection
from functools import cache
from typing import Any, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMField, transition

from approvals.kinds import KINDS, Kind
from workspaces.links import path_to
from workspaces.models import AuditScope, Scoped, ScopedQuerySet, User, Workspace
from workspaces.models.base import MAX_COMMENT
from workspaces.models.workspace import managed, overseen
from workspaces.prepared import prepared_count
from workspaces.rights import Right


def _kinds_of(user: User) -> tuple[Kind[Any], ...]:
    """Those that the user's roles may have to decide."""
    return tuple(kind for kind in KINDS.values() if kind.decider_right and user.rights.ids(kind.decider_right))


def _decidable(user_id: int, kinds: tuple[Kind[Any], ...], *, pending: bool = False) -> list[models.QuerySet[Any, Any]]:
    """The IDs of requests. From the user's roles outwards, so that it costs nothing for other people's."""
    return [
        (kind.only_pending(kind.deciders) if pending else kind.deciders).filter(pk=user_id).values("request_id")
        for kind in kinds
        if kind.deciders is not None
    ]


def _decidable_by(user: User) -> list[models.QuerySet[Any, Any]]:
    return _decidable(user.pk, _kinds_of(user))


def _awaiting(user_id: int, kinds: tuple[Kind[Any], ...], platform_admin: bool) -> Q:
    theirs = Request.objects.any_of(*_decidable(user_id, kinds, pending=True)) & ~Q(requester=user_id)
    if platform_admin:
        other_admins = Exists(User.objects.platform_admins().exclude(pk=user_id))
        theirs |= ~_has_another_decider() & (~Q(requester=user_id) | Q(~other_admins))
    return theirs & Q(state=Request.State.PENDING)


@cache
def _counter(kinds: tuple[Kind[Any], ...], platform_admin: bool) -> Callable[[int], int]:
    return prepared_count(lambda user_id: Request.objects.filter(_awaiting(user_id, kinds, platform_admin)))


def count_awaiting(user: User) -> int:
    """The length of the user's queue, which every page shows."""
    return _counter(_kinds_of(user), user.rights.platform_admin)(user.pk)


def _has_another_decider() -> Q:
    found = Q(pk__in=[])
    for kind in KINDS.values():
        if kind.deciders is not None:
            others = kind.deciders.filter(~Q(pk=OuterRef("requester")), request_id=OuterRef("pk"))
            found |= Q(kind=kind.code) & Q(Exists(others))
    return found


class RequestQuerySet(ScopedQuerySet["Request"]):
    administered_is_visible = True

    def visible_to(self, user: User) -> Q:
        return self.any_of(Q(requester=user) | Q(decided_by=user), overseen(user, "workspace"), *_decidable_by(user))

    def administered_by(self, user: User) -> Q:
        return self.any_of(managed(user, "workspace"), *_decidable_by(user))

    def awaiting(self, user: User) -> Self:
        """The user's queue. `approvals.deciders` gives the same answer request by request."""
        return self.filter(_awaiting(user.pk, _kinds_of(user), user.rights.platform_admin))

    def decided_for(self, user: User) -> Self:
        """The history of that queue."""
        ours = self.any_of(Q(decided_by=user) & ~Q(state=Request.State.CANCELLED), *_decidable_by(user))
        return self.filter(ours).exclude(state=Request.State.PENDING)


class Request(Scoped):
    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")

    kind = models.CharField(_("kind"), max_length=32)
    key = models.CharField(max_length=400, editable=False)  # what makes two requests of a kind the same one
    subject = models.CharField(_("subject"), max_length=400)
    state = FSMField(_("state"), choices=State.choices, default=State.PENDING)
    requester = models.ForeignKey(User, models.PROTECT, related_name="requests", verbose_name=_("requester"))
    workspace = models.ForeignKey(
        Workspace, models.PROTECT, null=True, blank=True, related_name="requests", verbose_name=_("workspace")
    )
    replaces = models.OneToOneField("self", models.PROTECT, null=True, blank=True, related_name="replacement")
    reminded_at = models.DateTimeField(null=True, blank=True)
    reason = models.CharField(_("reason"), max_length=MAX_COMMENT, blank=True)
    decided_by = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("decided by")
    )
    decided_at = models.DateTimeField(_("decided"), null=True, blank=True)
    comment = models.CharField(_("comment"), max_length=MAX_COMMENT, blank=True)

    objects = RequestQuerySet.as_manager()
    known_deciders: dict[int, str] | None = None

    class Meta:
        verbose_name = _("request")
        verbose_name_plural = _("requests")
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "-id"])]
        constraints = [
            models.UniqueConstraint(fields=["kind", "key"], condition=Q(state="pending"), name="one_open_request")
        ]

    def __str__(self) -> str:
        return self.subject

    def get_absolute_url(self) -> str:
        return path_to("request", self.pk)

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.workspace)

    @property
    def handler(self) -> Kind[Any]:
        return KINDS[self.kind]

    @property
    def is_pending(self) -> bool:
        return self.state == self.State.PENDING

    def may_cancel(self, user: User) -> bool:
        return self.requester_id == user.pk or user.rights.has(Right.OWN, self.workspace_id)

    @transition(state, State.PENDING, State.APPROVED)
    def approve(self) -> None: ...

    @transition(state, State.PENDING, State.REJECTED)
    def reject(self) -> None: ...

    @transition(state, State.PENDING, State.CANCELLED)
    def cancel(self) -> None: ...


class Comment(models.Model):
    """It is read through its request."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.CharField(max_length=MAX_COMMENT)
    created_at = models.DateTimeField(default=timezone.now)


class NotificationQuerySet(ScopedQuerySet["Notification"]):
    def for_user(self, user: User) -> Self:
        return self.addressed(user.pk, user.muted)

    def addressed(self, user_id: int, muted: Collection[str]) -> Self:
        return self.filter(user=user_id).exclude(event__in=muted)

    def unread(self) -> Self:
        return self.filter(read_at=None)


_unread = prepared_count(lambda user_id, muted: Notification.objects.addressed(user_id, muted).unread())


def count_unread(user: User) -> int:
    return _unread(user.pk, user.muted)


class Notification(models.Model):
    """The event is a code, so that each reader gets it in their own language."""

    class Event(models.TextChoices):
        TO_DECIDE = "to_decide", _("Waiting for your decision")
        REMINDER = "reminder", _("Still waiting for your decision")
        COMMENTED = "commented", _("A comment on a request")
        APPROVED = "approved", _("Your request was approved")
        REJECTED = "rejected", _("Your request was rejected")
        CANCELLED = "cancelled", _("Your request was cancelled")
        LISTED = "listed", _("Listed in the marketplace")
        DELISTED = "delisted", _("Delisted from the marketplace")
        STILL_ALLOWED = "still_allowed", _("Access has ended, but an ACL outside the portal still allows it")
        HANDED_OVER = "handed_over", _("A topic was handed over to your workspace")
        ROTATED = "rotated", _("Your workspace has a new Kafka credential")
        TO_LIST = "to_list", _("Awaiting listing")
        ACCESS_ENDED = "access_ended", _("Access has ended")
        EXPIRING = "expiring", _("Access expires soon")
        SUBSCRIBED = "subscribed", _("A new subscription to your topic")
        FIELDS_CHANGED = "fields_changed", _("A topic's fields have changed")
        DEPRECATED = "deprecated", _("An asset is deprecated")
        REPRIEVED = "reprieved", _("An asset is no longer deprecated")
        RELAY_HALTED = "relay_halted", _("A relay has stopped")
        RELAY_MISSED = "relay_missed", _("A relay has missed records")
        STOPPED = "stopped", _("Reads or writes are stopped")
        RESUMED = "resumed", _("Reads or writes are resumed")
        MOVE_ENDED = "move_ended", _("A reassignment has ended")
        ADMIN_ADDED = "admin_added", _("An admin gave someone a role in your workspace")
        SYNC_FAILED = "sync_failed", _("A change could not be made on Kafka")
        DRIFT = "drift", _("Changed by hand on Kafka")
        ALERT_STARTED = "alert_started", _("An alert has started")
        ALERT_ENDED = "alert_ended", _("An alert has ended")
        CLUSTER_DOWN = "cluster_down", _("A cluster can't be reached")

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications")
    event = models.CharField(max_length=32, choices=Event)
    subject = models.CharField(max_length=400)
    detail = models.TextField(blank=True)
    url = models.CharField(max_length=200)
    request = models.ForeignKey(Request, models.CASCADE, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True, blank=True)
    to_mail = models.BooleanField(default=False)

    objects = NotificationQuerySet.as_manager()

    class Meta:
        verbose_name = _("notification")
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["user", "read_at", "event"]),
            models.Index(fields=["id"], condition=Q(to_mail=True), name="notifications_to_mail"),
        ]

    def __str__(self) -> str:
        return f"{self.get_event_display()}: {self.subject}"
