"""Brokers and partitions, read from Kafka as they are asked for. What a broker doesn't answer is None."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from topics.kafka import offsets
from topics.kafka.cluster import answering_brokers, registered_brokers
from topics.kafka.layout import Disk, Layout, Partition, Place, read_disks, read_layout
from topics.kafka.times import Times
from topics.kafka.values import is_internal
from topics.kafka.wire import Wire
from topics.models import Cluster, Stop, Topic
from topics.reassignment.checking import managed, minimums
from topics.reassignment.models import Reassignment, Target
from topics.reassignment.stopping import Denials, Traffic, traffic_of
from topics.reassignment.verifying import surviving
from topics.services.reading import if_reachable, locate, open_topic, reading
from workspaces.models import User
from workspaces.text import folded

_PATIENCE_SECONDS, _SECONDS_FOR_TIMES = 1.0, 0.2
_QUICKLY_SIZED = 1000  # partitions
_EPOCH, _YEAR_9000 = datetime.fromtimestamp(0, UTC), 7030 * 365 * 86_400_000  # producers can stamp any time


@contextmanager
def _glance(cluster: Cluster) -> Iterator[Wire]:
    with reading(cluster, _PATIENCE_SECONDS) as wire, wire.impatient():
        yield wire


class BrokerRow(NamedTuple):
    id: int
    address: str | None
    rack: str | None
    running: bool
    partitions: int
    leaders: int
    preferred: int  # the partitions whose first replica it is
    size: int | None
    disk_total: int | None
    disk_free: int | None

    @property
    def disk_used(self) -> int | None:
        return None if self.disk_total is None or self.disk_free is None else self.disk_total - self.disk_free


class Trouble(models.TextChoices):
    OFFLINE = "offline", _("Offline")
    SHORT = "short", _("Short of replicas")
    NOT_PREFERRED = "not_preferred", _("Not on preferred leader")


_HAS: dict[str, Callable[[Partition], bool]] = {
    Trouble.OFFLINE: lambda each: each.leader is None,
    Trouble.SHORT: lambda each: len(each.in_sync) < len(each.replicas),
    Trouble.NOT_PREFERRED: lambda each: each.leader not in (None, each.replicas[0]),
}


class Overview(NamedTuple):
    brokers: list[BrokerRow]
    topics: int
    partitions: int
    offline: int
    short: int
    not_preferred: int
    partial: bool
    sized: bool
    traffic: list[Traffic]


class Writes(models.TextChoices):
    YES = "yes", _("Takes writes")
    NO_LEADER = "no_leader", _("No leader")
    TOO_FEW = "too_few_in_sync", _("Too few in sync")
    STOPPED = "stopped", _("Writes stopped")


class PartitionRow(NamedTuple):
    topic: str
    topic_id: int | None  # if the portal manages it
    partition: int
    leader: int | None
    replicas: list[int]
    in_sync: list[int]
    start: int | None
    end: int | None
    size: int | None
    first_record_at: datetime | None
    last_record_at: datetime | None
    writes: Writes

    @property
    def heir(self) -> int | None:
        """Another replica that could lead it."""
        return next((each for each in self.replicas if each in self.in_sync and self.leader not in (None, each)), None)


class Partitions(NamedTuple):
    rows: list[PartitionRow]
    partial: bool
    traffic: list[Traffic]


def overseen_cluster(actor: User, cluster: Cluster) -> Cluster:
    actor.rights.require_sees_all()
    return cluster


def _cluster_for(actor: User, target: Target) -> Cluster:
    return open_topic(actor, target.pk).cluster if isinstance(target, Topic) else overseen_cluster(actor, target)


def _judged(cluster: Cluster, layout: Layout) -> dict[Place, Partition]:
    """A replica that is still being copied for a move is no shortage, so here it counts as in sync."""
    found = dict(layout.places())
    for move in Reassignment.objects.under_way().filter(cluster=cluster):
        for step in surviving(move, layout):
            each = found[step.place]
            arriving = [broker for broker in step.adding if broker in each.replicas]
            found[step.place] = each._replace(in_sync=list({*each.in_sync, *arriving}))
    return found


def overview(*, actor: User, cluster: Cluster, quickly: bool = False) -> Overview:
    """Brokers take long to measure many replicas, so `quickly` may leave sizes and disks out."""
    with _glance(overseen_cluster(actor, cluster)) as wire:
        denials, registered, layout = Denials(wire), registered_brokers(wire), read_layout(wire)
        found = list(_judged(cluster, layout).values())
        sized = not quickly or len(found) <= _QUICKLY_SIZED
        disks = read_disks(wire, layout) if sized else {}
        answering = set(disks) if sized else answering_brokers(wire, layout.brokers)
    held = Counter(broker for each in found for broker in each.replicas)
    led, preferred = Counter(each.leader for each in found), Counter(each.replicas[0] for each in found)
    brokers = []
    for node in sorted({*registered, *held}):
        address, rack = registered[node][1:] if node in registered else (None, None)
        disk, counts = disks.get(node), (held[node], led[node], preferred[node])
        use = (sum(disk.sizes.values()), disk.total, disk.free) if disk else (None, None, None)
        brokers.append(BrokerRow(node, address, rack, node in layout.brokers, *counts, *use))
    offline, short, not_preferred = (sum(map(has, found)) for has in _HAS.values())
    partial = bool({*held, *layout.brokers} - answering)
    totals = len(layout.topics), len(found), offline, short, not_preferred
    return Overview(brokers, *totals, partial, sized, traffic_of(cluster, denials))


def traffic(*, actor: User, target: Target) -> list[Traffic]:
    return traffic_of(target, if_reachable(_cluster_for(actor, target), Denials))


def partitions(
    *,
    actor: User,
    target: Target,
    choose: Callable[[list[Place]], Iterable[Place]],
    search: str = "",
    broker: int | None = None,
    only: str = "",
) -> Partitions:
    """`choose` picks a page from all that match. Only those are looked into."""
    cluster, term = _cluster_for(actor, target), folded(search)
    with _glance(cluster) as wire:
        denials = Denials(wire)
        layout = locate(wire, target) if isinstance(target, Topic) else read_layout(wire)
        matching = [
            place
            for place, each in _judged(cluster, layout).items()
            if term in place[0].lower()
            and (broker is None or broker in each.replicas)
            and (not only or _HAS[only](each))
        ]
        places = list(choose(sorted(matching, key=_own_last)))
        disks = read_disks(wire, layout, places)
        rows = _rows(wire, cluster, layout, places, disks, denials)
    holders = {node for topic in layout.topics.values() for each in topic.partitions for node in each.replicas}
    partial = not holders <= disks.keys() or any(None in (row.end, row.size) for row in rows)
    return Partitions(rows, partial, traffic_of(target, denials) if isinstance(target, Topic) else [])


def _own_last(place: Place) -> bool:
    return is_internal(place[0])


def _rows(
    wire: Wire, cluster: Cluster, layout: Layout, places: list[Place], disks: Mapping[int, Disk], denials: Denials
) -> list[PartitionRow]:
    if not places:
        return []
    names = {name for name, _number in places}
    least, ids = minimums(wire, names), {topic.name: topic.pk for topic in managed(cluster, layout, names)}
    starts, ends = (offsets.look_up(wire, layout, places, edge) for edge in (offsets.EARLIEST, offsets.LATEST))
    first, last = _times(wire, layout, starts, ends)
    rows = []
    for place in places:
        name, each = place[0], layout.topics[place[0]].partitions[place[1]]
        size = disks[each.leader].sizes.get(place) if each.leader is not None and each.leader in disks else None
        writes = _writes(each, least.get(name, 1), stopped=denials.cover(name, Stop.What.WRITES))
        in_sync = [broker for broker in each.replicas if broker in each.in_sync]
        log = starts.get(place), ends.get(place), size, first.get(place), last.get(place)
        rows.append(PartitionRow(name, ids.get(name), place[1], each.leader, each.replicas, in_sync, *log, writes))
    return rows


def _writes(partition: Partition, minimum: int, *, stopped: bool) -> Writes:
    if partition.leader is None:
        return Writes.NO_LEADER
    if len(partition.in_sync) < min(minimum, len(partition.replicas)):
        return Writes.TOO_FEW
    return Writes.STOPPED if stopped else Writes.YES


def _times(
    wire: Wire, layout: Layout, starts: Mapping[Place, int], ends: Mapping[Place, int]
) -> tuple[dict[Place, datetime], dict[Place, datetime]]:
    """Of each first and last record. The last offset may be a transaction's marker, and then the one before counts."""

    def at(wanted: Mapping[Place, int]) -> dict[Place, datetime]:
        found = Times(wire, layout, ends, {place: [offset] for place, offset in wanted.items()}).read(
            _SECONDS_FOR_TIMES
        )
        stamps = ((place, ms) for place, times in found.items() for ms in times.values())
        return {place: _EPOCH + timedelta(milliseconds=ms) for place, ms in stamps if 0 <= ms < _YEAR_9000}

    filled = {place: start for place, start in starts.items() if start < ends.get(place, 0)}
    last = at({place: ends[place] - 1 for place in filled})
    last |= at({place: max(ends[place] - 2, start) for place, start in filled.items() if place not in last})
    return at(filled), last
