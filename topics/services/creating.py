"""Creating a topic: at once, or by request where the cluster's policy asks for approval."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from topics.kafka import topics as kafka_topics
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.values import NewTopic
from topics.models import Action, Cluster, Grant, Permission, Terms, Topic, WithRequest
from topics.models.topic import HOUR_MS
from topics.services import proposals, rules
from topics.services.credentials import pick_cluster, require_open
from topics.services.extras import add_attachments, parse_tags, remember_tags
from topics.services.grants import start_grant
from topics.services.reading import if_reachable
from topics.services.terms import parse_ips
from topics.sync.reasons import explain
from workspaces.base.uploads import Upload
from workspaces.errors import invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.text import tidy
from workspaces.writes import advance, create, operation, reload

DEFAULT_RETENTION_HOURS = 72
DEFAULT_MESSAGE_BYTES = 10 * 1024 * 1024
_FIELD_AT_FAULT = {Problem.BAD_PARTITIONS: "partitions", Problem.BAD_CONFIG: "config"}
_DETAILS = ("description", "ordered", "daily_volume", "peak_rate", "tags")


def create_topic(
    *,
    actor: User,
    workspace: Workspace,
    name: str,
    cluster: Cluster | None = None,
    permission: str = Permission.BOTH,
    partitions: int | None = None,
    replicas: int | None = None,
    ips: Iterable[str] = (),
    owners: Sequence[str] = (),
    attachments: Sequence[Upload] = (),
    **more: Any,
) -> WithRequest:
    """`more` holds `_DETAILS` and the arguments of `_config`. Kafka is asked first whether it would take it."""
    workspace = reload(actor, workspace, "organization")
    actor.rights.require(Right.DEVELOP, workspace.pk)
    cluster = pick_cluster(actor, workspace, cluster)
    details = {field: more.pop(field) for field in _DETAILS if field in more}
    topic = Topic(workspace=workspace, cluster=cluster, name=tidy(name), name_key=Topic.key_of(tidy(name)), **details)
    topic.tags = parse_tags(actor, topic.tags)
    topic.partitions = (1 if topic.ordered else cluster.min_partitions) if partitions is None else partitions
    topic.replicas = max(cluster.default_replicas, cluster.min_replicas) if replicas is None else replicas
    terms = Terms(permission, parse_ips(cluster, ips), [])
    if terms.ips and not Permission(permission).produces:
        raise invalid("ips", _("This list is for producers, and the workspace may only consume."))
    _check(topic)
    rules.check_required(cluster, details | {"ips": terms.ips, "owners": owners})
    topic.config = _config(cluster, topic.replicas, **more)
    _ask_kafka(topic)
    return _save_new(actor=actor, topic=topic, terms=terms, owners=owners, attachments=attachments)


def _check(topic: Topic) -> None:
    require_open(topic.cluster, topic.workspace, "cluster")
    rules.check_name(topic)
    rules.check_partitions(topic, topic.partitions)
    rules.check_replicas(topic.cluster, topic.replicas)


@operation
def _save_new(
    *, actor: User, topic: Topic, terms: Terms, owners: Sequence[str], attachments: Sequence[Upload]
) -> WithRequest:
    actor.rights.require(Right.DEVELOP, topic.workspace_id)
    topic.cluster.refresh_from_db()
    _check(topic)
    needs_approval = Action.CREATE in topic.cluster.needs_approval
    topic.state = Topic.State.REQUESTED if needs_approval else Topic.State.CREATING
    action = "topic.requested" if needs_approval else "topic.created"
    create(
        actor, action, topic, "cluster", "partitions", "replicas", "config", *(f for f in _DETAILS if getattr(topic, f))
    )
    topic.owners.set(rules.find_owners(topic.workspace, owners))
    remember_tags(topic.tags, topic.workspace.organization_id)
    add_attachments(actor, topic, attachments)
    if needs_approval:
        return WithRequest(topic, proposals.propose(actor, Action.CREATE, topic, terms._asdict(), ""))
    start_own_grants(actor, topic, terms)
    return WithRequest(topic, None)


def start_own_grants(actor: User, topic: Topic, terms: Terms) -> None:
    """The IP list binds only the producers."""
    if terms.ips and terms.permission == Permission.BOTH:
        start_grant(actor, topic, topic.workspace, Grant.Kind.OWN, terms._replace(permission=Permission.PRODUCE))
        terms = Terms(Permission.CONSUME, [], [])
    start_grant(actor, topic, topic.workspace, Grant.Kind.OWN, terms)


def approve_topic(actor: User, topic: Topic, terms: Terms, cluster: Cluster, partitions: int) -> None:
    """On the cluster and with the partitions that the platform admin picked, within that cluster's policy."""
    changes: dict[str, Any] = topic.touched() | {"cluster": cluster, "partitions": partitions}
    if cluster.pk != topic.cluster_id:
        replicas = (
            topic.replicas if cluster.min_replicas <= topic.replicas <= cluster.brokers else cluster.default_replicas
        )
        follows = {"min.insync.replicas": str(replicas)} if topic.sync_replication else {}
        changes |= {"replicas": replicas, "config": topic.config | follows}
    placed = copy(topic)
    for field, value in changes.items():
        setattr(placed, field, value)
    _check(placed)
    rules.check_ranges(cluster, placed.replicas, placed.config)
    advance(actor, "topic.approved", topic.approve, changes=changes, audited=("cluster", "partitions", "replicas"))
    start_own_grants(actor, topic, terms._replace(ips=parse_ips(cluster, terms.ips)))


def _config(
    cluster: Cluster,
    replicas: int,
    *,
    retention_hours: int | None = None,
    compacted: bool = False,
    sync_replication: bool = False,
    sync_flush: bool = False,
    config: Mapping[str, object] | None = None,
) -> dict[str, str]:
    """The form's plain choices as Kafka's keys, with any keys that were given outright."""
    try:
        given = rules.parse_config(cluster, replicas, config or {})
    except ValidationError as error:
        raise ValidationError({"config": [f"{key}: {found[0]}" for key, found in error.message_dict.items()]}) from None
    if empty := [key for key, value in given.items() if value is None]:
        raise invalid("config", _("%s has no value.") % empty[0])
    chosen = {}
    if retention_hours is not None:
        if compacted:
            raise invalid("retention_hours", _("A compacted topic keeps each key's latest record, however old."))
        try:
            rules.check_retention(cluster, retention_hours * HOUR_MS)
        except ValidationError as error:
            raise invalid("retention_hours", error.messages[0]) from None
        chosen["retention.ms"] = str(retention_hours * HOUR_MS)
    switches = {"cleanup.policy": compacted and "compact", "flush.messages": sync_flush and "1"}
    switches["min.insync.replicas"] = sync_replication and str(replicas)
    chosen |= {key: value for key, value in switches.items() if isinstance(value, str)}
    if clash := [key for key, value in chosen.items() if given.get(key, value) != value]:
        raise invalid("config", _("%s contradicts another field.") % clash[0])
    defaults = {"max.message.bytes": str(min(DEFAULT_MESSAGE_BYTES, cluster.max_message_bytes))}
    if (chosen | given).get("cleanup.policy") != "compact":
        defaults["retention.ms"] = str(default_retention_hours(cluster) * HOUR_MS)
    return {key: str(value) for key, value in (defaults | chosen | given).items()}


def default_retention_hours(cluster: Cluster) -> int:
    hours = max(DEFAULT_RETENTION_HOURS, cluster.min_retention_hours)
    return min(hours, cluster.max_retention_hours or hours)


def _ask_kafka(topic: Topic) -> None:
    cluster = topic.cluster
    wanted = NewTopic(topic.name, topic.partitions, topic.replicas, topic.config)
    outcome = if_reachable(cluster, lambda wire: kafka_topics.create(wire, [wanted], dry_run=True)[topic.name])
    if outcome is None or isinstance(outcome, UnavailableError):
        if topic.replicas > cluster.brokers:
            raise rules.bad_replicas(cluster)
    elif isinstance(outcome, KafkaError):
        if outcome.problem == Problem.BAD_REPLICAS:
            raise rules.bad_replicas(cluster)
        rules.check_name(topic)  # the clash may be with a twin request
        raise invalid(_FIELD_AT_FAULT.get(outcome.problem, "name"), explain(outcome))
