"""Creating, describing and deleting topics."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from topics.kafka import topics as kafka_topics
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.values import NewTopic
from topics.models import Cluster, Grant, Permission, Topic
from topics.models.topic import HOUR_MS
from topics.services import rules
from topics.services.credentials import pick_cluster
from topics.services.grants import end_grant, start_grant, tell_of_ending
from topics.services.reading import if_reachable
from topics.sync.reasons import explain
from topics.sync.tasks import apply_on_commit
from workspaces.errors import invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.signals import ending, impact_of
from workspaces.text import tidy
from workspaces.writes import advance, create, edit, operation, reload

DEFAULT_RETENTION_HOURS = 72
DEFAULT_MESSAGE_BYTES = 10 * 1024 * 1024
_FIELD_AT_FAULT = {Problem.BAD_PARTITIONS: "partitions", Problem.BAD_CONFIG: "config"}


def create_topic(
    *,
    actor: User,
    workspace: Workspace,
    name: str,
    cluster: Cluster | None = None,
    description: str = "",
    permission: str = Permission.BOTH,
    partitions: int | None = None,
    replicas: int | None = None,
    **settings: Any,
) -> Topic:
    """`settings` are those of `_config`. Kafka is asked first whether it would take the topic."""
    workspace = reload(actor, workspace)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    cluster = pick_cluster(actor, cluster)
    name = tidy(name)
    topic = Topic(workspace=workspace, cluster=cluster, name=name, name_key=Topic.key_of(name), description=description)
    topic.partitions = cluster.min_partitions if partitions is None else partitions
    topic.replicas = cluster.default_replicas if replicas is None else replicas
    rules.check_name(cluster, workspace, name)
    rules.check_partitions(cluster, topic.partitions)
    topic.config = _config(cluster, topic.replicas, **settings)
    _ask_kafka(topic)
    return _save_new(actor=actor, topic=topic, permission=permission)


@operation
def _save_new(*, actor: User, topic: Topic, permission: str) -> Topic:
    actor.rights.require(Right.DEVELOP, topic.workspace_id)
    rules.check_name(topic.cluster, topic.workspace, topic.name)
    create(actor, "topic.created", topic, "cluster", "description", "partitions", "replicas", "config")
    start_grant(actor, topic, topic.workspace, Grant.Kind.OWN, permission)
    return topic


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
    defaults = {"max.message.bytes": str(DEFAULT_MESSAGE_BYTES)}
    if (chosen | given).get("cleanup.policy") != "compact":
        defaults["retention.ms"] = str(default_retention_hours(cluster) * HOUR_MS)
    return {key: value for key, value in (defaults | chosen | given).items() if value is not None}


def default_retention_hours(cluster: Cluster) -> int:
    hours = max(DEFAULT_RETENTION_HOURS, cluster.min_retention_hours)
    return min(hours, cluster.max_retention_hours or hours)


def _ask_kafka(topic: Topic) -> None:
    cluster = topic.cluster
    too_many = invalid("replicas", _("There can be 1 to %d replicas: one for each running broker.") % cluster.brokers)
    if not 0 < topic.replicas < 1000:
        raise too_many
    wanted = NewTopic(topic.name, topic.partitions, topic.replicas, topic.config)
    outcome = if_reachable(cluster, lambda wire: kafka_topics.create(wire, [wanted], dry_run=True)[topic.name])
    if outcome is None or isinstance(outcome, UnavailableError):
        if topic.replicas > cluster.brokers:
            raise too_many
    elif isinstance(outcome, KafkaError):
        if outcome.problem == Problem.BAD_REPLICAS:
            raise too_many
        rules.check_name(cluster, topic.workspace, topic.name)  # the clash may be with a twin request
        raise invalid(_FIELD_AT_FAULT.get(outcome.problem, "name"), explain(outcome))


@operation
def describe_topic(*, actor: User, topic: Topic, description: str) -> Topic:
    topic = reload(actor, topic, "workspace", "cluster")
    actor.rights.require(Right.DEVELOP, topic.workspace_id)
    return edit(actor, "topic.edited", topic, {"description": description})


def deletion_impact(topic: Topic) -> list[str]:
    shares = topic.grants.standing().filter(kind=Grant.Kind.SHARE).values_list("workspace__slug", flat=True)
    return [_("The share with %s ends.") % slug for slug in shares] + impact_of(topic)


@operation
def delete_topic(*, actor: User, topic: Topic, confirm: str) -> Topic:
    topic = reload(actor, topic, "workspace", "cluster")
    actor.rights.require(Right.OWN, topic.workspace_id)
    if tidy(confirm) != topic.name:
        raise invalid("confirm", _("Type the topic's name, “%s”, to confirm.") % topic.name)
    start_deleting(actor, topic)
    return topic


def start_deleting(actor: User, topic: Topic) -> None:
    """For a service that has authorized the actor."""
    changes = topic.touched() | {"missing": False, "drift": {}}
    advance(actor, "topic.deletion_confirmed", topic.start_deleting, changes=changes, audited=("kafka_id",))
    reason = _("The topic was deleted.")
    ending.send(Topic, instance=topic, actor=actor, reason=reason)
    for grant in topic.grants.standing().select_related("workspace"):
        end_grant(actor, grant, reason)
        if grant.kind == Grant.Kind.SHARE:
            tell_of_ending(actor, grant.workspace, topic, grant.get_absolute_url(), reason)
    apply_on_commit(topic.cluster_id)
