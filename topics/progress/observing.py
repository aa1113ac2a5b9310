"""One poll's reading of Kafka."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from uuid import UUID

from topics.kafka import configs, offsets
from topics.kafka.errors import KafkaError
from topics.kafka.fetching import NOTHING_LEFT, Times
from topics.kafka.groups import GroupFacts, read_groups
from topics.kafka.layout import Layout, Place, read_layout
from topics.kafka.pool import borrow
from topics.kafka.values import Login
from topics.kafka.wire import Wire
from topics.progress.judging import Extent, Retention, Standing, follow

_OFFSETS_TOPIC = "__consumer_offsets"
_PATIENCE, _SECONDS_FOR_ALL_AGES, _SECONDS_FOR_VITAL_AGES = 5, 0.1, 3.0
_MOST_LANES, _TOPICS_PER_LANE = 3, 100


class Known(NamedTuple):
    """What the last poll left of a topic."""

    id: UUID | None = None
    is_dated: bool = False  # the time of its last record is known
    standings: Mapping[str, list[Standing]] = {}  # by group


class Seen(NamedTuple):
    """A topic now."""

    id: UUID
    extents: list[Extent]
    standings: dict[str, list[Standing]]  # by group
    retention: Retention
    written_at: float | None  # if it was not known


class Observation(NamedTuple):
    at: float
    groups: list[GroupFacts]
    complete: bool  # no group is missing
    topics: dict[str, Seen]


def observe(login: Login, recall: Callable[[], Mapping[str, Known]]) -> Observation:
    """Many topics are shared out to threads, so that one works while Kafka answers another. `recall` overlaps too."""
    with ThreadPoolExecutor(_MOST_LANES) as pool:
        coming = pool.submit(_survey, login)
        known = recall()
        groups, complete, layout = coming.result()
        now, readers = time.time(), _readers(groups)
        names = [name for name in layout.topics if not name.startswith("__")]
        count = min(len(names) // _TOPICS_PER_LANE + 1, _MOST_LANES)

        def lane(number: int) -> dict[str, Seen]:
            with borrow(login, _PATIENCE) as wire:
                wire.metadata()  # a new one has yet to learn where the brokers are
                return _read_topics(wire, layout, names[number::count], readers, known, int(now))

        topics = {name: seen for found in pool.map(lane, range(count)) for name, seen in found.items()}
    return Observation(now, groups, complete, topics)


def _survey(login: Login) -> tuple[list[GroupFacts], bool, Layout]:
    with borrow(login, _PATIENCE) as wire:
        groups, complete = read_groups(wire)  # commits first, or a quick consumer could seem to be past the end
        layout = read_layout(wire)
    if _OFFSETS_TOPIC in layout.topics:  # the groups of a partition with no leader are in nobody's listing
        complete &= all(each.leader is not None for each in layout.topics[_OFFSETS_TOPIC].partitions)
    return groups, complete, layout


_Reader = tuple[str, Mapping[int, int], Mapping[int, str]]  # a group's name, and its offsets and owners by partition


def _readers(groups: Iterable[GroupFacts]) -> dict[str, list[_Reader]]:
    """By topic."""
    found: dict[str, list[_Reader]] = defaultdict(list)
    for group in groups:
        owners: dict[str, dict[int, str]] = {}
        for member in group.members:
            for name, number in member.holds:
                owners.setdefault(name, {})[number] = member.id
        for name in group.offsets | owners:
            found[name].append((group.name, group.offsets.get(name, {}), owners.get(name, {})))
    return found


def _read_topics(
    wire: Wire,
    layout: Layout,
    names: list[str],
    readers: Mapping[str, list[_Reader]],
    known: Mapping[str, Known],
    now: int,
) -> dict[str, Seen]:
    places = [(name, number) for name in names for number in range(len(layout.topics[name].partitions))]
    ends = offsets.look_up(wire, layout, places, offsets.LATEST)
    starts = ends | dict.fromkeys(filled := [place for place, end in ends.items() if end])
    starts |= offsets.look_up(wire, layout, filled, offsets.EARLIEST)
    extents, standings, undated = {}, {}, {}
    for name in names:
        topic = layout.topics[name]
        last = known[name] if name in known and known[name].id == topic.id else Known()
        found = extents[name] = [
            Extent(starts.get((name, number)), ends.get((name, number)), leader, replicas, len(in_sync))
            for number, (leader, replicas, in_sync) in enumerate(topic.partitions)
        ]
        standings[name] = {
            group: followed
            for group, committed, owners in readers.get(name, ())
            if (followed := follow(found, committed, owners, last.standings.get(group, ()), now))
        }
        if not last.is_dated:
            undated[name] = found
    lagging = _date_unread(wire, layout, standings, extents, ends)
    retention, written_at = _retention(wire, lagging), _last_writes(wire, layout, undated, ends)
    return {
        name: Seen(
            layout.topics[name].id,
            extents[name],
            standings[name],
            retention.get(name, Retention()),
            written_at.get(name),
        )
        for name in names
    }


def _date_unread(
    wire: Wire,
    layout: Layout,
    standings: Mapping[str, Mapping[str, list[Standing]]],
    extents: Mapping[str, list[Extent]],
    ends: Mapping[Place, int],
) -> set[str]:
    """It takes a fetch for each offset. All get a moment, and each row's worst partition gets longer.

    Gives the topics on which some group is behind.
    """
    lagging, undated = set(), []
    every: dict[Place, set[int]] = defaultdict(set)
    vital: dict[Place, set[int]] = defaultdict(set)
    for name, rows in standings.items():
        places = [((name, number), each.start or 0) for number, each in enumerate(extents[name])]
        for found in rows.values():
            worst, most = None, 0
            for each in found:
                if not (lag := each.lag):
                    continue
                lagging.add(name)
                if each.unread_at is not None:
                    continue
                place, start = places[each.partition]
                offset = each.committed if each.committed and each.committed > start else start
                every[place].add(offset)
                undated.append((each, place, offset))
                if lag <= 2:  # it may be no more than a transaction's marker
                    vital[place].add(offset)
                elif lag > most:
                    worst, most = (place, offset), lag
            if worst:
                vital[worst[0]].add(worst[1])
    times = Times(wire, layout, ends, every)
    times.read(_SECONDS_FOR_ALL_AGES)
    stamps = times.read(_SECONDS_FOR_VITAL_AGES, vital)
    for each, place, offset in undated:
        if (stamp := stamps[place].get(offset, 0)) > 0:
            each.unread_at = stamp / 1000
        elif stamp == NOTHING_LEFT:
            each.lag, each.waiting_since = 0, None
    return lagging


def _last_writes(
    wire: Wire, layout: Layout, extents: Mapping[str, list[Extent]], ends: Mapping[Place, int]
) -> dict[str, float]:
    """For topics that are seen for the first time. The last offset may be a marker, so the one before counts too."""
    wanted = {
        (name, number): {each.end - 1, max(each.end - 2, each.start)}
        for name, found in extents.items()
        for number, each in enumerate(found)
        if each.end and each.start is not None and each.start < each.end
    }
    latest: dict[str, float] = {}
    for (name, _number), stamps in Times(wire, layout, ends, wanted).read(_SECONDS_FOR_ALL_AGES).items():
        if (stamp := max(stamps.values(), default=0)) > 0:
            latest[name] = min(max(latest.get(name, 0), stamp / 1000), time.time())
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
