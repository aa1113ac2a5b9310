"""From a layout to a better one. Pure, and the same each time.

In this order: each partition's replicas lie in as many racks as they can; the brokers hold as nearly the same number
of replicas as that allows; as few replicas as possible are copied. Then the same is done for preferred leaders.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from topics.kafka.layout import Place
from topics.reassignment.evening import Spread, bit_sets

Assignment = dict[Place, list[int]]


class Racks:
    """How many of a partition's replicas each rack may hold. Brokers that have no rack count as one."""

    def __init__(self, racks: Mapping[int, str | None]) -> None:
        self.of = dict(sorted(racks.items()))
        self._sizes = Counter(self.of.values())
        self.limits = cache(self._limits)

    def _limits(self, count: int) -> tuple[dict[str | None, int], int, int]:
        """The least for each rack, the most for any, and how many replicas the least leave over."""
        most = next(n for n in range(1, count + 1) if sum(min(size, n) for size in self._sizes.values()) >= count)
        least = {rack: min(size, most - 1) for rack, size in self._sizes.items()}
        return least, most, count - sum(least.values())

    def choose(self, candidates: Iterable[int], count: int) -> list[int]:
        """The first of them that fit together, up to `count`."""
        least, most, spare = self.limits(count)
        chosen: list[int] = []
        used: list[str | None] = []
        for broker in candidates:
            if broker in self.of and broker not in chosen:
                there = used.count(rack := self.of[broker])
                if there < least[rack] or (there < most and spare):
                    spare -= there >= least[rack]
                    chosen.append(broker)
                    used.append(rack)
                    if len(chosen) == count:
                        break
        return chosen


class _Replicas(Spread):
    def __init__(self, racks: Racks, places: list[list[int]], original: Sequence[list[int]]) -> None:
        super().__init__(racks.of, places, original)
        self.racks = racks
        self.may_leave = dict.fromkeys(racks.of.values(), (1 << len(places)) - 1)
        self.may_enter = dict(self.may_leave)
        for item, brokers in enumerate(places if len(self.may_enter) > 1 else ()):
            self._count(item, brokers)

    def movable(self, source: int, target: int) -> int:
        items, left, entered = self.holds[source], self.racks.of[source], self.racks.of[target]
        if left != entered:
            items &= self.may_leave[left] & self.may_enter[entered]
        return items ^ (items & self.holds[target])

    def move(self, item: int, source: int, target: int) -> None:
        super().move(item, source, target)
        if self.racks.of[source] != self.racks.of[target]:
            self._count(item, (source, target))

    def _count(self, item: int, brokers: Iterable[int]) -> None:
        used, bit = [self.racks.of[broker] for broker in self.places[item]], 1 << item
        least, most, _spare = self.racks.limits(len(used))
        for rack in (self.racks.of[broker] for broker in brokers):
            there = used.count(rack)
            for sets, allowed in ((self.may_leave, there > least[rack]), (self.may_enter, there < most)):
                if bool(sets[rack] & bit) != allowed:
                    sets[rack] ^= bit


class _Leaders(Spread):
    def __init__(self, racks: Racks, replicas: list[list[int]], original: Sequence[list[int]]) -> None:
        leaders = [[old[0] if old[0] in new else new[-1]] for new, old in zip(replicas, original, strict=True)]
        super().__init__(racks.of, leaders, [old[:1] for old in original])
        self.eligible = bit_sets(racks.of, replicas)

    def movable(self, source: int, target: int) -> int:
        return self.holds[source] & self.eligible[target]


def plan(current: Assignment, brokers: Mapping[int, str | None], replicas: int | None = None) -> Assignment:
    """Onto these brokers, given with their racks. There must be at least as many as any partition gets replicas."""
    racks, order = Racks(brokers), _interleaved(current)
    original = [current[place] for place in order]
    chosen = _fitted(racks, original, replicas)
    _Replicas(racks, chosen, original).even_out()
    leaders = _Leaders(racks, chosen, original)
    leaders.even_out()
    found = {
        place: [broker for broker in dict.fromkeys([*leader, *old, *new]) if broker in new]
        for place, leader, old, new in zip(order, leaders.places, original, chosen, strict=True)
    }
    return dict(sorted(found.items()))


def _interleaved(current: Assignment) -> list[Place]:
    """Moves are taken from one end of this order, so each topic gives its share of them."""
    sizes = Counter(name for name, _number in current)
    return sorted(current, key=lambda place: ((place[1] + 0.5) / sizes[place[0]], place))


def _fitted(racks: Racks, original: list[list[int]], replicas: int | None) -> list[list[int]]:
    """Each partition keeps all that it may, and gets the rest from the emptiest brokers."""
    chosen, load = [], Counter(broker for old in original for broker in old)
    for old in original:
        chosen.append(racks.choose([old[0], *sorted(old[1:], key=load.__getitem__)], replicas or len(old)))
        load.subtract(broker for broker in old if broker not in chosen[-1])
    for kept, old in zip(chosen, original, strict=True):
        if len(kept) < (count := replicas or len(old)):
            added = racks.choose([*kept, *sorted(racks.of, key=load.__getitem__)], count)[len(kept) :]
            load.update(added)
            kept += added
    return chosen
