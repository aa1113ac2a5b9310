"""Comparing a cluster with the database. A sweep writes nothing to Kafka: it only marks rows pending."""

import random
from typing import Any

from topics.kafka import acls, configs, quotas, topics, users
from topics.kafka.cluster import features
from topics.kafka.errors import KafkaError
from topics.kafka.pool import borrow
from topics.kafka.values import AclView, TopicFacts
from topics.kafka.wire import Wire
from topics.models import ApplicationPrefix, Cluster, Credential, Grant, Stop, Sync, Topic
from topics.sync import ledger as ledgers
from topics.sync import loopholes, stops
from topics.sync.apply import pending
from topics.sync.credentials import logs_in
from topics.sync.desired import desired_acls, desired_quotas
from topics.sync.health import note_health
from topics.sync.plan import config_drift, plan, quota_changes
from topics.sync.upkeep import at_rest
from workspaces.locks import try_lock
from workspaces.writes import exclusive, note

LOGINS_PER_SWEEP = 5


def sweep(cluster_id: int) -> None:
    with try_lock("sweep", cluster_id) as held:
        cluster = Cluster.objects.filter(pk=cluster_id).first()
        if not held or cluster is None:
            return
        try:
            with borrow(cluster.login()) as wire:
                note(cluster, brokers=len(wire.metadata().brokers) or 1, **features(wire))
                _retry_failures(cluster)
                stops.check(wire, cluster)
                _check_credentials(wire, cluster)
                _check_topics(wire, cluster)
        except KafkaError as error:
            note_health(cluster, error)
        else:
            note_health(cluster, None)


def _retry_failures(cluster: Cluster) -> None:
    """All but those that wait for a person. Above all, a revocation is tried until it holds."""
    failed = {"cluster": cluster, "sync": Sync.FAILED}
    able = Credential.objects.filter(cluster=cluster, state=Credential.State.READY).values("workspace")
    unchecked = ApplicationPrefix.objects.filter(cluster=cluster, state=ApplicationPrefix.State.APPROVED)
    for rows in (
        Credential.objects.filter(**failed).exclude(state=Credential.State.REFUSED),
        Credential.objects.filter(cluster=cluster, sync=Sync.LIVE, workspace__in=unchecked.values("workspace")),
        Topic.objects.filter(**failed).exclude(state=Topic.State.FAILED).exclude(missing=True),
        Stop.objects.filter(**failed),
        Grant.objects.filter(**failed, ended_at__isnull=False),
        Grant.objects.filter(**failed, workspace__in=able, topic__missing=False),
    ):
        if rows.exists():
            with exclusive():
                rows.touch()


def _check_credentials(wire: Wire, cluster: Cluster) -> None:
    live = Credential.objects.filter(cluster=cluster, sync=Sync.LIVE)
    credentials = list(live.select_related("workspace"))
    if not credentials:
        return
    desired, wanted = desired_acls(cluster, credentials), desired_quotas(cluster, credentials)
    busy = {stamp.workspace_id for stamp in pending(cluster.pk).grants}
    found = acls.read_all(wire)
    principals = {acl.principal for acl in plan(desired, AclView(found, found), ledgers.load(credentials).keys()).acls}
    rates = quotas.read_all(wire) if any(wanted.values()) or any(each.quota for each in credentials) else {}
    broken = _broken_logins(wire, [each for each in credentials if each.is_ready and each.has_secret])
    for each in credentials:
        drifted = each.principal in principals and each.workspace_id not in busy
        if drifted or each in broken or quota_changes(wanted[each.username], rates.get(each.username, {}), each.quota):
            with exclusive():
                same = live.filter(pk=each.pk, revision=each.revision)
                # A ledger that has moved on means that an apply ran meanwhile, which explains the difference.
                if same.values_list("ledger", flat=True).first() == each.ledger:
                    same.update(suspect=each in broken)
                    same.touch()
    flagged = Grant.objects.filter(cluster=cluster, ended_at__isnull=False).exclude(still_allowed_by=[])
    loopholes.note(wire, cluster, list(flagged.select_related("topic")), credentials, found)


def _broken_logins(wire: Wire, credentials: list[Credential]) -> set[Credential]:
    shapes = users.read_all(wire) if credentials else {}
    tried = random.sample(credentials, min(LOGINS_PER_SWEEP, len(credentials)))
    misshapen = {each for each in credentials if shapes.get(each.username) != users.OUR_SHAPE}
    return misshapen | {each for each in tried if not logs_in(wire, each)}


def _check_topics(wire: Wire, cluster: Cluster) -> None:
    active = list(Topic.objects.filter(cluster=cluster, state=Topic.State.ACTIVE).defer("description"))
    rows = [row for row in active if row.sync != Sync.PENDING]
    listing = topics.read_all(wire)
    sightings = listing | topics.read(wire, [row.name for row in rows if row.name not in listing])
    readings = configs.read(wire, {row.name: row.config for row in rows if row.config and row.name in listing})
    present = {row: seen for row in rows if isinstance(seen := sightings[row.name], TopicFacts)}
    sightings |= {row.name: seen for row, seen in at_rest(wire, present).items()}
    for row in rows:
        if _differs(row, sightings[row.name], readings.get(row.name, {})):
            with exclusive():
                Topic.objects.filter(pk=row.pk, revision=row.revision).touch()
    ours = {row.name for row in active}
    others = {name: facts.partitions for name, facts in listing.items() if name not in ours}
    note(cluster, other_topics=len(others), other_partitions=sum(others.values()))
    for prefix in cluster.prefixes.filter(state=ApplicationPrefix.State.ACTIVE):
        note(prefix, topics={name: count for name, count in sorted(others.items()) if name.startswith(prefix.prefix)})


def _differs(row: Topic, seen: topics.Sighting, settings: Any) -> bool:
    if isinstance(seen, KafkaError):
        return False  # a failed read says nothing
    if seen is None or seen.id != row.kafka_id:
        return not row.missing
    if row.missing or seen != TopicFacts(seen.id, row.partitions, row.replicas):
        return True
    return not isinstance(settings, KafkaError) and config_drift(row.config, configs.overrides(settings)) != row.drift
