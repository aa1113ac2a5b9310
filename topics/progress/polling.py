"""Polling a cluster, and storing what has changed."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import timedelta
from operator import attrgetter
from typing import Any

import msgspec
from django.db import connections
from django.utils import timezone

from topics.kafka.errors import KafkaError
from topics.kafka.groups import GroupFacts
from topics.models import ApplicationPrefix, Cluster, Grant, GroupClaim, Permission, Topic
from topics.progress.alerts import check_alerts
from topics.progress.bulk import rows_of, upsert
from topics.progress.history import sample
from topics.progress.judging import Standing, Verdict, gain, judge, smoothed
from topics.progress.models import Group, Log, Poll, Progress, read_extents, read_standings
from topics.progress.observing import Known, Observation, observe
from topics.sync.reasons import explain
from workspaces.locks import try_lock
from workspaces.writes import exclusive

_GROUP = ("workspace_id", "state", "protocol", "coordinator", "packed")
_LOG = ("topic_id", "application_id", "packed", "rate", "written_at")
_ROW = ("packed", "active", *Verdict._fields)
_OFFSET = attrgetter("partition", "committed")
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
            seen = observe(cluster.login(), store.recall)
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

    def recall(self) -> dict[str, Known]:
        self._load_logs()
        self._load_groups()
        names = {row[0]: name for name, row in self.groups.items()}
        self.rows: dict[int, dict[str, tuple[Any, ...]]] = defaultdict(dict)  # by the log's ID and the group's name
        for row in rows_of(
            Progress.objects.filter(group__cluster=self.cluster).values_list("log", "group", "pk", *_ROW)
        ):
            self.rows[row[0]][names[row[1]]] = row[2:]
        self.known = {
            name: Known(
                log[1], log[-1] is not None, {key: read_standings(row[1]) for key, row in self.rows[log[0]].items()}
            )
            for name, log in self.logs.items()
        }
        return self.known

    def _load_logs(self) -> None:
        self.logs = {
            row[0]: row[1:]
            for row in Log.objects.filter(cluster=self.cluster).values_list("name", "pk", "kafka_id", *_LOG)
        }

    def _load_groups(self) -> None:
        stored = Group.objects.filter(cluster=self.cluster).values_list("name", "pk", *_GROUP)
        self.groups = {row[0]: row[1:] for row in rows_of(stored)}

    def save(self, seen: Observation, began: float) -> None:
        elapsed = None if self.poll.at is None else seen.at - self.poll.at
        self.prefixes = list(self.cluster.prefixes.filter(state=ApplicationPrefix.State.ACTIVE))
        rates = self._save_logs(seen, elapsed)
        self._save_groups(seen)
        self._save_rows(seen, rates, elapsed)
        partial = not seen.complete or any(each.end is None for topic in seen.topics.values() for each in topic.extents)
        sampled_at = sample(self.cluster, seen, self.poll.sampled_at, {name: row[0] for name, row in self.logs.items()})
        Poll.objects.filter(pk=self.cluster.pk).update(
            at=seen.at, tried_at=began, sampled_at=sampled_at, partial=partial, problem=""
        )

    def _save_logs(self, seen: Observation, elapsed: float | None) -> dict[str, float | None]:
        gone = [name for name, row in self.logs.items() if name not in seen.topics or seen.topics[name].id != row[1]]
        _delete(Log, [self.logs[name][0] for name in gone])
        for name in gone:
            del self.rows[self.logs.pop(name)[0]]
        topics = dict(self.cluster.topics.filter(state=Topic.State.ACTIVE).values_list("kafka_id", "pk"))
        changed, rates, id_field, database = [], {}, Log._meta.get_field("kafka_id"), connections["default"]
        for name, topic in seen.topics.items():
            old = self.logs.get(name)
            last = {number: each.end for number, each in enumerate(read_extents(old[4]))} if old else {}
            gained = gain(last, enumerate([each.end for each in topic.extents]))
            rates[name] = smoothed(old[5] if old else None, gained, elapsed)
            written_at = seen.at if gained else topic.written_at or (old and old[6])
            application = next((each.workspace_id for each in self.prefixes if name.startswith(each.prefix)), None)
            values = (topics.get(topic.id), application, _pack(topic.extents), rates[name], written_at)
            if old is None or old[2:] != values:
                changed.append((self.cluster.pk, name, id_field.get_db_prep_value(topic.id, database), *values))
        upsert(Log, ("cluster_id", "name"), ("kafka_id", *_LOG), changed)
        if seen.topics.keys() - self.logs.keys():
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
        now, groups = int(seen.at), {each.name: each for each in seen.groups if each.name in self.groups}
        changed, left, readers = [], [], set()
        for name, topic in seen.topics.items():
            log_id, _kafka_id, topic_id, *_rest = self.logs[name]
            rows = self.rows[log_id]
            left += [row[0] for key, row in rows.items() if key not in topic.standings and key in groups]
            for key, standings in topic.standings.items():
                if key not in groups:
                    continue
                old, active = rows.get(key), _is_active(groups[key], standings, now)
                gained = (
                    gain(dict(map(_OFFSET, self.known[name].standings[key])), map(_OFFSET, standings)) if old else None
                )
                both_rates = rates[name], smoothed(old[5] if old else None, gained, elapsed)
                verdict = judge(
                    standings, topic.extents, active=active, rates=both_rates, retention=topic.retention, now=now
                )
                values = (_pack(standings), active, *verdict)
                if old is None or old[1:] != values:
                    changed.append((self.groups[key][0], log_id, *values))
                if gained or (old is None and (active or elapsed)):  # a group may come, read and go between two polls
                    readers.add((self.groups[key][1], topic_id))
        upsert(Progress, ("group_id", "log_id"), _ROW, changed)
        _delete(Progress, left)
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
