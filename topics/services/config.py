"""Reading and changing a topic's configuration, and settling what was changed by hand."""

from collections.abc import Mapping

from django.core.exceptions import PermissionDenied, ValidationError
from django.utils.translation import gettext as _

from topics.kafka import configs
from topics.kafka.errors import KafkaError, Problem
from topics.kafka.values import Setting
from topics.models import Action, Topic, WithRequest
from topics.services import proposals, rules
from topics.services.effects import loss_by
from topics.services.grants import require_usable
from topics.services.reading import if_reachable, reading
from topics.services.topics import start_deleting
from topics.sync.creation import MARKER_KEY
from topics.sync.reasons import explain
from topics.sync.waking import apply_on_commit
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.rights import Right
from workspaces.writes import advance, operation, record, reload


def describe_config(*, actor: User, topic: Topic) -> dict[str, Setting]:
    """Every key, as Kafka has it now. A value that is still on its way there has the source "pending"."""
    topic = reload(actor, topic, "workspace", "cluster")
    if not topic.is_open_to(actor):
        raise PermissionDenied(_("Only those who own or use the topic may see its configuration."))
    require_usable(topic)
    if topic.state == Topic.State.CREATING:
        return {key: Setting(value, "pending") for key, value in sorted(topic.config.items())}
    with reading(topic.cluster) as wire:
        found = configs.read(wire, {topic.name: None})[topic.name]
        if isinstance(found, KafkaError):
            raise found
    waiting = [key for key in topic.unwritten if key != MARKER_KEY or key in topic.config]
    return dict(sorted((found | {key: Setting(topic.config.get(key), "pending") for key in waiting}).items()))


def change_config(*, actor: User, topic: Topic, changes: Mapping[str, object], reason: str = "") -> WithRequest:
    """Only the keys given are written. None removes an override."""
    topic = _developed(actor, topic)
    parsed = rules.parse_config(topic.cluster, topic.replicas, changes)
    if parsed and topic.state == Topic.State.ACTIVE:
        failures = if_reachable(topic.cluster, lambda wire: configs.alter(wire, {topic.name: parsed}, dry_run=True))
        for error in (failures or {}).values():
            if error.problem in (Problem.BAD_CONFIG, Problem.REFUSED):
                raise invalid(next((key for key in parsed if key in error.detail), "config"), explain(error))
        _check_inherited_retention(topic, parsed)
    return _save_config(actor=actor, topic=topic, changes=parsed, reason=reason)


def config_impact(*, actor: User, topic: Topic, changes: Mapping[str, object]) -> list[str]:
    """The records that these changes would cost, and whom that hits."""
    topic = _developed(actor, topic)
    return loss_by(topic, rules.parse_config(topic.cluster, topic.replicas, changes))


def _check_inherited_retention(topic: Topic, changes: Mapping[str, str | None]) -> None:
    """Else removing the override would be a way round the cluster's range."""
    after = topic.config | changes
    if changes.keys() & {"retention.ms", "cleanup.policy"} and not after.get("retention.ms"):
        inherited = if_reachable(topic.cluster, configs.inherited_retention)
        if inherited is not None and after.get("cleanup.policy") != "compact":
            try:
                rules.check_retention(topic.cluster, inherited)
            except ValidationError as error:
                raise invalid(
                    "retention.ms", _("The broker's own value is outside policy. %s") % error.messages[0]
                ) from None


@operation
def _save_config(*, actor: User, topic: Topic, changes: dict[str, str | None], reason: str) -> WithRequest:
    topic = _developed(actor, topic)
    if Action.CONFIGURE in topic.cluster.needs_approval and _news(topic, changes):
        return WithRequest(topic, proposals.propose(actor, Action.CONFIGURE, topic, _news(topic, changes), reason))
    write_config(actor, topic, changes)
    return WithRequest(topic, None)


def _news(topic: Topic, changes: Mapping[str, str | None]) -> dict[str, str | None]:
    same = {key for key, value in changes.items() if value is not None and topic.config.get(key) == value}
    return {key: value for key, value in changes.items() if key not in same or key in topic.drift}


def write_config(actor: User, topic: Topic, changes: Mapping[str, str | None]) -> None:
    """For a service that has authorized the actor and checked the values."""
    if not (changes := _news(topic, changes)):
        return
    before = {key: topic.drift.get(key, topic.config.get(key)) for key in changes}
    topic.change(
        config={key: value for key, value in (topic.config | changes).items() if value is not None},
        unwritten=sorted({*topic.unwritten, *changes}),
        drift={key: value for key, value in topic.drift.items() if key not in changes},
    )
    record(actor, "topic.configured", topic, before=before, after=changes)
    apply_on_commit(topic.cluster_id)


def _developed(actor: User, topic: Topic) -> Topic:
    topic = reload(actor, topic, "workspace", "cluster")
    actor.rights.require(Right.DEVELOP, topic.workspace_id)
    require_usable(topic)
    return topic


def may_settle(actor: User, topic: Topic) -> bool:
    return actor.rights.platform_admin or actor.rights.has(Right.OWN, topic.workspace_id)


@operation
def accept_drift(*, actor: User, topic: Topic) -> Topic:
    """Take Kafka's side: keep the values that were set by hand, or let go of a topic that is gone."""
    topic = _drifted(actor, topic)
    if topic.missing:
        record(actor, "topic.loss_accepted", topic)
        start_deleting(actor, topic)
    else:
        before = {key: topic.config[key] for key in topic.drift}
        record(actor, "topic.drift_accepted", topic, before=before, after=topic.drift)
        config = {key: value for key, value in (topic.config | topic.drift).items() if value is not None}
        topic.change(config=config, drift={})
        apply_on_commit(topic.cluster_id)
    return topic


@operation
def revert_drift(*, actor: User, topic: Topic) -> Topic:
    """Take the portal's side: write its values again, or make a topic that is gone anew, empty."""
    topic = _drifted(actor, topic)
    if topic.missing:
        changes = topic.touched() | {"missing": False, "drift": {}, "kafka_id": None}
        advance(actor, "topic.recreated", topic.recreate, changes=changes, audited=("kafka_id",))
        topic.grants.standing().touch()
        apply_on_commit(topic.cluster_id)
    else:
        write_config(actor, topic, {key: topic.config[key] for key in topic.drift})
    return topic


def _drifted(actor: User, topic: Topic) -> Topic:
    topic = reload(actor, topic, "workspace", "cluster")
    if not may_settle(actor, topic):
        raise PermissionDenied(_("Only an owner of the workspace or a platform admin may do this."))
    if not (topic.missing or topic.drift):
        raise ConflictError(_("Kafka and the portal agree about this topic."))
    return topic
