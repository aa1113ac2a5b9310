"""From what Kafka says of a topic, and what the last poll left, to the rows that are stored. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

import msgspec

from topics.kafka.groups import GroupFacts
from topics.progress.judging import (
    HARSHEST,
    Extent,
    Retention,
    Risk,
    Standing,
    Verdict,
    follow,
    growth,
    judge,
    smoothed,
)

ROW = ("packed", "active", *Verdict.__struct_fields__)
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
    standings: dict[str, list[Standing]] = {}  # those of the rows, unpacked. They are taken out as they are used.


class Moment(NamedTuple):
    at: float
    elapsed: float | None  # since the last poll


class Seen:
    """A topic now. Its standings are dated, then it is concluded, and then its retention is weighed."""

    def __init__(self, last: Known, extents: list[Extent], readers: Iterable[Reader], moment: Moment) -> None:
        self.id, self.last, self.extents, self._moment = last.id, last, extents, moment
        gained, now = growth(last.extents, extents), int(moment.at)
        self.rate = smoothed(last.rate, gained, moment.elapsed)
        self.written_at = moment.at if gained else last.written_at
        self.standings: dict[str, list[Standing]] = {}  # by group
        self.rows: dict[str, Row] = {}
        self.totals: dict[str, tuple[int, int | None]] = {}  # the sum of its offsets, and its lag
        self.have_read: list[str] = []  # the groups that did since the last poll
        self.exposed: list[str] = []  # those whose risk depends on the retention
        self._moves: list[tuple[GroupFacts, int | None, int]] = []
        for group, offsets, owners in readers:
            standings, moved = follow(extents, offsets, owners, last.standings.pop(group.name, ()), now)
            if standings:
                self.standings[group.name] = standings
                self._moves.append((group, moved, sum(offsets.values())))

    def conclude(self) -> None:
        now, elapsed = int(self._moment.at), self._moment.elapsed
        for group, moved, consumed in self._moves:
            name = group.name
            standings, old = self.standings[name], self.last.rows.get(name)
            active = _is_active(group, standings, moved, now)
            rates = self.rate, smoothed(old[_CONSUME_RATE] if old else None, moved, elapsed)
            verdict = judge(standings, self.extents, active=active, rates=rates, retention=HARSHEST, now=now)
            self.rows[name] = _row(pack(standings), active, verdict)
            self.totals[name] = consumed, verdict.lag
            if verdict.risk == Risk.SOON:
                self.exposed.append(name)
            if moved or (old is None and (active or elapsed)):  # a group may come, read and go between two polls
                self.have_read.append(name)

    def weigh(self, retention: Retention) -> None:
        for name in self.exposed:
            packed, active, *_verdict = row = self.rows[name]
            rates, now = (self.rate, row[_CONSUME_RATE]), int(self._moment.at)
            verdict = judge(
                self.standings[name], self.extents, active=active, rates=rates, retention=retention, now=now
            )
            self.rows[name] = _row(packed, active, verdict)


def _row(packed: str, active: bool, verdict: Verdict) -> Row:
    """In the plain types that store quickest."""
    status, lag, rate, oldest, estimated, incomplete, risk, moved_at = msgspec.structs.astuple(verdict)
    return packed, +active, str.__str__(status), lag, rate, oldest, +estimated, +incomplete, str.__str__(risk), moved_at


def _is_active(group: GroupFacts, standings: list[Standing], moved: int | None, now: int) -> bool:
    if group.members:
        return group.state != "Stable" or any(each.owner for each in standings)
    if group.state != "Empty":
        return True
    # A client that picks its partitions itself, as Flink does, commits without being a member.
    return not group.protocol and bool(moved or now - max([e.moved_at or 0 for e in standings]) < _UNJOINED_SECONDS)
