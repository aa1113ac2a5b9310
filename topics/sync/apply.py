"""Applying all that is pending on one cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db import connection

from topics.kafka.errors import KafkaError
from topics.kafka.pool import borrow
from topics.kafka.wire import Wire
from topics.models import Cluster, Credential, Grant, Stop, Sync, Topic
from topics.sync import access, creation, credentials, finishing, stops, upkeep
from topics.sync.health import note_health
from topics.sync.verdicts import Stamp, conclude, verdict_for
from workspaces.locks import try_lock
from workspaces.prepared import planned_once, prepared

MODELS = (Credential, Topic, Grant, Stop)
_clusters = prepared(lambda pk: Cluster.objects.filter(pk=pk))


class Work(NamedTuple):
    credentials: list[Stamp]
    topics: list[Stamp]
    grants: list[Stamp]
    stops: list[Stamp]

    def __bool__(self) -> bool:
        return any(self)

    def adds_to(self, earlier: Work) -> bool:
        return any(set(now) - set(before) for now, before in zip(self, earlier, strict=True))


def pending(cluster_id: int) -> Work:
    """One statement, so that the rows of one transaction are seen together or not at all."""
    selects = [
        f"SELECT {index}, id, revision, workspace_id FROM {model._meta.db_table} "  # noqa: S608
        "WHERE cluster_id = %s AND sync = %s" + " AND state <> 'requested'" * (model is Topic)
        for index, model in enumerate(MODELS)
    ]
    work = Work([], [], [], [])
    with planned_once(), connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(selects), [cluster_id, Sync.PENDING.value] * len(MODELS))
        for index, *stamp in cursor.fetchall():
            work[index].append(Stamp(*stamp))
    return work


def apply(cluster_id: int) -> None:
    """A caller that finds the lock taken can leave, because the holder looks again after unlocking."""
    while True:
        with try_lock("apply", cluster_id) as held:
            if not held:
                return
            work = pending(cluster_id)
            if work:
                _attempt(_clusters(cluster_id)[0], work)
        if not pending(cluster_id).adds_to(work):
            return


def _attempt(cluster: Cluster, work: Work) -> None:
    try:
        with borrow(cluster.login()) as wire:
            _round(wire, cluster, work)
    except KafkaError as error:
        for model, stamps in zip(MODELS, work, strict=True):
            conclude(model, dict.fromkeys(stamps, verdict_for(error)))
        note_health(cluster, error)
    else:
        note_health(cluster, None)


def _round(wire: Wire, cluster: Cluster, work: Work) -> None:
    """ACLs come between a topic's creation and its being live, and before its deletion.

    A stop covers a new topic before any grant opens it, and leaves a deleted one last.
    """
    if cluster.problem:
        wire.metadata()
    working: set[int] = set()
    if work.credentials or work.topics:
        working = credentials.establish(wire, work.credentials)
        with _step(wire, (Topic, work.topics)):
            creation.create(wire, work.topics)
        with _step(wire):
            stops.align(wire, cluster, lifting=False)
        work = work._replace(grants=pending(cluster.pk).grants)
    proven = [stamp for stamp in work.credentials if stamp.pk in working]
    if work.grants or proven:
        with _step(wire, (Grant, work.grants), (Credential, proven)):
            if aligned := access.align(wire, cluster, work.grants, proven):
                finishing.finish(wire, cluster, aligned)
    for finish in (upkeep.maintain, creation.delete) if work.topics else ():
        with _step(wire, (Topic, work.topics)):
            finish(wire, work.topics)
    if work.stops or work.topics or work.credentials:
        with _step(wire, (Stop, work.stops)):
            stops.align(wire, cluster)


@contextmanager
def _step(wire: Wire, *rows: tuple[Any, Sequence[Stamp]]) -> Iterator[None]:
    """A step that fails holds up no other, unless the whole cluster is out of reach."""
    try:
        yield
    except KafkaError as error:
        wire.metadata()
        for model, stamps in rows:
            conclude(model, dict.fromkeys(stamps, verdict_for(error)))
