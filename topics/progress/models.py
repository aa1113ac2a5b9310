"""What the last poll saw. Times are seconds since 1970, and lists are packed as JSON text: both store quickly."""

import json
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from topics.models import Cluster, Grant, Topic
from topics.progress.judging import Extent, Risk, Standing, Status, read_extents, read_standings
from workspaces.links import path_to
from workspaces.models import AuditScope, Scoped, ScopedQuerySet, User, Workspace
from workspaces.models.workspace import overseen
from workspaces.rights import Right


def moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


class Poll(models.Model):
    cluster = models.OneToOneField(Cluster, models.CASCADE, primary_key=True, related_name="poll")
    at = models.FloatField(null=True)  # of the last one that was stored
    tried_at = models.FloatField(default=0)
    asked_at = models.FloatField(default=0)  # by a refresh button
    sampled_at = models.FloatField(default=0)
    partial = models.BooleanField(default=False)
    problem = models.TextField(blank=True)

    @property
    def polled_at(self) -> datetime | None:
        return moment(self.at)

    @property
    def age(self) -> float | None:
        return None if self.at is None else max(time.time() - self.at, 0)

    @property
    def is_awaited(self) -> bool:
        return self.tried_at < self.asked_at > time.time() - 30


def _current(path: str) -> Q:
    """Not of a topic that was deleted, or made anew, since the last poll."""
    same = {f"{path}topic__state": Topic.State.ACTIVE, f"{path}topic__kafka_id": F(f"{path}kafka_id")}
    return Q(**{f"{path}topic": None}) | Q(**same)


def _mine(user: User, path: str) -> tuple[Q, Q]:
    return overseen(user, f"{path}topic__workspace"), overseen(user, f"{path}application")


def _of_my_organizations(user: User, path: str) -> Q:
    return Q(**{f"{path}__in": Workspace.objects.filter(organization__in=user.rights.ids(Right.BELONG)).values("pk")})


class LogQuerySet(ScopedQuerySet["Log"]):
    def for_user(self, user: User) -> Self:
        return super().for_user(user).filter(_current(""))

    def visible_to(self, user: User) -> Q:
        held = Grant.objects.standing().filter(workspace__in=user.rights.ids(Right.VIEW))
        return self.any_of(*_mine(user, ""), Q(topic__in=held.values("topic")))


class Log(models.Model):
    """A topic on Kafka, whether the portal manages it or not."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="+")
    kafka_id = models.UUIDField()
    name = models.CharField(max_length=249)
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="logs")
    application = models.ForeignKey(Workspace, models.SET_NULL, null=True, related_name="+")  # whose prefix covers it
    packed = models.TextField(default="[]")
    rate = models.FloatField(null=True)
    written_at = models.FloatField(null=True)  # of its last record

    objects = LogQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cluster", "name"], name="one_log_per_name")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def extents(self) -> list[Extent]:
        return read_extents(self.packed)

    @property
    def records(self) -> int | None:
        """At most: compaction and transaction markers leave gaps."""
        sizes = [each.end - each.start for each in self.extents if each.end is not None and each.start is not None]
        return sum(sizes) if len(sizes) == len(self.extents) else None

    @property
    def last_record_at(self) -> datetime | None:
        return moment(self.written_at)


class GroupQuerySet(ScopedQuerySet["Group"]):
    def visible_to(self, user: User) -> Q:
        return self.any_of(_of_my_organizations(user, "workspace"), *_mine(user, "rows__log__"))


class Group(models.Model):
    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="+")
    name = models.TextField()
    workspace = models.ForeignKey(Workspace, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=32)
    protocol = models.CharField(max_length=16)
    coordinator = models.IntegerField()
    packed = models.TextField(default="{}")  # client, host and whether it holds any partition, by member ID

    objects = GroupQuerySet.as_manager()

    class Meta:
        verbose_name = _("consumer group")
        constraints = [models.UniqueConstraint(fields=["cluster", "name"], name="one_group_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return path_to("group", self.pk)

    @cached_property
    def _members(self) -> dict[str, list[Any]]:
        return dict(json.loads(self.packed))

    def members_on(self, rows: Iterable[Progress]) -> list[dict[str, Any]]:
        """Those that hold partitions of these topics, or none at all."""
        holds: dict[str, dict[str, list[int]]] = {key: {} for key, (*_, busy) in self._members.items() if not busy}
        for row in rows:
            for each in row.standings:
                if each.owner in self._members:
                    holds.setdefault(each.owner, {}).setdefault(row.log.name, []).append(each.partition)
        return [
            {"id": key, "client": self._members[key][0], "host": self._members[key][1], "partitions": partitions}
            for key, partitions in sorted(holds.items())
        ]


class ProgressQuerySet(ScopedQuerySet["Progress"]):
    def for_user(self, user: User) -> Self:
        return super().for_user(user).filter(_current("log__"))

    def visible_to(self, user: User) -> Q:
        known = Q(models.Exists(Topic.objects.for_user(user).filter(pk=models.OuterRef("log__topic"))))
        known |= _of_my_organizations(user, "log__application")
        return self.any_of(*_mine(user, "log__"), _of_my_organizations(user, "group__workspace") & known)

    def running(self) -> Self:
        return self.filter(_current("log__"), active=True)

    def whole(self) -> Self:
        return self.select_related("group__workspace", "group__cluster__poll", "log")


class Progress(models.Model):
    """A group on a topic. The fields from `status` on are those of `judging.Verdict`."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="rows")
    log = models.ForeignKey(Log, models.CASCADE, related_name="rows")
    packed = models.TextField()
    active = models.BooleanField()
    status = models.CharField(max_length=16, choices=Status)
    lag = models.BigIntegerField(null=True)
    consume_rate = models.FloatField(null=True)
    oldest_unread = models.FloatField(null=True)
    estimated = models.BooleanField()
    incomplete = models.BooleanField()
    risk = models.CharField(max_length=8, choices=Risk, blank=True)
    moved_at = models.BigIntegerField(null=True)

    objects = ProgressQuerySet.as_manager()

    class Meta:
        verbose_name = _("consumer progress")
        constraints = [models.UniqueConstraint(fields=["group", "log"], name="one_row_per_group_and_topic")]

    def __str__(self) -> str:
        return f"{self.group} → {self.log}"

    def get_absolute_url(self) -> str:
        return path_to("progress", self.pk)

    @cached_property
    def standings(self) -> list[Standing]:
        return read_standings(self.packed)

    @property
    def lag_seconds(self) -> float | None:
        """How old its oldest unread record was at the last poll."""
        if self.oldest_unread is None:
            return 0 if self.lag == 0 else None
        return round(max((self.group.cluster.poll.at or 0) - self.oldest_unread, 0), 1)

    @property
    def catch_up_seconds(self) -> float | None:
        """An estimate, at the present rates. None if it isn't gaining."""
        if not self.lag or not self.active or self.consume_rate is None or self.log.rate is None:
            return 0 if self.lag == 0 else None
        gaining = self.consume_rate - self.log.rate
        return round(self.lag / gaining) if gaining > 0.05 * self.consume_rate else None


class Sample(models.Model):
    """Running totals of a topic and of the groups on it. `topics.progress.history` thins them."""

    log = models.ForeignKey(Log, models.CASCADE, related_name="+", db_constraint=False)  # a stray one just expires
    at = models.BigIntegerField()
    tier = models.SmallIntegerField()
    produced = models.BigIntegerField()
    groups = models.JSONField(default=dict)  # what each has consumed, and its lag, by "g" and its ID

    class Meta:
        indexes = [models.Index(fields=["tier", "at"])]


class AlertQuerySet(ScopedQuerySet["Alert"]):
    def visible_to(self, user: User) -> Q:
        return overseen(user, "workspace")


class Alert(Scoped):
    class When(models.TextChoices):
        LAG = "lag", _("Lag is above a number of records")
        LAG_SECONDS = "lag_seconds", _("Lag is above a number of seconds")
        STUCK = "stuck", _("It is stalled, or stopped with unread records")
        RETENTION = "retention", _("Retention threatens unread records")

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="alerts")
    group = models.CharField(_("consumer group"), max_length=300, blank=True)  # blank: each of the workspace's
    when = models.CharField(_("when"), max_length=16, choices=When)
    threshold = models.PositiveBigIntegerField(_("threshold"), null=True, blank=True)
    firing = models.JSONField(default=dict, blank=True)  # the names of the rows that it holds for, by their IDs

    objects = AlertQuerySet.as_manager()

    class Meta:
        verbose_name = _("alert")

    def __str__(self) -> str:
        groups = self.group or f"{self.workspace.prefix}*"
        return f"{groups}: {self.when}" + ("" if self.threshold is None else f" {self.threshold}")

    def get_absolute_url(self) -> str:
        return path_to("alerts", self.workspace.slug)

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.workspace)
