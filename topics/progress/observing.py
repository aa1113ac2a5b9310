"""One poll's reading of Kafka."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from topics.kafka import configs, offsets
from topics.kafka.errors import KafkaError
from topics.kafka.groups import GroupFacts, read_groups
from topics.kafka.layout import Layout, read_layout
from topics.kafka.pool import borrow
from topics.kafka.values import Login
from topics.kafka.wire import Wire
from topics.progress.assessing import Known, Moment, Reader, Seen
from topics.progress.dating import date_unread, last_writes
from topics.progress.judging import Extent, Retention

_OFFSETS_TOPIC = "__consumer_offsets"
_PATIENCE = 5
_MOST_LANES, _TOPICS_PER_LANE = 3, 100


class Observation(NamedTuple):
    at: float
    groups: list[GroupFacts]
    complete: bool  # no group is missing
    topics: dict[str, Seen]


def observe(login: Login, last_at: float | None, recall: Callable[[], Mapping[str, Known]]) -> Observation:
    """Many topics are shared out to threads, so that one works while Kafka answers another. `recall` overlaps too."""
    with ThreadPoolExecutor(_MOST_LANES) as pool:
        coming = pool.submit(_survey, login)
        known = recall()
        groups, complete, layout = coming.result()
        now, readers = time.time(), _readers(groups)
        moment = Moment(now, None if last_at is None else now - last_at)
        names = [name for name in layout.topics if not name.startswith("__")]
        count = min(len(names) // _TOPICS_PER_LANE + 1, _MOST_LANES)

        def lane(number: int) -> dict[str, Seen]:
            lasts = {name: _of_the_same(known.get(name), layout, name) for name in names[number::count]}
            with borrow(login, _PATIENCE) as wire:
                wire.learn({node: broker.address for node, broker in layout.brokers.items()})
                return _read_topics(wire, layout, lasts, readers, moment)

        topics = {name: seen for found in pool.map(lane, range(count)) for name, seen in found.items()}
    return Observation(now, groups, complete, topics)


def _survey(login: Login) -> tuple[list[GroupFacts], bool, Layout]:
    with borrow(login, _PATIENCE) as wire:
        groups, complete = read_groups(wire)  # commits first, or a quick consumer could seem to be past the end
        layout = read_layout(wire)
    if _OFFSETS_TOPIC in layout.topics:  # the groups of a partition with no leader are in nobody's listing
        complete &= all(each.leader is not None for each in layout.topics[_OFFSETS_TOPIC].partitions)
    return groups, complete, layout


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


def _read_topics(
    wire: Wire, layout: Layout, lasts: Mapping[str, Known], readers: Mapping[str, list[Reader]], moment: Moment
) -> dict[str, Seen]:
    places = [(name, number) for name in lasts for number in range(len(layout.topics[name].partitions))]
    ends = offsets.look_up(wire, layout, places, offsets.LATEST)
    starts = ends | dict.fromkeys(filled := [place for place, end in ends.items() if end])
    starts |= offsets.look_up(wire, layout, filled, offsets.EARLIEST)
    extents = {
        name: [
            Extent(starts.get((name, number)), ends.get((name, number)), leader, replicas, len(in_sync))
            for number, (leader, replicas, in_sync) in enumerate(layout.topics[name].partitions)
        ]
        for name in lasts
    }
    topics = {name: Seen(last, extents[name], readers.get(name, ()), moment) for name, last in lasts.items()}
    date_unread(wire, layout, ends, extents, {name: topic.standings for name, topic in topics.items()})
    undated = {name: extents[name] for name, topic in topics.items() if topic.written_at is None}
    for name, written_at in last_writes(wire, layout, ends, undated).items():
        topics[name].written_at = written_at
    retention = _retention(wire, [name for name, topic in topics.items() if topic.is_lagged()])
    for name, topic in topics.items():
        topic.conclude(retention.get(name, Retention()))
    return topics


def _retention(wire: Wire, names: Collection[str]) -> dict[str, Retention]:
    found, keys = {}, ("retention.ms", "retention.bytes", "cleanup.policy")
    for name, values in configs.read(wire, dict.fromkeys(names, keys)).items():
        if not isinstance(values, KafkaError) and "delete" in (values["cleanup.policy"].value or ""):
            duration, size = (int(values[key].value or -1) for key in keys[:2])
            found[name] = Retention(duration / 1000 if duration > 0 else None, size > 0)
    return found
