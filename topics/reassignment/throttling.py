"""Keeping a cluster's throttles to what its running moves need, and giving back what was there before.

A setting's earlier value is saved before it is first written, and forgotten only when every broker has it again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from topics.kafka import throttles
from topics.kafka.configs import BROKER, TOPIC
from topics.kafka.errors import Problem, UnavailableError
from topics.kafka.throttles import RATES, RECEIVERS, SENDERS, Knob
from topics.kafka.wire import Wire
from topics.models import Cluster
from topics.reassignment.models import Throttles
from topics.reassignment.plans import Step
from topics.sync.verdicts import read_until
from workspaces.text import split_list
from workspaces.writes import exclusive

_LONGEST_VALUE = 30_000  # Kafka keeps up to 32,767 characters
Ledger = dict[Knob, str | None]


def knobs_of(steps: Iterable[Step]) -> dict[Knob, set[str]]:
    """With the replicas that each list needs. Any present replica may come to lead, and so to send."""
    found: dict[Knob, set[str]] = defaultdict(set)
    copying = [step for step in steps if step.adding]
    for step in copying:
        for key, brokers in ((SENDERS, step.before), (RECEIVERS, step.adding)):
            found[Knob(TOPIC, step.topic, key)].update(f"{step.partition}:{broker}" for broker in brokers)
    involved = {broker for step in copying for broker in (*step.before, *step.after)}
    return found | {Knob(BROKER, str(broker), key): set() for broker in involved for key in RATES}


def align(wire: Wire, cluster: Cluster, moves: Iterable[tuple[int, Sequence[Step]]]) -> None:
    """To these rates and their steps. A broker that is down is seen to when it is back."""
    wanted: dict[Knob, set[str]] = defaultdict(set)
    for rate, steps in moves:
        for knob, replicas in knobs_of(steps if rate else ()).items():
            wanted[knob] |= replicas or {str(rate)}
    stored = Throttles.objects.filter(pk=cluster.pk).values_list("ledger", flat=True).first() or []
    known: Ledger = {Knob(*knob): earlier for *knob, earlier in stored}
    if not (wanted or known):
        return
    found = throttles.read(wire, {*wanted, *known})
    ledger = _save(cluster, known, {knob: next(iter(values)) for knob, values in found.items()} | known)
    values = {knob: _value(knob, wanted.get(knob), ledger[knob]) for knob in found}
    _write(wire, {knob: value for knob, value in values.items() if found[knob] != {value}})
    owed = {knob for knob in ledger if knob in wanted or (knob.resource == BROKER and knob not in found)}
    _save(cluster, ledger, {knob: ledger[knob] for knob in owed})


def _value(knob: Knob, wanted: set[str] | None, earlier: str | None) -> str | None:
    """A broker has one rate, so of several moves the slowest sets it."""
    if not wanted:
        return earlier
    if knob.resource == BROKER:
        return min(wanted, key=int)
    listed = ",".join(sorted({*wanted, *split_list(earlier or "")}))
    return "*" if "*" in listed or len(listed) > _LONGEST_VALUE else listed


def _write(wire: Wire, changes: Ledger) -> None:
    """What Kafka took is awaited even if it refused the rest, or the next reading could take it for given back."""
    if not changes:
        return
    failures = throttles.write(wire, changes)
    taken = {knob: value for knob, value in changes.items() if knob[:2] not in failures}

    def late() -> list[Knob]:
        return [knob for knob, values in throttles.read(wire, taken).items() if values != {taken[knob]}]

    if missing := read_until(late, lambda knobs: not knobs):
        raise UnavailableError(Problem.BUSY, missing[0].key)
    if failures:
        raise next(iter(failures.values()))


def _save(cluster: Cluster, old: Ledger, new: Ledger) -> Ledger:
    if new != old:
        with exclusive():
            Throttles.objects.filter(pk=cluster.pk).delete()
            if new:
                Throttles.objects.create(cluster=cluster, ledger=[[*knob, earlier] for knob, earlier in new.items()])
    return new
