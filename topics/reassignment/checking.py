"""Whether a plan fits the cluster as it is now. It is checked when it is given, and again when it starts."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from topics.kafka import configs
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.layout import Layout, Place, read_layout
from topics.kafka.moves import Ongoing, read_ongoing
from topics.kafka.wire import Wire
from topics.models import Cluster, Topic
from topics.reassignment.models import Reassignment
from topics.reassignment.planner import Assignment
from topics.reassignment.plans import Step, refusal

MINIMUM = "min.insync.replicas"


class Sight(NamedTuple):
    ongoing: dict[Place, Ongoing]
    layout: Layout

    def at_rest(self, name: str) -> list[list[int]]:
        """Each partition's replicas. One that is moving counts by its smaller side."""
        return [
            min(self.ongoing.get((name, number), [each.replicas]), key=len)
            for number, each in enumerate(self.layout.topics[name].partitions)
        ]


def look(wire: Wire, names: Collection[str] | None) -> Sight:
    """In this order, a move that ends in between is still seen as one."""
    return Sight(read_ongoing(wire), read_layout(wire, names))


def minimums(wire: Wire, names: Iterable[str]) -> dict[str, int]:
    """How many replicas must be in sync for each to take writes. A topic that can't be read is left out."""
    found = configs.read(wire, dict.fromkeys(names, (MINIMUM,)))
    return {name: int(each[MINIMUM].value or 1) for name, each in found.items() if not isinstance(each, KafkaError)}


def steps_for(sight: Sight, wanted: Assignment, made_from: Assignment) -> list[Step]:
    """One for each entry, whether it changes anything or not."""
    return [_step(sight, place, replicas, made_from.get(place)) for place, replicas in sorted(wanted.items())]


def _step(sight: Sight, place: Place, replicas: list[int], made_from: list[int] | None) -> Step:
    layout = sight.layout
    if place[0] not in layout.topics:
        raise refusal(place, _("The cluster has no such topic."))
    if (partition := layout.at(place)) is None:
        raise refusal(place, _("The topic has the partitions 0 to %d.") % (len(layout.topics[place[0]].partitions) - 1))
    if place in sight.ongoing:
        raise refusal(place, _("It is being moved already."))
    if made_from is not None and made_from != partition.replicas:
        wording = _("Its replicas have changed from %(then)s to %(now)s since the plan was made.")
        raise refusal(place, wording % {"then": made_from, "now": partition.replicas})
    step = Step(*place, partition.replicas, replicas)
    if absent := [broker for broker in step.adding if broker not in layout.brokers]:
        wording = _("There is no running broker %(id)d. These are running: %(running)s.")
        raise refusal(place, wording % {"id": absent[0], "running": ", ".join(map(str, layout.brokers))})
    if set(replicas) != set(step.before) and partition.leader is None:
        raise refusal(place, _("It has no leader, so there is nothing to copy from."))
    if set(replicas) != set(step.before) and not set(replicas) & layout.brokers.keys():
        raise refusal(place, _("None of the brokers that it would keep is running."))
    return step


def synchronous_counts(cluster: Cluster, sight: Sight, steps: Sequence[Step]) -> dict[str, int]:
    """Of the topics with synchronous replication whose partitions all end up with one new count."""
    after = {step.place: step.after for step in steps}
    resized = {step.topic for step in steps if len(step.after) != len(step.before)}
    found = {}
    for topic in managed(cluster, sight.layout, resized):
        counts = {len(after.get((topic.name, n), replicas)) for n, replicas in enumerate(sight.at_rest(topic.name))}
        if topic.sync_replication and len(counts) == 1:
            found[topic.name] = counts.pop()
    return found


def managed(cluster: Cluster, layout: Layout, names: Collection[str]) -> list[Topic]:
    """Those of these topics that are the portal's."""
    ids = [layout.topics[name].id for name in names if name in layout.topics]
    return list(cluster.topics.filter(state=Topic.State.ACTIVE, kafka_id__in=ids).select_related("workspace"))


def check_counts(wire: Wire, cluster: Cluster, sight: Sight, steps: Sequence[Step], lowered: Collection[str]) -> None:
    """Kafka itself lets a topic shrink until it can take no write. The minimum of `lowered` follows instead."""
    shrinking = [step for step in steps if len(step.after) < len(step.before)]
    least = minimums(wire, names := {step.topic for step in shrinking})
    ours = {topic.name: int(topic.config.get(MINIMUM, 1)) for topic in managed(cluster, sight.layout, names)}
    for step in shrinking:
        if step.topic not in least:
            raise UnavailableError(Problem.BUSY, step.topic)
        if step.topic in ours and len(step.after) < cluster.min_replicas:
            raise refusal(step.place, _("This cluster's policy asks for at least %d replicas.") % cluster.min_replicas)
        if step.topic not in lowered and len(step.after) < (needed := max(least[step.topic], ours.get(step.topic, 1))):
            raise refusal(step.place, _("With min.insync.replicas at %d, it could take no write.") % needed)


def check_free(move: Reassignment) -> None:
    """That no other reassignment has any of its partitions."""
    places = {step.place for step in move.steps}
    for other in Reassignment.objects.under_way().filter(cluster=move.cluster_id).exclude(pk=move.pk):
        for step in other.steps:
            if step.place in places:
                raise refusal(step.place, _("Reassignment %d is changing it.") % other.pk)
