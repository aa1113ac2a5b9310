"""Polling a cluster, and storing what has changed."""

import time
from collections.abc import Callable
from datetime import timedelta
from itertools import batched
from typing import Any

from django.db import connections
from django.utils import timezone

from topics.kafka.errors import KafkaError
from topics.models import ApplicationPrefix, Cluster, Grant, GroupClaim, Permission, Topic
from topics.progress import recalling
from topics.progress.alerts import check_alerts
from topics.progress.assessing import ROW, Known, pack
from topics.progress.history import sample
from topics.progress.judging import read_extents
from topics.progress.models import Group, Log, Poll, Progress
from topics.progress.observing import Observation, observe
from topics.sync.reasons import explain
from workspaces.bulk import rows_of, upsert
from workspaces.locks import try_lock
from workspaces.writes import exclusive

_GROUP = ("workspace_id", "state", "protocol", "coordinator", "packed")
_LOG = ("topic_id", "application_id", "packed", "rate", "written_at")
_LAST_READ_STEP = timedelta(minutes=5)


def poll(cluster_id: int) -> None:
    with try_lock("poll", cluster_id) as held:
        if not held or (cluster := Cluster.objects.filter(pk=cluster_id).first()) is None:
            return
        began, store = time.time(), _Store(cluster)
        try:
            seen = observe(cluster.login(), store.poll.at, store.recall)
        except KafkaError as error:
            Poll.objects.filter(pk=cluster_id).update(tried_at=began, problem=explain(error))
            return
        with exclusive():
            store.save(seen, began)
            check_alerts(cluster)
        if seen.complete:  # or the database also has rows of the groups that could not be read
            ids = {store.logs[name][0]: topic for name, topic in seen.topics.items()}
            recalling.keep(cluster_id, seen.at, {pk: (topic.rows, topic.standings) for pk, topic in ids.items()})


class _Store:
    """Rows are kept as tuples that start with their IDs. Model instances would cost more than the poll itself."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.poll = cluster, Poll.objects.get_or_create(cluster=cluster)[0]

    def recall(self) -> dict[str, Known]:
        self._load_logs()
        self._load_groups()
        rows = recalling.recall(self.poll)
        return {
            name: Known(kafka_id, read_extents(packed), rate, written_at, *rows.get(pk, ()))
            for name, (pk, kafka_id, _topic, _application, packed, rate, written_at) in self.logs.items()
        }

    def _load_logs(self) -> None:
        self.logs = {
            row[0]: row[1:]
            for row in Log.objects.filter(cluster=self.cluster).values_list("name", "pk", "kafka_id", *_LOG)
        }

    def _load_groups(self) -> None:
        stored = Group.objects.filter(cluster=self.cluster).values_list("name", "pk", *_GROUP)
        self.groups = {row[0]: row[1:] for row in rows_of(stored)}

    def save(self, seen: Observation, began: float) -> None:
        self.prefixes = list(self.cluster.prefixes.filter(state=ApplicationPrefix.State.ACTIVE))
        self._save_logs(seen)
        self._save_groups(seen)
        self._save_rows(seen)
        partial = not seen.complete or any(each.end is None for topic in seen.topics.values() for each in topic.extents)
        ids = ({name: row[0] for name, row in stored.items()} for stored in (self.logs, self.groups))
        sampled_at = sample(seen, self.poll.sampled_at, *ids)
        Poll.objects.filter(pk=self.cluster.pk).update(
            at=seen.at, tried_at=began, sampled_at=sampled_at, partial=partial, problem=""
        )

    def _save_logs(self, seen: Observation) -> None:
        ids = {name: topic.id for name, topic in seen.topics.items()}
        _delete(Log, [self.logs.pop(name)[0] for name, row in list(self.logs.items()) if ids.get(name) != row[1]])
        topics = dict(self.cluster.topics.filter(state=Topic.State.ACTIVE).values_list("kafka_id", "pk"))
        changed, id_field, database = [], Log._meta.get_field("kafka_id"), connections["default"]
        for name, topic in seen.topics.items():
            application = next((each.workspace_id for each in self.prefixes if name.startswith(each.prefix)), None)
            values = (topics.get(ids[name]), application, pack(topic.extents), topic.rate, topic.written_at)
            if self.logs.get(name, ())[2:] != values:
                changed.append((self.cluster.pk, name, id_field.get_db_prep_value(ids[name], database), *values))
        upsert(Log, ("cluster_id", "name"), ("kafka_id", *_LOG), changed)
        if seen.topics.keys() - self.logs.keys():
            self._load_logs()

    def _save_groups(self, seen: Observation) -> None:
        owner_of, changed = _owners(self.cluster, self.prefixes), []
        for group in seen.groups:
            members = pack({m.id: (m.client, m.host, bool(m.holds)) for m in group.members}) if group.members else "{}"
            values = (owner_of(group.name), group.state, group.protocol, group.coordinator, members)
            if self.groups.get(group.name, ())[1:] != values and _is_storable(group.name):
                changed.append((self.cluster.pk, group.name, *values))
        upsert(Group, ("cluster_id", "name"), _GROUP, changed)
        if seen.complete:
            _delete(Group, [self.groups[name][0] for name in self.groups.keys() - {each.name for each in seen.groups}])
        if changed:
            self._load_groups()

    def _save_rows(self, seen: Observation) -> None:
        groups = {each.name: row for each in seen.groups if (row := self.groups.get(each.name))}
        changed, readers, left = [], set(), set()
        for name, topic in seen.topics.items():
            log_id, _kafka_id, topic_id, *_rest = self.logs[name]
            old = topic.last.rows
            changed += [
                (groups[key][0], log_id, *row)
                for key, row in topic.rows.items()
                if key in groups and row != old.get(key)
            ]
            if topic_id:
                readers.update([(groups[key][1], topic_id) for key in topic.have_read if key in groups])
            if gone := old.keys() - topic.rows.keys():
                left.update([(groups[key][0], log_id) for key in gone if key in groups])
        upsert(Progress, ("group_id", "log_id"), ROW, changed)
        if left:
            stored = Progress.objects.filter(group__cluster=self.cluster).values_list("pk", "group", "log")
            _delete(Progress, [row[0] for row in rows_of(stored) if row[1:] in left])
        _note_reads(self.cluster, readers)


def _is_storable(name: str) -> bool:
    """Kafka takes any text for a group's name. PostgreSQL's text and indexes don't."""
    return "\0" not in name and len(name.encode()) <= 2000


def _owners(cluster: Cluster, prefixes: list[ApplicationPrefix]) -> Callable[[str], int | None]:
    claims = dict(cluster.group_claims.filter(verified=True).values_list("name", "workspace"))
    present = cluster.credentials.filter(was_live=True, workspace__deleted_at=None)
    heads = dict(present.values_list("workspace__slug", "workspace"))

    def owner_of(name: str) -> int | None:
        if (owner := claims.get(name) or heads.get(GroupClaim.head_of(name))) or not prefixes:
            return owner
        return next((each.workspace_id for each in prefixes if each.covers_group(name)), None)

    return owner_of


def _note_reads(cluster: Cluster, readers: set[tuple[int | None, int | None]]) -> None:
    """On the grants, since Kafka forgets a group a week after it stops."""
    if topic_ids := {topic for workspace, topic in readers if workspace and topic}:
        now = timezone.now()
        stale = Grant.objects.standing().filter(topic__in=topic_ids).exclude(last_read_at__gt=now - _LAST_READ_STEP)
        held = stale.exclude(permission=Permission.PRODUCE).values_list("pk", "workspace", "topic")
        Grant.objects.filter(pk__in=[pk for pk, *pair in held if tuple(pair) in readers]).update(last_read_at=now)


def _delete(model: Any, ids: list[int]) -> None:
    for batch in batched(ids, 5000, strict=False):
        model.objects.filter(pk__in=batch).delete()
