"""Creating and deleting topics.

A topic is created with its row's random marker as `segment.jitter.ms`, and loses it once its ID is
recorded. So after a crash in between, the portal can tell its own topic from a stranger's of that name.
"""

from collections.abc import Sequence

from django.utils import timezone

from topics.kafka import configs, topics
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.values import NewTopic, TopicFacts
from topics.kafka.wire import Wire
from topics.models import Sync, Topic
from topics.sync.reasons import explain
from topics.sync.verdicts import WAITING, Stamp, conclude, read_until, report_failure, stamp_of, verdict_for
from workspaces.signals import ending
from workspaces.writes import advance, exclusive

MARKER_KEY = "segment.jitter.ms"


def load(stamps: Sequence[Stamp], state: str) -> list[Topic]:
    return list(Topic.objects.filter(pk__in=[stamp.pk for stamp in stamps], state=state, sync=Sync.PENDING))


def create(wire: Wire, stamps: Sequence[Stamp]) -> None:
    rows = load(stamps, Topic.State.CREATING)
    if not rows:
        return
    wanted = [NewTopic(r.name, r.partitions, r.replicas, r.config | {MARKER_KEY: str(r.marker)}) for r in rows]
    outcomes = topics.create(wire, wanted)
    for row in rows:
        outcome = outcomes[row.name]
        if isinstance(outcome, KafkaError) and outcome.problem == Problem.EXISTS:
            outcome = _recognize(wire, row, wait=True) or outcome
        if isinstance(outcome, UnavailableError):
            conclude(Topic, {stamp_of(row): verdict_for(outcome)})
        else:
            _record_creation(row.pk, outcome)
    if made := {name for name, outcome in outcomes.items() if isinstance(outcome, TopicFacts)}:
        read_until(
            lambda: topics.read_everywhere(wire, made),
            lambda views: all(_id(view[name]) == _id(outcomes[name]) for view in views for name in made),
        )


def _id(sighting: topics.Sighting) -> object:
    return sighting.id if isinstance(sighting, TopicFacts) else None


def _recognize(wire: Wire, topic: Topic, *, wait: bool) -> TopicFacts | KafkaError | None:
    """The topic of that name, if it bears this row's marker. An error if that can't be told."""
    name = topic.name
    found = read_until(lambda: topics.read(wire, [name])[name], lambda seen: seen is not None or not wait)
    if not isinstance(found, TopicFacts):
        return found or (UnavailableError(Problem.BUSY) if wait else None)
    settings = configs.read(wire, {name: [MARKER_KEY]})[name]
    if isinstance(settings, KafkaError):
        return settings
    return found if configs.overrides(settings).get(MARKER_KEY) == str(topic.marker) else None


def _record_creation(pk: int, outcome: TopicFacts | KafkaError) -> None:
    with exclusive():
        topic = Topic.objects.select_related("workspace").get(pk=pk)
        if topic.state != Topic.State.CREATING:  # deleted meanwhile
            Topic.objects.filter(pk=pk).update(kafka_id=_id(outcome))
        elif isinstance(outcome, TopicFacts):
            changes = {"kafka_id": outcome.id, "unwritten": [*topic.unwritten, MARKER_KEY], "sync_error": ""}
            advance(None, "topic.activated", topic.activate, changes=changes, audited=("kafka_id",))
            topic.grants.standing().touch()
        else:
            reason = explain(outcome)
            advance(None, "topic.failed", topic.fail, changes={"sync": Sync.FAILED, "sync_error": reason})
            report_failure(topic, reason)
            ending.send(Topic, instance=topic, actor=None, reason=reason)
            topic.grants.standing().touch()
            topic.grants.standing().update(ended_at=timezone.now())


def delete(wire: Wire, stamps: Sequence[Stamp]) -> None:
    """Only a row in the state `deleting` leads here, and only its own topic ID is deleted."""
    rows = load(stamps, Topic.State.DELETING)
    errors: dict[int, KafkaError] = {}
    for row in rows:
        if row.kafka_id is None:
            found = _recognize(wire, row, wait=False)
            if isinstance(found, KafkaError):
                errors[row.pk] = found
            elif found:
                row.kafka_id = found.id
    doomed = {row.kafka_id: row for row in rows if row.kafka_id}
    if doomed:
        errors |= {doomed.pop(topic_id).pk: error for topic_id, error in topics.delete(wire, doomed).items()}
    lingering = read_until(lambda: _still_there(wire, list(doomed.values())), lambda ids: not ids)
    with exclusive():
        for row in rows:
            if row.pk in errors or row.pk in lingering:
                conclude(Topic, {stamp_of(row): verdict_for(errors[row.pk]) if row.pk in errors else WAITING})
            else:
                changes = {"sync": Sync.LIVE, "sync_error": "", "kafka_id": row.kafka_id}
                advance(None, "topic.deleted", row.finish_deleting, changes=changes)


def _still_there(wire: Wire, rows: list[Topic]) -> set[int]:
    views = topics.read_everywhere(wire, [row.name for row in rows]) if rows else []
    return {row.pk for row in rows for view in views if _id(view[row.name]) == row.kafka_id}
