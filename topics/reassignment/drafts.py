"""Plans before they are executed: generated or given, and shown beside the present layout."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from topics.kafka.layout import Layout
from topics.kafka.moves import read_ongoing
from topics.kafka.values import is_internal
from topics.kafka.wire import Wire
from topics.models import Cluster, Topic
from topics.reassignment import planner
from topics.reassignment.checking import Sight, check_counts, look, steps_for, synchronous_counts
from topics.reassignment.measuring import measure
from topics.reassignment.models import Target, cluster_of
from topics.reassignment.planner import Assignment
from topics.reassignment.plans import MAX_PARTITIONS, Step, label, refusal
from topics.services.reading import locate, reading
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.rights import Right
from workspaces.writes import reload


class Share(NamedTuple):
    """What one broker has of the plan's topics."""

    broker: int
    replicas_before: int
    replicas_after: int
    leaders_before: int
    leaders_after: int


class Draft(NamedTuple):
    target: Target
    layout: Layout  # of the plan's topics
    steps: list[Step]
    synchronous: dict[str, int]
    bytes_to_copy: int | None

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if step.before != step.after]

    @property
    def copies(self) -> int:
        return sum(len(step.adding) for step in self.steps)

    @property
    def current(self) -> Assignment:
        return {step.place: step.before for step in self.steps}

    @property
    def plan(self) -> Assignment:
        return {step.place: step.after for step in self.steps}

    @property
    def brokers(self) -> list[Share]:
        before = {place: each.replicas for place, each in self.layout.places()}
        sides = before.values(), (before | self.plan).values()
        counts = [Counter(broker for replicas in side for broker in replicas) for side in sides]
        counts += [Counter(replicas[0] for replicas in side) for side in sides]
        return [
            Share(broker, *(each[broker] for each in counts)) for broker in sorted({*self.layout.brokers, *counts[0]})
        ]

    @property
    def warnings(self) -> list[str]:
        lines = following(self.synchronous)
        if fewer := [step for step in self.steps if len(step.after) < len(step.before)]:
            lines.append(_("These partitions keep fewer copies of their records: %s.") % some(fewer))
        if crowded := [step for step in self.changes if self._racks(step.after) < self._racks_at_best(step)]:
            lines.append(_("These partitions lie in fewer racks than they could: %s.") % some(crowded))
        return lines

    def _racks(self, brokers: Iterable[int]) -> int:
        return len({self.layout.brokers[each].rack if each in self.layout.brokers else each for each in brokers})

    def _racks_at_best(self, step: Step) -> int:
        return min(len(step.after), self._racks(self.layout.brokers))


def following(synchronous: Mapping[str, int]) -> list[str]:
    wording = _("Synchronous replication of %(name)s follows: min.insync.replicas becomes %(count)d.")
    return [wording % {"name": name, "count": count} for name, count in synchronous.items()]


def some(steps: Sequence[Step]) -> str:
    return ", ".join(label(step.place) for step in steps[:10]) + f" (+{len(steps) - 10})" * (len(steps) > 10)


def may_plan(actor: User, target: Target) -> bool:
    return actor.rights.platform_admin or (
        isinstance(target, Topic) and actor.rights.has(Right.OWN, target.workspace_id)
    )


def planned_by(actor: User, target: Target) -> Target:
    target = reload(actor, target)
    if not may_plan(actor, target):
        raise PermissionDenied(_("Only a platform admin may do this, or an owner for their workspace's topic."))
    return target


def look_at(wire: Wire, target: Target, names: Collection[str] | None = None) -> Sight:
    """At the topic; or at these topics of the cluster, or all of them."""
    return Sight(read_ongoing(wire), locate(wire, target)) if isinstance(target, Topic) else look(wire, names)


def as_it_is(*, actor: User, topic: Topic) -> Draft:
    """A plan that changes nothing, to start editing from."""
    with reading(cluster_of(planned_by(actor, topic))) as wire:
        sight = look_at(wire, topic)
    if sight.ongoing.keys() & (current := dict(sight.layout.places())).keys():
        raise ConflictError(_("Its replicas are being moved. Wait until that has ended."))
    steps = [Step(*place, each.replicas, each.replicas) for place, each in current.items()]
    return Draft(topic, sight.layout, steps, {}, 0)


def review(*, actor: User, target: Target, wanted: Assignment, made_from: Assignment) -> Draft:
    target = planned_by(actor, target)
    for place in wanted if isinstance(target, Topic) else ():
        if place[0] != target.name:
            raise refusal(place, _("This plan is for the topic %s alone.") % target.name)
    with reading(cluster_of(target)) as wire:
        sight = look_at(wire, target, {name for name, _number in wanted})
        return _draft(wire, target, sight, steps_for(sight, wanted, made_from))


def generate(
    *,
    actor: User,
    target: Target,
    topics: Sequence[str] = (),
    brokers: Sequence[int] = (),
    without: Sequence[int] = (),
    replicas: int | None = None,
) -> Draft:
    """For a cluster it holds only the partitions that change. With no `topics` it is for all, Kafka's own too."""
    target = planned_by(actor, target)
    if replicas and isinstance(target, Cluster) and not topics:
        raise invalid("topics", _("Name the topics whose replica count is to change."))
    with reading(cluster_of(target)) as wire:
        sight = look_at(wire, target)
        sight = sight._replace(layout=_narrowed(sight.layout, topics))
        current = {place: each.replicas for place, each in sight.layout.places()}
        if moving := sight.ongoing.keys() & current.keys():
            raise refusal(min(moving), _("It is being moved already."))
        wanted = planner.plan(current, _brokers(sight.layout, brokers, without, replicas), replicas)
        if isinstance(target, Cluster):
            wanted = {place: found for place, found in wanted.items() if found != current[place]}
        if len(wanted) > MAX_PARTITIONS:
            raise invalid("topics", _("A plan has at most %d partitions. Make several.") % MAX_PARTITIONS)
        return _draft(wire, target, sight, steps_for(sight, wanted, {}))


def _narrowed(layout: Layout, patterns: Sequence[str]) -> Layout:
    """A wildcard at the start leaves Kafka's own topics out."""
    names: set[str] = set()
    for pattern in patterns:
        candidates = (name for name in layout.topics if pattern.startswith("_") or not is_internal(name))
        if not (found := [name for name in candidates if fnmatchcase(name, pattern)]):
            raise invalid("topics", _("“%s” matches no topic on the cluster.") % pattern[:300])
        names.update(found)
    return Layout(layout.brokers, {name: layout.topics[name] for name in sorted(names)}) if patterns else layout


def _brokers(layout: Layout, named: Sequence[int], without: Sequence[int], count: int | None) -> dict[int, str | None]:
    """A broker that is merely down is never emptied unasked."""
    holders = {broker for _place, each in layout.places() for broker in each.replicas}
    for field, ids, known in (("brokers", named, set()), ("without", without, holders)):
        if unknown := set(ids) - known - layout.brokers.keys():
            wording = _("There is no running broker %(id)d. These are running: %(running)s.")
            raise invalid(field, wording % {"id": min(unknown), "running": ", ".join(map(str, layout.brokers))})
    if not named and (down := holders - layout.brokers.keys() - set(without)):
        raise invalid("without", _("Broker %d is down. Wait for it, or name it here to empty it.") % min(down))
    chosen = {broker: layout.brokers[broker].rack for broker in named or layout.brokers if broker not in without}
    if (needed := count or max((len(each.replicas) for _place, each in layout.places()), default=1)) > len(chosen):
        wording = _("%(needed)d replicas need as many brokers, and the plan has %(count)d.")
        raise invalid("replicas", wording % {"needed": needed, "count": len(chosen)})
    return chosen


def _draft(wire: Wire, target: Target, sight: Sight, steps: list[Step]) -> Draft:
    cluster = cluster_of(target)
    synchronous = synchronous_counts(cluster, sight, steps)
    check_counts(wire, cluster, sight, steps, synchronous)
    return Draft(target, sight.layout, steps, synchronous, measure(wire, sight.layout, steps).total)
