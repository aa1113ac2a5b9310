"""One page of a query: from its filters and its cursor to offsets, and back."""

import json
import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain
from typing import NamedTuple

from django.utils.translation import gettext as _

from topics.kafka import offsets
from topics.kafka.layout import Layout, Place
from topics.kafka.records import Record, Sieve
from topics.kafka.wire import Wire
from topics.models import Topic
from topics.query.conditions import UNUSABLE, Condition, Reader, needles_of
from topics.query.decoding import Decoder
from topics.query.scanning import Lane, Scan
from topics.services.reading import locate
from workspaces.errors import invalid

SECONDS = 1.0
_SECONDS_FOR_STRAGGLERS = 0.25
_FROM_THE_END = -1


class Query(NamedTuple):
    partition: int | None = None
    offset: int | None = None
    since: datetime | None = None
    until: datetime | None = None
    contains: str = ""
    field: str = ""
    equals: str = ""
    order: str = "oldest"
    tail: bool = False


class Cursor(NamedTuple):
    positions: Sequence[int | None] = ()  # None: not started
    # Producers' clocks may disagree, so a record from before `until` can lie beyond that time's offset.
    # Newest first, those are looked for last.
    stragglers: bool = False


class Found(NamedTuple):
    records: list[Record]
    cursor: Cursor | None
    partial: bool  # it stopped short of a full page, and there may be more
    unavailable: list[int]  # partitions
    left: int  # offsets that have yet to be looked at


def milliseconds(moment: datetime) -> int:
    return (moment - datetime.fromtimestamp(0, UTC)) // timedelta(milliseconds=1)


def moment_of(timestamp: int) -> datetime | None:
    """None for a timestamp that is no time."""
    if 0 <= timestamp < 253402200000000:
        return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=timestamp)
    return None


def search(wire: Wire, topic: Topic, query: Query, decoder: Decoder, cursor: Cursor | None, limit: int) -> Found:
    began = time.monotonic()
    layout = locate(wire, topic)
    numbers = _partitions(query, len(layout.topics[topic.name].partitions))
    bounds = _Bounds(wire, layout, [(topic.name, number) for number in numbers], query, first=cursor is None)
    needles, accepts = _matcher(query, decoder)
    sieve = Sieve(
        needles, *(milliseconds(t) if t else side * math.inf for t, side in ((query.since, -1), (query.until, 1)))
    )
    scan = Scan(wire, layout, topic.name, sieve, accepts, query.order == "newest", limit, began + SECONDS)
    if query.until and not needles:
        scan.patience = began + _SECONDS_FOR_STRAGGLERS
    cursor = cursor or Cursor([_FROM_THE_END] * len(numbers) if query.tail else ())
    while True:
        positions = dict(zip(numbers, cursor.positions, strict=False))
        lanes = bounds.lanes(positions, stragglers=cursor.stragglers)
        scan.run(lanes)
        positions |= {lane.partition: scan.position(lane) for lane in lanes}
        cursor = cursor._replace(positions=[positions.get(number) for number in numbers])
        unavailable = sorted(set(numbers) - {lane.partition for lane in lanes if not lane.failed})
        left = sum(lane.high - lane.low + len(lane.found) for lane in lanes)
        beyond = 0 if cursor.stragglers else bounds.beyond_until
        if left or unavailable or not beyond:
            more = bool(left or unavailable)
            partial = bool(unavailable) or (more and not scan.is_full)
            return Found(scan.results, cursor if more or query.tail else None, partial, unavailable, left + beyond)
        cursor = Cursor(stragglers=True)


def _partitions(query: Query, count: int) -> list[int]:
    if query.partition is None:
        if query.offset is not None and count > 1:
            raise invalid("partition", _("An offset belongs to one partition. Say which."))
        if count > MAX_PARTITIONS:
            raise invalid(
                "partition", _("A topic with over %d partitions is read one partition at a time.") % MAX_PARTITIONS
            )
        return list(range(count))
    if not 0 <= query.partition < count:
        raise invalid("partition", _("The topic has the partitions 0 to %d.") % (count - 1))
    return [query.partition]


MAX_PARTITIONS = 1000  # a cursor for more would not fit into a URL


class _Bounds:
    def __init__(self, wire: Wire, layout: Layout, places: list[Place], query: Query, *, first: bool) -> None:
        self.backwards = query.order == "newest"
        lows = offsets.look_up(wire, layout, places, offsets.EARLIEST)
        highs = offsets.look_up(wire, layout, lows, offsets.LATEST, stable=True)
        if query.offset is not None:
            for place, high in highs.items():
                if first:
                    _check_offset(query.offset, lows[place], high)
                if self.backwards:
                    highs[place] = min(high, query.offset + 1)
                else:
                    lows[place] = max(lows[place], query.offset)
        since = offsets.at_time(wire, layout, highs, milliseconds(query.since)) if query.since else lows
        cuts = highs
        if query.until and self.backwards:
            cuts = offsets.at_time(wire, layout, highs, milliseconds(query.until) + 1)
        self.edges = {
            place[1]: (low := min(max(lows[place], since[place]), high), max(low, cuts[place]), high)
            for place, high in highs.items()
            if place in since and place in cuts
        }
        self.beyond_until = sum(high - cut for _low, cut, high in self.edges.values())

    def lanes(self, positions: Mapping[int, int | None], *, stragglers: bool) -> list[Lane]:
        lanes = []
        for number, (low, cut, end) in self.edges.items():
            low, high = (cut, end) if stragglers else (low, cut)
            if (position := positions.get(number)) is not None:
                position = high if position == _FROM_THE_END else position
                low, high = (
                    (low, max(low, min(high, position)))
                    if self.backwards
                    else (max(low, position), max(high, position))
                )
            lanes.append(Lane(number, low, high))
        return lanes


def _check_offset(offset: int, low: int, high: int) -> None:
    if low == high:
        raise invalid("offset", _("This partition holds no records."))
    if not low <= offset < high:
        raise invalid(
            "offset", _("This partition holds the offsets %(low)d to %(high)d.") % {"low": low, "high": high - 1}
        )


def _matcher(query: Query, decoder: Decoder) -> tuple[list[bytes], Callable[[Record], bool]]:
    """Needles by which records can be skipped unparsed, and the test for the rest."""
    tests, needles = [], []
    if query.field:
        tests.append(_has_field(Condition(query.field, "=", [query.equals]), decoder))
        needles = needles_of(query.equals)
    if query.contains:
        needles = _spellings(query.contains)
        tests.insert(0, partial(_holds, needles, decoder))
    return [] if decoder.is_active else needles, lambda record: all(test(record) for test in tests)


def _spellings(text: str) -> list[bytes]:
    """JSON may hold 上海 as \\u4e0a\\u6d77, in either case."""
    escaped = json.dumps(text)[1:-1]
    upper = re.sub(r"(?<=\\u)[0-9a-f]{4}", lambda digits: digits[0].upper(), escaped)
    return [each.encode() for each in dict.fromkeys([text] if text.isascii() else [text, escaped, upper])]


def _holds(needles: list[bytes], decoder: Decoder, record: Record) -> bool:
    parts = [record.key, record.value]
    if decoder.is_active:
        parts += [decoder.json(part) for part in parts]
    parts += chain.from_iterable(record.headers)
    return any(needle in part for part in parts if part for needle in needles)


def _has_field(condition: Condition, decoder: Decoder) -> Callable[[Record], bool]:
    reader = Reader([condition])
    test = reader.test(condition)

    def accepts(record: Record) -> bool:
        try:
            return test(reader.read(decoder.json(record.value)))
        except UNUSABLE:
            return False

    return accepts
