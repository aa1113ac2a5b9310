"""Polling a cluster, and storing what has changed."""

import time
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

import msgspec
from django.db import connection
from django.utils import timezone

from topics.kafka.errors import KafkaError
from topics.kafka.groups import GroupFacts
from topics.kafka.pool import borrow
from topics.models import ApplicationPrefix, Cluster, Grant, GroupClaim, Permission, Topic
from topics.progress.alerts import check_alerts
from topics.progress.bulk import upsert
from topics.progress.history import sample
from topics.progress.judging import Retention, Standing, Verdict, gain, judge, smoothed
from topics.progress.models import Group, Log, Poll, Progress, read_extents, read_standings
from topics.progress.observing import Key, Observation, observe
from topics.sync.reasons import explain
from workspaces.locks import try_lock
from workspaces.writes import exclusive

_GROUP = ("workspace_id", "state", "protocol", "coordinator", "packed")
_LOG = ("topic_id", "application_id", "packed", "rate", "written_at")
_ROW = ("packed", "active", *Verdict._fields)
_UNJOINED_SECONDS = 60
_LAST_READ_STEP = timedelta(minutes=5)


def _pack(value: object) -> str:
    return msgspec.json.encode(value).decode()


def poll(cluster_id: int) -> None:
    with try_lock("poll", cluster_id) as held:
        if not held or (cluster := Cluster.objects.filter(pk=cluster_id).first()) is None:
            return
        began, store = time.time(), _Store(cluster)
        try:
            with borrow(cluster.login(), 5) as wire:
                seen = observe(wire, store.before, lambda name: name not in store.logs or store.logs[name][-1] is None)
        except KafkaError as error:
            Poll.objects.filter(pk=cluster_id).update(tried_at=began, problem=explain(error))
            return
        with exclusive():
            store.save(seen, began)
            check_alerts(cluster)


class _Store:
    """Rows are kept as tuples that start with their IDs. Model instances would cost more than the poll itself."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.poll = cluster, Poll.objects.get_or_create(cluster=cluster)[0]
        self._load_logs()
        self._load_groups()
        names, logs = (
            {row[0]: name for name, row in self.groups.items()},
            {row[0]: name for name, row in self.logs.items()},
        )
        stored = Progress.objects.filter(group__cluster=cluster).values_list("group", "log", "pk", *_ROW)
        self.rows: dict[Key, tuple[Any, ...]] = {(names[row[0]], logs[row[1]]): row[2:] for row in stored}
        self.before = {key: (self.logs[key[1]][1], read_standings(row[1])) for key, row in self.rows.items()}

    def _load_logs(self) -> None:
        self.logs = {
            row[0]: row[1:]
            for row in Log.objects.filter(cluster=self.cluster).values_list("name", "pk", "kafka_id", *_LOG)
        }

    def _load_groups(self) -> None:
        self.groups = {
            row[0]: row[1:] for row in Group.objects.filter(cluster=self.cluster).values_list("name", "pk", *_GROUP)
        }

    def save(self, seen: Observation, began: float) -> None:
        elapsed = None if self.poll.at is None else seen.at - self.poll.at
        self.prefixes = list(self.cluster.prefixes.filter(state=ApplicationPrefix.State.ACTIVE))
        rates = self._save_logs(seen, elapsed)
        self._save_groups(seen)
        self._save_rows(seen, rates, elapsed)
        partial = not seen.complete or any(each.end is None for found in seen.extents.values() for each in found)
        sampled_at = sample(self.cluster, seen, self.poll.sampled_at, {name: row[0] for name, row in self.logs.items()})
        Poll.objects.filter(pk=self.cluster.pk).update(
            at=seen.at, tried_at=began, sampled_at=sampled_at, partial=partial, problem=""
        )

    def _save_logs(self, seen: Observation, elapsed: float | None) -> dict[str, float | None]:
        ids = {name: seen.layout.topics[name].id for name in seen.extents}
        gone = {name for name, row in self.logs.items() if ids.get(name) != row[1]}
        _delete(Log, [self.logs.pop(name)[0] for name in gone])
        self.rows = {key: row for key, row in self.rows.items() if key[1] not in gone}
        topics = dict(self.cluster.topics.filter(state=Topic.State.ACTIVE).values_list("kafka_id", "pk"))
        changed, rates = [], {}
        for name, extents in seen.extents.items():
            old = self.logs.get(name)
            gained = (
                gain(zip((each.end for each in read_extents(old[4])), (each.end for each in extents), strict=False))
                if old
                else None
            )
            rates[name] = smoothed(old[5] if old else None, gained, elapsed)
            written_at = seen.at if gained else seen.written_at.get(name, old and old[6])
            application = next((each.workspace_id for each in self.prefixes if name.startswith(each.prefix)), None)
            values = (topics.get(ids[name]), application, _pack(extents), rates[name], written_at)
            if old is None or old[2:] != values:
                kafka_id = Log._meta.get_field("kafka_id").get_db_prep_value(ids[name], connection)
                changed.append((self.cluster.pk, name, kafka_id, *values))
        upsert(Log, ("cluster_id", "name"), ("kafka_id", *_LOG), changed)
        if ids.keys() - self.logs.keys():
            self._load_logs()
        return rates

    def _save_groups(self, seen: Observation) -> None:
        owner_of, changed = _owners(self.cluster, self.prefixes), []
        for group in seen.groups:
            members = {each.id: (each.client, each.host, bool(each.holds)) for each in group.members}
            values = (owner_of(group.name), group.state, group.protocol, group.coordinator, _pack(members))
            if self.groups.get(group.name, ())[1:] != values and _is_storable(group.name):
                changed.append((self.cluster.pk, group.name, *values))
        upsert(Group, ("cluster_id", "name"), _GROUP, changed)
        if seen.complete:
            _delete(Group, [self.groups[name][0] for name in self.groups.keys() - {each.name for each in seen.groups}])
        if changed:
            self._load_groups()

    def _save_rows(self, seen: Observation, rates: Mapping[str, float | None], elapsed: float | None) -> None:
        now, groups = int(seen.at), {each.name: each for each in seen.groups}
        changed, readers = [], set()
        for key, standings in seen.standings.items():
            group, name, old = groups[key[0]], key[1], self.rows.get(key)
            if group.name not in self.groups:
                continue
            last = {each.partition: each.committed for each in self.before[key][1]} if old else {}
            gained = gain((last.get(each.partition), each.committed) for each in standings)
            both_rates = rates[name], smoothed(old[5] if old else None, gained, elapsed)
            active = _is_active(group, standings, now)
            retention = seen.retention.get(name, Retention())
            verdict = judge(
                standings, seen.extents[name], active=active, rates=both_rates, retention=retention, now=now
            )
            if old is None or old[1:] != (_pack(standings), active, *verdict):
                changed.append((self.groups[group.name][0], self.logs[name][0], _pack(standings), active, *verdict))
            if gained or (old is None and (active or elapsed)):  # a group may come, read and go between two polls
                readers.add((self.groups[group.name][1], self.logs[name][2]))
        upsert(Progress, ("group_id", "log_id"), _ROW, changed)
        _delete(Progress, [row[0] for key, row in self.rows.items() if key[0] in groups and key not in seen.standings])
        _note_reads(self.cluster, readers)


def _is_storable(name: str) -> bool:
    """Kafka takes any text for a group's name. PostgreSQL's text and indexes don't."""
    return "\0" not in name and len(name.encode()) <= 2000


def _is_active(group: GroupFacts, standings: list[Standing], now: int) -> bool:
    if group.members:
        return any(each.owner for each in standings) or group.state != "Stable"
    if group.state != "Empty":
        return True
    # A client that picks its partitions itself, as Flink does, commits without being a member.
    return not group.protocol and any(now - (each.moved_at or 0) < _UNJOINED_SECONDS for each in standings)


def _owners(cluster: Cluster, prefixes: list[ApplicationPrefix]) -> Callable[[str], int | None]:
    claims = dict(cluster.group_claims.filter(verified=True).values_list("name", "workspace"))
    present = cluster.credentials.filter(was_live=True, workspace__deleted_at=None)
    heads = dict(present.values_list("workspace__slug", "workspace"))

    def owner_of(name: str) -> int | None:
        covering = (each.workspace_id for each in prefixes if each.covers_group(name))
        return claims.get(name) or heads.get(GroupClaim.head_of(name)) or next(covering, None)

    return owner_of


def _note_reads(cluster: Cluster, readers: set[tuple[int | None, int | None]]) -> None:
    """On the grants, since Kafka forgets a group a week after it stops."""
    if topic_ids := {topic for workspace, topic in readers if workspace and topic}:
        now = timezone.now()
        stale = Grant.objects.standing().filter(topic__in=topic_ids).exclude(last_read_at__gt=now - _LAST_READ_STEP)
        held = stale.exclude(permission=Permission.PRODUCE).values_list("pk", "workspace", "topic")
        Grant.objects.filter(pk__in=[pk for pk, *pair in held if tuple(pair) in readers]).update(last_read_at=now)


def _delete(model: Any, ids: list[int]) -> None:
    for start in range(0, len(ids), 5000):
        model.objects.filter(pk__in=ids[start : start + 5000]).delete()
