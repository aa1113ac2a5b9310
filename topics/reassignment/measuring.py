"""How many bytes a plan copies, how many have arrived, and how long the rest takes."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from topics.kafka.layout import Layout, read_disks
from topics.kafka.wire import Wire
from topics.reassignment.plans import Step

_SECONDS_TO_TRUST = 10  # Kafka lets a throttled move start with a burst


class Measure(NamedTuple):
    total: int | None = None
    moved: int | None = None
    busiest: int = 0  # the most that one broker has yet to send or to receive


def measure(wire: Wire, layout: Layout, steps: Sequence[Step]) -> Measure:
    """Unknown while the size of some partition is."""
    copying = [step for step in steps if step.adding]
    disks = read_disks(wire, layout, [step.place for step in copying]) if copying else {}
    total, sending, receiving = 0, Counter[int](), Counter[int]()
    for step in copying:
        if (partition := layout.at(step.place)) is None or partition.leader is None or partition.leader not in disks:
            return Measure()
        size = disks[partition.leader].sizes.get(step.place, 0)
        total += size * len(step.adding)
        for broker in set(step.adding) - set(partition.in_sync):
            left = max(size - (disks[broker].sizes.get(step.place, 0) if broker in disks else 0), 0)
            sending[partition.leader] += left
            receiving[broker] += left
    return Measure(total, total - receiving.total(), max([0, *sending.values(), *receiving.values()]))


def seconds_left(found: Measure, throttle: int, mark: Sequence[float], now: float) -> int | None:
    """At the pace since the mark, and no sooner than the throttle allows."""
    if found.total is None or found.moved is None:
        return None
    estimates = [found.busiest / throttle] if throttle else []
    elapsed, gained = now - mark[0], found.moved - mark[1]
    if gained > 0 and (not throttle or elapsed > _SECONDS_TO_TRUST):
        estimates.append((found.total - found.moved) * elapsed / gained)
    return math.ceil(max(estimates)) if estimates else None
