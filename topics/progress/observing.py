"""One poll's reading of Kafka."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import NamedTuple

from topics.kafka import configs, offsets
from topics.kafka.errors import KafkaError
from topics.kafka.groups import GroupFacts, Listed, list_groups, read_groups
from topics.kafka.layout import Layout, Place, read_layout
from topics.kafka.pool import borrow
from topics.kafka.values import Login, is_internal
from topics.progress.assessing import Known, Moment, Reader, Seen
from topics.progress.dating import date_unread, last_writes
from topics.progress.judging import Extent, Retention

_OFFSETS_TOPIC = "__consumer_offsets"
_PATIENCE = 5
_MOST_LANES, _PARTITIONS_PER_LANE, _GROUPS_PER_LANE = 4, 600, 600


class Observation(NamedTuple):
    at: float
    groups: list[GroupFacts]
    complete: bool  # no group is missing
    topics: dict[str, Seen]


def observe(login: Login, last_at: float | None, recall: Callable[[], Mapping[str, Known]]) -> Observation:
    """Threads do most of the waiting for Kafka, and this one works meanwhile."""
    with ThreadPoolExecutor(_MOST_LANES) as pool:
        with borrow(login, _PATIENCE) as wire, wire.impatient():
            layout = read_layout(wire)
            listed, complete = list_groups(wire, layout)
            coming = pool.map(partial(_groups, login, layout), _shares(listed))
            known, starts = recall(), offsets.look_up_all(wire, layout, offsets.EARLIEST)
            groups = list(chain.from_iterable(coming))  # before the ends, or a quick consumer could seem to be past one
            now, ends = time.time(), offsets.look_up_all(wire, layout, offsets.LATEST)
        moment, readers = Moment(now, None if last_at is None else now - last_at), _readers(groups)

        def see(name: str) -> Seen:
            last = _of_the_same(known.get(name), layout, name)
            return Seen(last, _extents(layout, name, starts, ends), readers.get(name, ()), moment)

        names = [name for name in layout.topics if not is_internal(name)]
        count = min(len(ends) // _PARTITIONS_PER_LANE + 1, _MOST_LANES)
        lanes = ({name: see(name) for name in names[number::count]} for number in range(count))
        topics: dict[str, Seen] = {}
        for dated in pool.map(partial(_date, login, layout, ends), lanes):
            for topic in dated.values():
                topic.conclude()
            topics |= dated
    _weigh(login, {name: topic for name, topic in topics.items() if topic.exposed})
    complete &= len(groups) == sum(map(len, listed.values()))
    if _OFFSETS_TOPIC in layout.topics:  # the groups of a partition with no leader are in nobody's listing
        complete &= all(each.leader is not None for each in layout.topics[_OFFSETS_TOPIC].partitions)
    return Observation(now, groups, complete, topics)


def _shares(listed: Listed) -> list[Listed]:
    count = min(sum(map(len, listed.values())) // _GROUPS_PER_LANE + 1, _MOST_LANES - 1)
    return [{node: groups[number::count] for node, groups in listed.items()} for number in range(count)]


def _groups(login: Login, layout: Layout, listed: Listed) -> list[GroupFacts]:
    with borrow(login, _PATIENCE) as wire:
        wire.learn(layout.addresses)
        return read_groups(wire, listed)


def _of_the_same(last: Known | None, layout: Layout, name: str) -> Known:
    """Nothing is known of a topic that was made anew under its name."""
    return last if last and last.id == layout.topics[name].id else Known(layout.topics[name].id)


def _readers(groups: Iterable[GroupFacts]) -> dict[str, list[Reader]]:
    """By topic."""
    found: dict[str, list[Reader]] = defaultdict(list)
    for group in groups:
        owners: dict[str, dict[int, str]] = {}
        for member in group.members:
            for name, number in member.holds:
                owners.setdefault(name, {})[number] = member.id
        for name in group.offsets | owners:
            found[name].append((group, group.offsets.get(name, {}), owners.get(name, {})))
    return found


def _extents(layout: Layout, name: str, starts: Mapping[Place, int], ends: Mapping[Place, int]) -> list[Extent]:
    return [
        Extent(starts.get(place := (name, number)), ends.get(place), leader, replicas, len(in_sync))
        for number, (leader, replicas, in_sync) in enumerate(layout.topics[name].partitions)
    ]


def _date(login: Login, layout: Layout, ends: Mapping[Place, int], topics: dict[str, Seen]) -> dict[str, Seen]:
    extents = {name: topic.extents for name, topic in topics.items()}
    undated = {name: topic.extents for name, topic in topics.items() if topic.written_at is None}
    with borrow(login, _PATIENCE) as wire:
        wire.learn(layout.addresses)
        date_unread(wire, layout, ends, extents, {name: topic.standings for name, topic in topics.items()})
        for name, written_at in last_writes(wire, layout, ends, undated).items():
            topics[name].written_at = written_at
    return topics


def _weigh(login: Login, topics: Mapping[str, Seen]) -> None:
    keys = ("retention.ms", "retention.bytes", "cleanup.policy")
    with borrow(login, _PATIENCE) as wire:
        found = configs.read(wire, dict.fromkeys(topics, keys))
    for name, values in found.items():
        retention = Retention()
        if not isinstance(values, KafkaError) and "delete" in (values["cleanup.policy"].value or ""):
            duration, size = (int(values[key].value or -1) for key in keys[:2])
            retention = Retention(duration / 1000 if duration > 0 else math.inf, size > 0)
        topics[name].weigh(retention)
