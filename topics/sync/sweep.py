"""Comparing a cluster with the database. A sweep writes nothing to Kafka: it only marks rows pending."""

import random

from topics.kafka import acls, configs, topics, users
from topics.kafka.errors import KafkaError
from topics.kafka.pool import borrow
from topics.kafka.values import AclView, TopicFacts
from topics.kafka.wire import Wire
from topics.models import Cluster, Credential, Grant, Sync, Topic
from topics.sync import ledger as ledgers
from topics.sync.apply import pending
from topics.sync.credentials import logs_in
from topics.sync.desired import desired_acls
from topics.sync.health import note_health
from topics.sync.locks import Job, try_lock
from topics.sync.plan import config_drift, plan
from workspaces.writes import exclusive

LOGINS_PER_SWEEP = 5


def sweep(cluster_id: int) -> None:
    with try_lock(Job.SWEEP, cluster_id) as held:
        cluster = Cluster.objects.filter(pk=cluster_id).first()
        if not held or cluster is None:
            return
        try:
            with borrow(cluster.login()) as wire:
                _count_brokers(wire, cluster)
                _retry_failures(cluster)
                _check_credentials(wire, cluster)
                _check_topics(wire, cluster)
        except KafkaError as error:
            note_health(cluster, error)
        else:
            note_health(cluster, None)


def _count_brokers(wire: Wire, cluster: Cluster) -> None:
    brokers = len(wire.metadata().brokers)
    if brokers and brokers != cluster.brokers:
        Cluster.objects.filter(pk=cluster.pk).update(brokers=brokers)


def _retry_failures(cluster: Cluster) -> None:
    """All but those that wait for a person. Above all, a revocation is tried until it holds."""
    failed = {"cluster": cluster, "sync": Sync.FAILED}
    refused = Credential.objects.filter(cluster=cluster, state=Credential.State.REFUSED).values("workspace")
    grants = Grant.objects.filter(**failed).exclude(ended_at=None, workspace__in=refused)
    for rows in (
        Credential.objects.filter(**failed).exclude(state=Credential.State.REFUSED),
        Topic.objects.filter(**failed).exclude(state=Topic.State.FAILED).exclude(missing=True),
        grants.exclude(ended_at=None, topic__missing=True),
    ):
        if rows.exists():
            with exclusive():
                rows.touch()


def _check_credentials(wire: Wire, cluster: Cluster) -> None:
    ready = Credential.objects.filter(cluster=cluster, state=Credential.State.READY, sync=Sync.LIVE)
    credentials = list(ready.select_related("workspace"))
    if not credentials:
        return
    desired = desired_acls(cluster, credentials)
    busy = {stamp.workspace_id for stamp in pending(cluster.pk).grants}
    found = acls.read_all(wire)
    differences = plan(desired, AclView(found, found), ledgers.load(credentials).keys())
    principals = {acl.principal for acl in differences.acls}
    shapes = users.read_all(wire)
    tried = random.sample(credentials, min(LOGINS_PER_SWEEP, len(credentials)))
    suspects = [
        each
        for each in credentials
        if (each.principal in principals and each.workspace_id not in busy)
        or shapes.get(each.username) != users.OUR_SHAPE
        or (each in tried and not logs_in(wire, each))
    ]
    for suspect in suspects:
        with exclusive():
            # A ledger that has moved on means that an apply ran meanwhile, which explains the difference.
            if ready.filter(pk=suspect.pk).values_list("ledger", flat=True).first() == suspect.ledger:
                ready.filter(pk=suspect.pk).touch()


def _check_topics(wire: Wire, cluster: Cluster) -> None:
    rows = list(Topic.objects.filter(cluster=cluster, state=Topic.State.ACTIVE).exclude(sync=Sync.PENDING))
    sightings = topics.read(wire, [row.name for row in rows])
    readings = configs.read(wire, {row.name: row.config for row in rows if row.config and not row.missing})
    for row in rows:
        seen, settings = sightings[row.name], readings.get(row.name, {})
        if isinstance(seen, KafkaError):
            continue  # a failed read says nothing
        if seen is None or seen.id != row.kafka_id:
            differs = not row.missing
        else:
            drift = (
                row.drift if isinstance(settings, KafkaError) else config_drift(row.config, configs.overrides(settings))
            )
            differs = row.missing or drift != row.drift or seen != TopicFacts(seen.id, row.partitions, row.replicas)
        if differs:
            with exclusive():
                Topic.objects.filter(pk=row.pk, revision=row.revision).touch()
