import json
import secrets
from functools import cached_property
from typing import Any, Self
from urllib.parse import urlsplit

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMField, transition

from approvals.models import Request
from topics.kafka.records import Record
from topics.models import Cluster, Topic
from topics.models.sealing import unseal
from topics.query.conditions import Condition
from workspaces.links import path_to
from workspaces.models import AuditScope, Scoped, ScopedQuerySet, User, Workspace
from workspaces.models.workspace import managed, overseen
from workspaces.rights import Right

MAX_LETTERS, MAX_LETTER_BYTES = 1000, 200 * 1024 * 1024  # a relay pauses at either


def _between(low: float, high: float) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def _token() -> str:
    return secrets.token_hex(5)


class RelayQuerySet(ScopedQuerySet["Relay"]):
    def visible_to(self, user: User) -> Q:
        return overseen(user, "workspace")

    def administered_by(self, user: User) -> Q:
        return managed(user, "workspace")

    def whole(self) -> Self:
        routes = models.Prefetch("routes", Route.objects.select_related("destination"))
        return self.select_related("workspace", "source", "cluster").prefetch_related(routes)

    def fetch_to_run(self, user: User, pk: int) -> Relay:
        """The relay as it is now, for someone who may change it."""
        relay = self.whole().fetch(user, pk=pk)
        user.rights.require(relay.right, relay.workspace_id)
        return relay

    def touch(self) -> None:
        """Have the relay processes load them anew."""
        self.update(revision=models.F("revision") + 1)


class Relay(Scoped):
    class Kind(models.TextChoices):
        FORWARD = "forward", _("Forwarding")
        PUSH = "push", _("HTTP push")

    class State(models.TextChoices):
        STOPPED = "stopped", _("Stopped")
        RUNNING = "running", _("Running")
        PAUSED = "paused", _("Paused")

    class Order(models.TextChoices):
        KEY = "key", _("In order for each key")
        PARTITION = "partition", _("In order for each partition")

    kind = models.CharField(_("kind"), max_length=8, choices=Kind)
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="relays", verbose_name=_("workspace"))
    cluster = models.ForeignKey(Cluster, models.PROTECT, related_name="relays")  # the source's
    source = models.ForeignKey(Topic, models.PROTECT, related_name="relays", verbose_name=_("source topic"))
    name = models.CharField(
        _("name"),
        max_length=249,
        validators=[
            RegexValidator(
                r"\A[A-Za-z0-9][A-Za-z0-9_-]{2,}\Z",
                _("Use 3 to 249 letters, digits, “_” and “-”, and start with a letter or digit."),
            )
        ],
    )
    state = FSMField(_("state"), choices=State.choices, default=State.STOPPED)
    problem = models.TextField(_("reason"), blank=True)  # why the portal stopped or paused it
    revision = models.PositiveIntegerField(default=1)
    token = models.CharField(max_length=16, default=_token)  # names it on Kafka, where an ID could come twice
    group = models.CharField(_("consumer group"), max_length=255)
    start_from = models.CharField(max_length=40, default="latest")
    # Offsets by partition, set at the first start. They stand in where the group has none, or Kafka has forgotten them.
    positions = models.JSONField(null=True, blank=True)

    max_bytes = models.PositiveIntegerField(null=True, blank=True, validators=_between(1, 100 * 1024 * 1024))

    order = models.CharField(max_length=16, choices=Order, default=Order.KEY)
    batch_size = models.PositiveIntegerField(null=True, blank=True, validators=_between(1, 1000))
    concurrency = models.PositiveIntegerField(default=100, validators=_between(1, 500))
    rate_limit = models.PositiveIntegerField(null=True, blank=True, validators=_between(1, 1_000_000))
    timeout = models.PositiveIntegerField(default=30, validators=_between(1, 600))
    as_agent = models.BooleanField(default=False)  # it posts forms, as kafka-msg-agent does
    sealed_secret = models.TextField(editable=False, blank=True)
    secret_made_at = models.DateTimeField(default=timezone.now)

    read = models.PositiveBigIntegerField(default=0)
    delivered = models.PositiveBigIntegerField(default=0)
    unmatched = models.PositiveBigIntegerField(default=0)
    missed = models.PositiveBigIntegerField(default=0)  # deleted by retention before they were read
    last_error = models.TextField(_("last error"), blank=True)
    last_error_at = models.DateTimeField(null=True, blank=True)

    objects = RelayQuerySet.as_manager()

    class Meta:
        verbose_name = _("relay")
        verbose_name_plural = _("relays")
        constraints = [
            models.UniqueConstraint(fields=["workspace", "name"], name="one_relay_per_name"),
            models.UniqueConstraint(fields=["source", "group"], name="one_relay_per_group_and_topic"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return path_to("relay", self.pk)

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.workspace)

    @property
    def is_push(self) -> bool:
        return self.kind == self.Kind.PUSH

    @property
    def right(self) -> Right:
        """What it takes to change it. Whoever sets where a push goes can see its records."""
        return self.cluster.secret_right if self.is_push else Right.DEVELOP

    def is_run_by(self, user: User) -> bool:
        return user.rights.has(self.right, self.workspace_id)

    def destinations(self) -> list[Topic]:
        return list(dict.fromkeys(route.destination for route in self.routes.all() if route.destination))

    @transition(state, [State.STOPPED, State.PAUSED], State.RUNNING)
    def start(self) -> None: ...

    @transition(state, [State.RUNNING, State.PAUSED], State.STOPPED)
    def stop(self) -> None: ...

    @transition(state, State.RUNNING, State.PAUSED)
    def pause(self) -> None: ...


class Route(models.Model):
    """To a topic or to a URL. It is read through its relay."""

    relay = models.ForeignKey(Relay, models.CASCADE, related_name="routes")
    destination = models.ForeignKey(Topic, models.PROTECT, null=True, related_name="incoming_routes")
    url = models.CharField(max_length=2000, blank=True)
    event = models.CharField(max_length=500, blank=True)  # only Thrift events of this class
    rules = models.JSONField(default=list)
    header_names = models.JSONField(default=list)
    sealed_headers = models.TextField(editable=False, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        """Without what often holds a token."""
        where = self.destination.name if self.destination else self.origin
        return " · ".join([where, *filter(None, [self.event]), *map(str, self.conditions)])

    @property
    def origin(self) -> str:
        return "://".join(urlsplit(self.url)[:2])

    @property
    def conditions(self) -> list[Condition]:
        return [Condition(*rule) for rule in self.rules]

    def headers(self) -> dict[str, str]:
        return dict(json.loads(unseal(self.sealed_headers))) if self.sealed_headers else {}


class LetterQuerySet(ScopedQuerySet["DeadLetter"]):
    def for_user(self, user: User) -> Self:
        return super().for_user(user).defer("key", "value", "headers")

    def visible_to(self, user: User) -> Q:
        return overseen(user, "relay__workspace")


class DeadLetter(Scoped):
    """A whole copy of a record that could not be relayed, so that it outlasts the topic's retention."""

    relay = models.ForeignKey(Relay, models.CASCADE, related_name="letters")
    partition = models.IntegerField()
    offset = models.BigIntegerField()
    reason = models.TextField()
    served = models.JSONField(default=list)  # the targets that have it already
    retry = models.BooleanField(default=False)
    size = models.PositiveIntegerField()
    timestamp = models.BigIntegerField()
    headers = models.JSONField(default=list)  # names, and values in hex
    key = models.BinaryField(null=True)
    value = models.BinaryField(null=True)

    objects = LetterQuerySet.as_manager()

    class Meta:
        verbose_name = _("dead letter")
        constraints = [models.UniqueConstraint(fields=["relay", "partition", "offset"], name="one_letter_per_record")]
        indexes = [models.Index(fields=["relay", "retry", "size"])]

    def __str__(self) -> str:
        return f"{self.relay} {self.partition} / {self.offset}"

    def get_absolute_url(self) -> str:
        return path_to("deadletter", self.pk)

    @cached_property
    def record(self) -> Record:
        key, value = (None if part is None else bytes(part) for part in (self.key, self.value))
        headers = [(name.encode(), None if data is None else bytes.fromhex(data)) for name, data in self.headers]
        return Record(self.partition, self.offset, self.timestamp, False, key, value, headers)


class HostQuerySet(ScopedQuerySet["AllowedHost"]):
    def visible_to(self, user: User) -> Q:
        own = overseen(user, "workspace")
        return own | Q(workspace=None) if user.rights.ids(Right.VIEW) else own

    def current(self) -> Self:
        return self.exclude(state=AllowedHost.State.ENDED)

    def open_to(self, workspace: Workspace) -> Self:
        return self.filter(Q(workspace=None) | Q(workspace=workspace), state=AllowedHost.State.ACTIVE)


class AllowedHost(Scoped):
    """Where pushes may go: a name, an address or a range. With no workspace, for all of them."""

    class State(models.TextChoices):
        REQUESTED = "requested", _("Requested")
        ACTIVE = "active", _("Allowed")
        ENDED = "ended", _("Ended")

    host = models.CharField(_("host or range"), max_length=255)
    workspace = models.ForeignKey(
        Workspace, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("workspace")
    )
    state = FSMField(_("state"), choices=State.choices, default=State.REQUESTED)
    request = models.OneToOneField(Request, models.PROTECT, null=True, blank=True, related_name="allowed_host")

    objects = HostQuerySet.as_manager()

    class Meta:
        verbose_name = _("push host")
        verbose_name_plural = _("push hosts")

    def __str__(self) -> str:
        return self.host

    def get_absolute_url(self) -> str:
        return path_to("relays", self.workspace.slug) if self.workspace else path_to("home")

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.workspace)

    @transition(state, State.REQUESTED, State.ACTIVE)
    def allow(self) -> None: ...

    @transition(state, [State.REQUESTED, State.ACTIVE], State.ENDED)
    def end(self) -> None: ...
