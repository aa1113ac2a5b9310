"""Active topics: writing what people changed here, and reporting what was changed by hand."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, platform_admin_ids, team_of
from topics.kafka import configs, topics
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.moves import moving_topics
from topics.kafka.values import Setting, TopicFacts
from topics.kafka.wire import Wire
from topics.models import Sync, Topic
from topics.sync.creation import MARKER_KEY, load
from topics.sync.plan import config_drift
from topics.sync.verdicts import WAITING, Stamp, Verdict, conclude, read_until, stamp_of, verdict_for
from workspaces.writes import exclusive, record

Reading = dict[str, Setting] | KafkaError


def maintain(wire: Wire, stamps: Sequence[Stamp]) -> None:
    present = at_rest(wire, _locate(wire, load(stamps, Topic.State.ACTIVE)))
    failures = _write(wire, present)
    conclude(Topic, {stamp_of(row): verdict_for(failures[row.name]) for row in present if row.name in failures})
    rows = [row for row in present if row.name not in failures]
    if growing := [row for row in rows if _is_short(row, present[row])]:
        present |= read_until(
            lambda: _fewest(wire, growing), lambda seen: not any(_is_short(*each) for each in seen.items())
        )
    readings = read_until(
        lambda: configs.read(wire, {row.name: [*row.config, *row.unwritten] or [MARKER_KEY] for row in rows}),
        lambda found: all(_has_arrived(row, found[row.name]) for row in rows),
    )
    with exclusive():
        for row in rows:
            reading = readings[row.name]
            if isinstance(reading, KafkaError):
                conclude(Topic, {stamp_of(row): verdict_for(reading)})
            elif _has_arrived(row, reading) and not _is_short(row, present[row]):
                _settle(row, present[row], config_drift(row.config, configs.overrides(reading)))
            else:
                conclude(Topic, {stamp_of(row): WAITING})


def _write(wire: Wire, present: dict[Topic, TopicFacts]) -> dict[str, KafkaError]:
    changes = {row.name: config_changes(row) for row in present if row.unwritten}
    counts = {row.name: row.partitions for row, facts in present.items() if _is_short(row, facts)}
    if wire.login.read_only:
        return dict.fromkeys([*changes, *counts], UnavailableError(Problem.READ_ONLY))
    # Kafka would give new partitions as many replicas as a moving one has for the moment.
    held = dict.fromkeys(counts.keys() & moving_topics(wire) if counts else (), UnavailableError(Problem.MOVING))
    counts = {name: count for name, count in counts.items() if name not in held}
    return held | configs.alter(wire, changes) | topics.expand(wire, counts)


def at_rest(wire: Wire, present: dict[Topic, TopicFacts]) -> dict[Topic, TopicFacts]:
    """While a topic is being moved, Kafka counts its old and its new replicas together. It keeps its count then."""
    moving = moving_topics(wire) if any(row.replicas != seen.replicas for row, seen in present.items()) else ()
    return {row: seen._replace(replicas=row.replicas) if row.name in moving else seen for row, seen in present.items()}


def _is_short(topic: Topic, facts: TopicFacts) -> bool:
    return topic.expanding and facts.partitions < topic.partitions


def _fewest(wire: Wire, rows: list[Topic]) -> dict[Topic, TopicFacts]:
    """Each topic as the broker that lags most sees it."""
    views = topics.read_everywhere(wire, [row.name for row in rows])
    sightings = {row: [seen for view in views if isinstance(seen := view[row.name], TopicFacts)] for row in rows}
    return {row: min(seen) for row, seen in sightings.items() if seen}


def config_changes(topic: Topic) -> dict[str, str | None]:
    return {key: topic.config.get(key) for key in topic.unwritten}


def _has_arrived(topic: Topic, reading: Reading) -> bool:
    return isinstance(reading, KafkaError) or not config_drift(config_changes(topic), configs.overrides(reading))


def _locate(wire: Wire, rows: list[Topic]) -> dict[Topic, TopicFacts]:
    """The topics that Kafka has under their recorded IDs. One is missing only if every broker says so."""
    views = topics.read_everywhere(wire, [row.name for row in rows]) if rows else []
    present = {}
    for row in rows:
        sightings = [view[row.name] for view in views]
        if ours := [seen for seen in sightings if isinstance(seen, TopicFacts) and seen.id == row.kafka_id]:
            present[row] = max(ours)
        elif errors := [seen for seen in sightings if isinstance(seen, KafkaError)]:
            conclude(Topic, {stamp_of(row): verdict_for(errors[0])})
        else:
            _report_missing(row, replaced=any(sightings))
    return present


def _report_missing(topic: Topic, *, replaced: bool) -> None:
    """Its ACLs are withdrawn meanwhile, or they would open whichever topic takes the name next."""
    reason = _("It was deleted on Kafka by hand.")
    if replaced:
        reason = _("It was deleted on Kafka by hand, and another topic has its name now.")
    with exclusive():
        if Topic.objects.filter(pk=topic.pk, revision=topic.revision, missing=False).update(missing=True):
            topic.grants.standing().touch()
        conclude(Topic, {stamp_of(topic): Verdict(Sync.FAILED, reason)})


def _settle(topic: Topic, facts: TopicFacts, drift: dict[str, str | None]) -> None:
    found = {"partitions": facts.partitions, "replicas": facts.replicas}
    settled = {"sync": Sync.LIVE, "sync_error": "", "unwritten": [], "missing": False, "expanding": False}
    if not Topic.objects.filter(pk=topic.pk, revision=topic.revision).update(drift=drift, **settled, **found):
        return
    if topic.missing:
        topic.grants.standing().touch()
    if found != (known := {"partitions": topic.partitions, "replicas": topic.replicas}):
        record(None, "topic.layout_found", topic, before=known, after=found)
    if news := {key: value for key, value in drift.items() if (key, value) not in topic.drift.items()}:
        record(None, "topic.drift_found", topic, before={key: topic.config[key] for key in news}, after=news)
        audience = [*team_of(topic.workspace), *platform_admin_ids()]
        notify(audience, Event.DRIFT, topic, topic.get_absolute_url(), ", ".join(news))
