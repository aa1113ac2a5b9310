"""From what Kafka says of a topic, and what the last poll left, to the rows that are stored. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

import msgspec

from topics.kafka.groups import GroupFacts
from topics.progress.judging import (
    Extent,
    Retention,
    Standing,
    Verdict,
    follow,
    growth,
    judge,
    read_standings,
    smoothed,
)

ROW = ("packed", "active", *Verdict._fields)
Row = tuple[Any, ...]  # those columns. Model instances would cost more than the poll itself.
Reader = tuple[GroupFacts, Mapping[int, int], Mapping[int, str]]  # with its offsets and owners by partition
_CONSUME_RATE = ROW.index("consume_rate")
_UNJOINED_SECONDS = 60


def pack(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Known(NamedTuple):
    """What the last poll left of a topic."""

    id: UUID | None = None
    extents: Sequence[Extent] = ()
    rate: float | None = None
    written_at: float | None = None
    rows: Mapping[str, Row] = {}  # by group


class Moment(NamedTuple):
    at: float
    elapsed: float | None  # since the last poll


class Seen:
    """A topic now. Its standings are dated, and then it is concluded."""

    def __init__(self, last: Known, extents: list[Extent], readers: Iterable[Reader], moment: Moment) -> None:
        self.id, self.last, self.extents, self._moment = last.id, last, extents, moment
        gained, now = growth(last.extents, extents), int(moment.at)
        self.rate = smoothed(last.rate, gained, moment.elapsed)
        self.written_at = moment.at if gained else last.written_at
        self.standings: dict[str, list[Standing]] = {}  # by group
        self.rows: dict[str, Row] = {}
        self.have_read: list[str] = []  # the groups that did since the last poll
        self._moves: list[tuple[GroupFacts, int | None]] = []
        for group, offsets, owners in readers:
            old = last.rows.get(group.name)
            standings, moved = follow(extents, offsets, owners, read_standings(old[0]) if old else (), now)
            if standings:
                self.standings[group.name] = standings
                self._moves.append((group, moved))

    def is_lagged(self) -> bool:
        return any(each.lag for standings in self.standings.values() for each in standings)

    def conclude(self, retention: Retention) -> None:
        now, elapsed = int(self._moment.at), self._moment.elapsed
        for group, moved in self._moves:
            standings, old = self.standings[group.name], self.last.rows.get(group.name)
            active = _is_active(group, standings, now)
            rates = self.rate, smoothed(old[_CONSUME_RATE] if old else None, moved, elapsed)
            verdict = judge(standings, self.extents, active=active, rates=rates, retention=retention, now=now)
            self.rows[group.name] = (pack(standings), active, *verdict)
            if moved or (old is None and (active or elapsed)):  # a group may come, read and go between two polls
                self.have_read.append(group.name)


def _is_active(group: GroupFacts, standings: list[Standing], now: int) -> bool:
    if group.members:
        return group.state != "Stable" or any(each.owner for each in standings)
    if group.state != "Empty":
        return True
    # A client that picks its partitions itself, as Flink does, commits without being a member.
    return not group.protocol and now - max([each.moved_at or 0 for each in standings]) < _UNJOINED_SECONDS
