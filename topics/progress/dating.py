"""Finding out when records were written, which takes a fetch from each partition."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from topics.kafka.layout import Layout, Place
from topics.kafka.times import NOTHING_LEFT, Times
from topics.kafka.wire import Wire
from topics.progress.judging import Extent, Standing

_SECONDS_FOR_ALL, _SECONDS_FOR_THE_VITAL = 0.2, 3.0
Extents = Mapping[str, list[Extent]]
Standings = Mapping[str, Mapping[str, list[Standing]]]  # by topic and group


def date_unread(wire: Wire, layout: Layout, ends: Mapping[Place, int], extents: Extents, standings: Standings) -> None:
    """Fills in `unread_at`. All offsets get a moment, and each row's worst partition gets longer."""
    undated = dict(_by_partition(standings, extents))
    starts = {place: extents[place[0]][place[1]].start or 0 for place in undated}
    times = Times(wire, layout, ends, {place: _next_reads(found, starts[place]) for place, found in undated.items()})
    if not _stamp(undated, starts, times.read(_SECONDS_FOR_ALL)):
        vital = {place: _next_reads(found, starts[place]) for place, found in _vital(standings).items()}
        _stamp(undated, starts, times.read(_SECONDS_FOR_THE_VITAL, vital))


def _by_partition(standings: Standings, extents: Extents) -> Iterator[tuple[Place, list[Standing]]]:
    for name, rows in standings.items():
        found: list[list[Standing]] = [[] for _ in extents[name]]
        for each in chain.from_iterable(rows.values()):
            if each.lag and each.unread_at is None:
                found[each.partition].append(each)
        yield from (((name, number), undated) for number, undated in enumerate(found) if undated)


def _vital(standings: Standings) -> dict[Place, list[Standing]]:
    """Each row's worst partition, and those where no more than a transaction's marker may be left."""
    found = defaultdict(list)
    for name, rows in standings.items():
        for row in rows.values():
            undated = sorted((each for each in row if each.lag and each.unread_at is None), key=lambda e: e.lag or 0)
            for each in undated:
                if each.lag in (1, 2) or each is undated[-1]:
                    found[name, each.partition].append(each)
    return found


def _next_reads(standings: Iterable[Standing], start: int) -> list[int]:
    return sorted({offset if (offset := each.committed) and offset > start else start for each in standings})


def _stamp(
    undated: Mapping[Place, list[Standing]], starts: Mapping[Place, int], stamps: Mapping[Place, Mapping[int, int]]
) -> bool:
    """Whether there was a stamp for each."""
    complete = True
    for place, standings in undated.items():
        found, start = stamps[place], starts[place]
        for each in standings:
            stamp = found.get(offset if (offset := each.committed) and offset > start else start)
            if stamp is None:
                complete = False
            elif stamp > 0:
                each.unread_at = stamp / 1000
            elif stamp == NOTHING_LEFT:
                each.lag, each.waiting_since = 0, None
    return complete


def last_writes(wire: Wire, layout: Layout, ends: Mapping[Place, int], extents: Extents) -> dict[str, float]:
    """By topic. The last offset may be a marker, so the one before counts too."""
    wanted = {
        (name, number): list(range(max(each.end - 2, each.start), each.end))
        for name, found in extents.items()
        for number, each in enumerate(found)
        if each.end and each.start is not None and each.start < each.end
    }
    latest: dict[str, float] = {}
    for (name, _number), stamps in Times(wire, layout, ends, wanted).read(_SECONDS_FOR_ALL).items():
        if (stamp := max(stamps.values(), default=0)) > 0:
            latest[name] = min(max(latest.get(name, 0), stamp / 1000), time.time())
    return latest
