"""Where partitions are: their brokers, leaders and sizes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from kafka import errors
from kafka.protocol.admin import DescribeLogDirsRequest
from kafka.protocol.metadata import MetadataRequest, MetadataResponse

from topics.kafka.errors import UnavailableError, check
from topics.kafka.wire import Wire

Place = tuple[str, int]  # a topic's name and a partition
_VERSION = 12


class Broker(NamedTuple):
    id: int
    address: str
    rack: str | None


class Partition(NamedTuple):
    leader: int | None
    replicas: list[int]
    in_sync: list[int]


class TopicLayout(NamedTuple):
    id: UUID
    partitions: list[Partition]  # by their numbers


@dataclass(frozen=True, eq=False)
class Layout:
    brokers: dict[int, Broker]  # those that are running
    topics: dict[str, TopicLayout]

    @property
    def addresses(self) -> dict[int, str]:
        return {node: broker.address for node, broker in self.brokers.items()}

    @cached_property
    def leaders(self) -> dict[Place, int | None]:
        return {place: partition.leader for place, partition in self.places()}

    def at(self, place: Place) -> Partition | None:
        topic = self.topics.get(place[0])
        return topic.partitions[place[1]] if topic and 0 <= place[1] < len(topic.partitions) else None

    def places(self) -> Iterator[tuple[Place, Partition]]:
        for name, topic in self.topics.items():
            for number, partition in enumerate(topic.partitions):
                yield (name, number), partition


_latest: dict[str, tuple[bytes, Layout]] = {}  # by cluster, whose answer is mostly the same as the last time


def read_layout(wire: Wire, names: Collection[str] | None = None) -> Layout:
    """Of the named topics that exist, or of all of them, Kafka's own included. It may be shared: don't change it."""
    if names is not None:
        return _layout(wire.metadata(names))
    answer = wire.ask_raw(MetadataRequest, version=_VERSION, topics=None, allow_auto_topic_creation=False)
    last, layout = _latest.get(wire.login.cluster_id, (b"", None))
    if last != (data := bytes(answer)) or layout is None:
        layout = _layout(MetadataResponse.decode(data, _VERSION, header=True))
        _latest[wire.login.cluster_id] = data, layout
    wire.learn(layout.addresses)
    return layout


def _layout(response: Any) -> Layout:
    brokers = {each.node_id: Broker(each.node_id, f"{each.host}:{each.port}", each.rack) for each in response.brokers}
    found = {}
    for topic in sorted(response.topics, key=lambda each: each.name):
        if topic.error_code != errors.UnknownTopicOrPartitionError.errno:
            check(topic.error_code)
            partitions = [
                Partition(each.leader_id if each.leader_id in brokers else None, each.replica_nodes, each.isr_nodes)
                for each in sorted(topic.partitions, key=lambda each: each.partition_index)
            ]
            found[topic.name] = TopicLayout(topic.topic_id, partitions)
    return Layout(dict(sorted(brokers.items())), found)


def by_leader(layout: Layout, entries: Iterable[tuple[Place, Any]]) -> dict[int, dict[str, list[Any]]]:
    """The entries of a request, by broker and topic. Partitions with no leader are left out."""
    grouped: dict[int, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    leader_of = layout.leaders.get
    for place, entry in entries:
        if (leader := leader_of(place)) is not None:
            grouped[leader][place[0]].append(entry)
    return grouped


def by_topic(places: Iterable[Place]) -> list[tuple[str, list[int]]]:
    grouped = defaultdict(list)
    for name, number in places:
        grouped[name].append(number)
    return list(grouped.items())


class Disk(NamedTuple):
    sizes: dict[Place, int]
    total: int | None
    free: int | None


def read_disks(wire: Wire, layout: Layout, places: Iterable[Place] | None = None) -> dict[int, Disk]:
    """Of the brokers that answer."""
    wanted = None if places is None else by_topic(places)
    disks = {}
    for node, response in wire.ask_nodes(
        {node: DescribeLogDirsRequest(topics=wanted) for node in layout.brokers}
    ).items():
        if not isinstance(response, UnavailableError) and not response.error_code:
            folders = [each for each in response.results if not each.error_code]
            sizes = {
                (topic.name, each.partition_index): each.partition_size
                for folder in folders
                for topic in folder.topics
                for each in topic.partitions
                if not each.is_future_key
            }
            known = [each for each in folders if each.total_bytes > 0]
            total, free = sum(each.total_bytes for each in known), sum(each.usable_bytes for each in known)
            disks[node] = Disk(sizes, total or None, free if total else None)
    return disks
