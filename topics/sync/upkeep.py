"""Active topics: writing what people changed here, and reporting what was changed by hand."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, platform_admin_ids, team_of
from topics.kafka import configs, topics
from topics.kafka.errors import KafkaError
from topics.kafka.values import Setting, TopicFacts
from topics.kafka.wire import Wire
from topics.models import Sync, Topic
from topics.sync.creation import load
from topics.sync.plan import config_drift
from topics.sync.verdicts import WAITING, Stamp, Verdict, conclude, read_until, stamp_of, verdict_for
from workspaces.writes import exclusive, record

Reading = dict[str, Setting] | KafkaError


def maintain(wire: Wire, stamps: Sequence[Stamp]) -> None:
    present = _locate(wire, load(stamps, Topic.State.ACTIVE))
    changes = {row.name: _changes(row) for row in present if row.unwritten}
    failures = configs.alter(wire, changes)
    conclude(Topic, {stamp_of(row): verdict_for(failures[row.name]) for row in present if row.name in failures})
    rows = [row for row in present if row.name not in failures]
    readings = read_until(
        lambda: configs.read(wire, {row.name: [*row.config, *row.unwritten] for row in rows}),
        lambda found: all(_has_arrived(row, found[row.name]) for row in rows),
    )
    for row in rows:
        reading = readings[row.name]
        if isinstance(reading, KafkaError):
            conclude(Topic, {stamp_of(row): verdict_for(reading)})
        elif _has_arrived(row, reading):
            _settle(row, present[row], config_drift(row.config, configs.overrides(reading)))
        else:
            conclude(Topic, {stamp_of(row): WAITING})


def _changes(topic: Topic) -> dict[str, str | None]:
    return {key: topic.config.get(key) for key in topic.unwritten}


def _has_arrived(topic: Topic, reading: Reading) -> bool:
    return isinstance(reading, KafkaError) or not config_drift(_changes(topic), configs.overrides(reading))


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
    with exclusive():
        unchanged = Topic.objects.filter(pk=topic.pk, revision=topic.revision)
        if not unchanged.update(sync=Sync.LIVE, sync_error="", unwritten=[], missing=False, drift=drift, **found):
            return
        if topic.missing:
            topic.grants.standing().touch()
        if found != (known := {"partitions": topic.partitions, "replicas": topic.replicas}):
            record(None, "topic.layout_found", topic, before=known, after=found)
        if news := {key: value for key, value in drift.items() if (key, value) not in topic.drift.items()}:
            record(None, "topic.drift_found", topic, before={key: topic.config[key] for key in news}, after=news)
            audience = [*team_of(topic.workspace), *platform_admin_ids()]
            notify(audience, Event.DRIFT, topic, topic.get_absolute_url(), ", ".join(news))
