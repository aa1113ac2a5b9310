"""Choosing leaders. Kafka elects only a partition's first replica, so each of these reorders and then elects."""

from collections import Counter

from django.utils.translation import gettext as _

from topics.kafka.layout import Partition, Place
from topics.models import Cluster, Topic
from topics.reassignment.checking import Sight
from topics.reassignment.drafts import Draft, look_at, some
from topics.reassignment.models import Reassignment, Target, cluster_of
from topics.reassignment.planner import Assignment
from topics.reassignment.plans import Step, refusal
from topics.reassignment.services import submit
from topics.reassignment.verifying import surviving
from topics.services.reading import reading
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.text import tidy
from workspaces.writes import reload

Kind = Reassignment.Kind
_REMEMBERED = 200  # reassignments through which to look back


def _look(actor: User, target: Target) -> tuple[Target, Sight]:
    target = reload(actor, target)
    actor.rights.require_platform_admin()
    with reading(cluster_of(target)) as wire:
        return target, look_at(wire, target)


def _submit(actor: User, target: Target, sight: Sight, steps: list[Step], kind: str, **fields: str) -> Reassignment:
    return submit(actor=actor, draft=Draft(target, sight.layout, steps, {}, 0), kind=kind, **fields)


def switch_leader(
    *, actor: User, target: Target, partition: int, broker: int, topic: str = "", reason: str = ""
) -> Reassignment:
    target, sight = _look(actor, target)
    place = (target.name if isinstance(target, Topic) else tidy(topic), partition)
    if (found := sight.layout.at(place)) is None:
        raise refusal(place, _("There is no such partition."), "partition")
    if place in sight.ongoing:
        raise refusal(place, _("It is being moved already."), "partition")
    if broker == found.leader:
        raise refusal(place, _("Broker %d leads it already.") % broker, "broker")
    if broker not in _able(sight, found):
        wording = _("Broker %(id)d is not one of its in-sync replicas, %(in_sync)s.")
        raise refusal(place, wording % {"id": broker, "in_sync": _able(sight, found)}, "broker")
    step = Step(*place, found.replicas, sorted(found.replicas, key=lambda each: each != broker))
    return _submit(actor, target, sight, [step], Kind.SWITCH, reason=reason)


def _able(sight: Sight, partition: Partition) -> list[int]:
    return [each for each in partition.replicas if each in partition.in_sync and each in sight.layout.brokers]


def vacate_broker(*, actor: User, target: Target, broker: int, reason: str = "") -> Reassignment:
    """It becomes the last replica wherever it leads or is preferred, so Kafka's rebalancing gives it nothing back."""
    target, sight = _look(actor, target)
    load = Counter(each.leader for _place, each in sight.layout.places())
    steps, stuck = [], []
    for place, each in sight.layout.places():
        if broker in (each.leader, each.replicas[0]):
            able = [] if place in sight.ongoing else [other for other in _able(sight, each) if other != broker]
            if not able:
                stuck.append(Step(*place, each.replicas, each.replicas))
                continue
            heir = each.leader if each.leader in able else min(able, key=load.__getitem__)
            load[heir] += heir != each.leader
            order = sorted(each.replicas, key=lambda other: (other != heir, other == broker))
            steps.append(Step(*place, each.replicas, order))
    note = _("These stay, since they are moving or have no other replica in sync: %s.") % some(stuck) if stuck else ""
    if not steps:
        raise invalid("broker", note or _("Broker %d leads no partition.") % broker)
    return _submit(actor, target, sight, steps, Kind.VACATE, reason=reason, note=note)


def restore_leaders(*, actor: User, target: Target, reason: str = "") -> Reassignment:
    """The order from before any switches made here comes back, and each partition's first replica leads."""
    target, sight = _look(actor, target)
    preferred = _before_switches(cluster_of(target), sight)
    steps, stuck = list[Step](), list[Step]()
    for place, each in sight.layout.places():
        order = preferred[place]
        if place not in sight.ongoing and (order != each.replicas or each.leader != order[0]):
            (steps if order[0] in _able(sight, each) else stuck).append(Step(*place, each.replicas, order))
    note = _("These stay, since their preferred replica is not in sync: %s.") % some(stuck) if stuck else ""
    if not steps:
        raise ConflictError(note or _("Every partition is led by its preferred replica."))
    return _submit(actor, target, sight, steps, Kind.RESTORE, reason=reason, note=note)


def _before_switches(cluster: Cluster, sight: Sight) -> Assignment:
    """From the newest backwards, for as long as nothing else has changed a partition."""
    orders = {place: each.replicas for place, each in sight.layout.places()}
    fixed: set[Place] = set()
    for move in Reassignment.objects.filter(cluster=cluster, started_at__isnull=False)[:_REMEMBERED].iterator(10):
        for step in surviving(move, sight.layout):
            if step.place not in fixed and orders[step.place] == step.after:
                if move.kind in (Kind.SWITCH, Kind.VACATE):
                    orders[step.place] = step.before
                else:
                    fixed.add(step.place)
    return orders
