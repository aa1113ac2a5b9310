"""Spreading items evenly over brokers, with the fewest changes. Pure.

It is a minimum-cost flow. A greedy pass does nearly all of the work. Then chains of moves that still help, which
are the negative cycles of a small graph of brokers, are made until there is none, so the result is the best there is.
A set of items is an integer with one bit for each, which makes "what could go from here to there" one operation.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

_HUB = -1  # a chain through it takes an item from its first broker, and gives one to its last
Costs = dict[int, dict[int, int]]


def bit_sets(brokers: Iterable[int], places: Sequence[Collection[int]]) -> dict[int, int]:
    found = dict.fromkeys(brokers, 0)
    for item, held in enumerate(places):
        for broker in held:
            if broker in found:
                found[broker] |= 1 << item
    return found


class Spread:
    """`places` holds each item's brokers, and is changed. A subclass says which moves are allowed."""

    def __init__(self, brokers: Collection[int], places: list[list[int]], original: Sequence[Collection[int]]) -> None:
        self.places = places
        self.holds, self.held = bit_sets(brokers, places), bit_sets(brokers, original)
        self.load = {broker: items.bit_count() for broker, items in self.holds.items()}

    def movable(self, source: int, target: int) -> int:
        raise NotImplementedError

    def move(self, item: int, source: int, target: int) -> None:
        self.places[item][self.places[item].index(source)] = target
        for broker, change in ((source, -1), (target, 1)):
            self.holds[broker] ^= 1 << item
            self.load[broker] += change

    def even_out(self) -> None:
        givers = list(self.load)
        while givers:
            if not self._give(source := max(givers, key=self.load.__getitem__)):
                givers.remove(source)
        while cycle := _negative_cycle(self._costs()):
            chain = [pair for pair in _edges(cycle) if _HUB not in pair]
            for item, source, target in [(self._pick(*pair), *pair) for pair in chain]:
                self.move(item, source, target)

    def _give(self, source: int) -> bool:
        for target in sorted(self.load, key=self.load.__getitem__):
            if self.load[source] - self.load[target] < 2:
                break
            if self.movable(source, target):
                self.move(self._pick(source, target), source, target)
                return True
        return False

    def _cheapest(self, source: int, target: int) -> tuple[int, int]:
        """The cost in changes, and the items that have it. Moving a newcomer on, or an item back, costs less."""
        items = self.movable(source, target)
        newcomers, returning = items ^ (items & self.held[source]), items & self.held[target]
        if both := newcomers & returning:
            return -1, both
        return (0, either) if (either := newcomers | returning) else (1, items)

    def _pick(self, source: int, target: int) -> int:
        return self._cheapest(source, target)[1].bit_length() - 1

    def _costs(self) -> Costs:
        """Through the hub it is the change in the sum of squared loads, weighted to outweigh any chain."""
        weight = len(self.load) + 1
        costs = {_HUB: {broker: weight * (1 - 2 * load) for broker, load in self.load.items()}}
        for source, load in self.load.items():
            options = ((target, *self._cheapest(source, target)) for target in self.load if target != source)
            costs[source] = {target: cost for target, cost, items in options if items} | {_HUB: weight * (2 * load + 1)}
        return costs


def _edges(cycle: list[int]) -> Iterable[tuple[int, int]]:
    return pairwise([*cycle, cycle[0]])


def _negative_cycle(costs: Costs) -> list[int] | None:
    """By Bellman and Ford's method."""
    distance, previous, changed = dict.fromkeys(costs, 0), dict[int, int](), list(costs)
    while changed:
        nearer = {}
        for source in changed:
            for target, cost in costs[source].items():
                if distance[source] + cost < distance[target]:
                    distance[target], previous[target], nearer[target] = distance[source] + cost, source, True
        for node in (changed := list(nearer)):
            trail = [node]
            while trail[-1] in previous and previous[trail[-1]] not in trail:
                trail.append(previous[trail[-1]])
            if trail[-1] in previous:
                return _without_shortcuts(trail[trail.index(previous[trail[-1]]) :][::-1], costs)
    return None


def _without_shortcuts(cycle: list[int], costs: Costs) -> list[int]:
    """Only then are its moves sure to be allowed together, when several of them fall on one item."""
    for size in range(2, len(cycle)):
        for start in range(len(cycle)):
            part = (cycle * 2)[start : start + size]
            if part[0] in costs[part[-1]] and sum(costs[source][target] for source, target in _edges(part)) < 0:
                return _without_shortcuts(part, costs)
    return cycle
