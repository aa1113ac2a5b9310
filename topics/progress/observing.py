"""One poll's reading of Kafka."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple
from uuid import UUID

from topics.kafka import configs, offsets
from topics.kafka.errors import KafkaError
from topics.kafka.fetching import NOTHING_LEFT, times_at
from topics.kafka.groups import GroupFacts, read_groups
from topics.kafka.layout import Layout, Place, read_layout
from topics.kafka.wire import Wire
from topics.progress.judging import Extent, Retention, Standing, follow

_OFFSETS_TOPIC = "__consumer_offsets"
_SECONDS_FOR_FIRST_AGES, _SECONDS_FOR_OTHER_AGES = 3.0, 0.1
Key = tuple[str, str]  # a group's name and a topic's


class Observation(NamedTuple):
    at: float
    layout: Layout
    groups: list[GroupFacts]
    complete: bool  # no group is missing
    extents: dict[str, list[Extent]]
    standings: dict[Key, list[Standing]]
    retention: dict[str, Retention]
    written_at: dict[str, float]  # of the topics that were asked about


def observe(
    wire: Wire, before: Mapping[Key, tuple[UUID, list[Standing]]], undated: Callable[[str], bool]
) -> Observation:
    groups, complete = read_groups(wire)  # commits first, or a quick consumer could seem to be past the end
    layout = read_layout(wire)
    places = [place for place, _partition in layout.places() if not place[0].startswith("__")]
    ends = offsets.look_up(wire, layout, places, offsets.LATEST)
    now = time.time()
    starts = offsets.look_up(wire, layout, [place for place, end in ends.items() if end], offsets.EARLIEST)
    extents = {
        name: [
            Extent(
                starts.get((name, n), ends.get((name, n)) and None), ends.get((name, n)), leader, replicas, len(in_sync)
            )
            for n, (leader, replicas, in_sync) in enumerate(topic.partitions)
        ]
        for name, topic in layout.topics.items()
        if not name.startswith("__")
    }
    standings = {}
    for group in groups:
        for name, found in _standings(group, layout, extents, before, int(now)):
            standings[group.name, name] = found
    _date_unread(wire, layout, standings, extents, ends)
    if _OFFSETS_TOPIC in layout.topics:  # the groups of a partition with no leader are in nobody's listing
        complete &= all(each.leader is not None for each in layout.topics[_OFFSETS_TOPIC].partitions)
    lagging = {name for (_group, name), found in standings.items() if any(each.lag for each in found)}
    written_at = _last_writes(wire, layout, {name: found for name, found in extents.items() if undated(name)}, ends)
    return Observation(now, layout, groups, complete, extents, standings, _retention(wire, lagging), written_at)


def _standings(
    group: GroupFacts,
    layout: Layout,
    extents: Mapping[str, list[Extent]],
    before: Mapping[Key, tuple[UUID, list[Standing]]],
    now: int,
) -> Iterator[tuple[str, list[Standing]]]:
    owners: dict[str, dict[int, str]] = defaultdict(dict)
    for member in group.members:
        for name, number in member.holds:
            owners[name][number] = member.id
    for name in (group.offsets.keys() | owners.keys()) & extents.keys():
        committed, held = group.offsets.get(name, {}), owners[name]
        kafka_id, earlier = before.get((group.name, name), (None, []))
        last = {each.partition: each for each in earlier} if kafka_id == layout.topics[name].id else {}
        found = [
            follow(number, committed.get(number), extent.end, held.get(number, ""), last.get(number), now)
            for number, extent in enumerate(extents[name])
            if number in committed or number in held
        ]
        if found:
            yield name, found


def _date_unread(
    wire: Wire,
    layout: Layout,
    standings: Mapping[Key, list[Standing]],
    extents: Mapping[str, list[Extent]],
    ends: Mapping[Place, int],
) -> None:
    """It takes a fetch for each offset. Each row's worst partition comes first, and the rest as time allows."""
    first: list[tuple[tuple[Place, int], Standing]] = []
    others = first.copy()
    for (_group, name), found in standings.items():
        if undated := [each for each in found if each.lag and each.unread_at is None]:
            worst = max(undated, key=lambda each: each.lag or 0)
            for each in undated:
                position = (name, each.partition), max(each.committed or 0, extents[name][each.partition].start or 0)
                # So small a lag may be no more than a transaction's marker.
                (first if each is worst or (worst.lag or 0) <= 2 else others).append((position, each))
    for wanted, seconds in ((first, _SECONDS_FOR_FIRST_AGES), (others, _SECONDS_FOR_OTHER_AGES)):
        times = times_at(wire, layout, (position for position, _each in wanted), ends, seconds)
        for position, each in wanted:
            if (found_at := times.get(position)) == NOTHING_LEFT:
                each.lag, each.waiting_since = 0, None
            elif found_at is not None and found_at > 0:
                each.unread_at = found_at / 1000


def _last_writes(
    wire: Wire, layout: Layout, extents: Mapping[str, list[Extent]], ends: Mapping[Place, int]
) -> dict[str, float]:
    """For topics that are seen for the first time. The last offset may be a marker, so the one before counts too."""
    positions = [
        ((name, number), max(each.end - back, each.start))
        for back in (1, 2)
        for name, found in extents.items()
        for number, each in enumerate(found)
        if each.end and each.start is not None and each.start < each.end
    ]
    latest: dict[str, float] = {}
    for ((name, _number), _offset), at in times_at(wire, layout, positions, ends, _SECONDS_FOR_OTHER_AGES).items():
        if at > 0:
            latest[name] = min(max(latest.get(name, 0), at / 1000), time.time())
    return latest


def _retention(wire: Wire, names: Collection[str]) -> dict[str, Retention]:
    found = {}
    for name, values in configs.read(
        wire, dict.fromkeys(names, ("retention.ms", "retention.bytes", "cleanup.policy"))
    ).items():
        if not isinstance(values, KafkaError) and "delete" in (values["cleanup.policy"].value or ""):
            duration, size = (int(values[key].value or -1) for key in ("retention.ms", "retention.bytes"))
            found[name] = Retention(duration / 1000 if duration > 0 else None, size > 0)
    return found
