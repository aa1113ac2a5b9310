"""The last poll under kafka_exporter's names and labels, so that its dashboards work."""

from collections.abc import Callable, Iterator
from itertools import groupby

from prometheus_client.core import GaugeMetricFamily

from topics.models import Cluster
from topics.progress.judging import Extent
from topics.progress.models import Log, Progress
from workspaces.models import User

_PARTITION: dict[str, tuple[str, Callable[[Extent], int | None]]] = {
    "current_offset": ("The end of the partition's log", lambda each: each.end),
    "oldest_offset": ("The start of the partition's log", lambda each: each.start),
    "leader": ("The ID of the partition's leader", lambda each: each.leader),
    "replicas": ("How many replicas it has", lambda each: len(each.replicas)),
    "in_sync_replica": ("How many of them are in sync", lambda each: each.in_sync),
    "leader_is_preferred": ("1 if its first replica leads", lambda each: each.leader == each.replicas[0]),
    "under_replicated_partition": ("1 if a replica is out of sync", lambda each: each.in_sync < len(each.replicas)),
}


def kafka_metrics(user: User, cluster: Cluster) -> Iterator[GaugeMetricFamily]:
    """As much as the user may see. What is unknown is left out."""
    yield GaugeMetricFamily("kafka_brokers", "How many brokers are running", value=cluster.brokers)
    yield from _topics(list(Log.objects.for_user(user).filter(cluster=cluster).order_by("name")))
    rows = Progress.objects.for_user(user).filter(group__cluster=cluster).select_related("group", "log")
    yield from _groups(list(rows.defer("log__packed").order_by("group__name", "log__name")))


def _topics(logs: list[Log]) -> Iterator[GaugeMetricFamily]:
    counts = GaugeMetricFamily("kafka_topic_partitions", "How many partitions the topic has", labels=["topic"])
    for log in logs:
        counts.add_metric([log.name], len(log.extents))
    yield counts
    for name, (about, read) in _PARTITION.items():
        family = GaugeMetricFamily(f"kafka_topic_partition_{name}", about, labels=["topic", "partition"])
        for log in logs:
            for number, extent in enumerate(log.extents):
                if (value := read(extent)) is not None:
                    family.add_metric([log.name, str(number)], int(value))
        yield family


def _groups(rows: list[Progress]) -> Iterator[GaugeMetricFamily]:
    labels = ["consumergroup", "topic", "partition"]
    for name, about, field in (
        ("current_offset", "The committed offset", "committed"),
        ("lag", "Unread records", "lag"),
    ):
        single = GaugeMetricFamily(f"kafka_consumergroup_{name}", about, labels=labels)
        summed = GaugeMetricFamily(
            f"kafka_consumergroup_{name}_sum", f"{about}, over all partitions", labels=labels[:2]
        )
        for row in rows:
            values = {each.partition: value for each in row.standings if (value := getattr(each, field)) is not None}
            for number, value in values.items():
                single.add_metric([row.group.name, row.log.name, str(number)], value)
            if values:
                summed.add_metric([row.group.name, row.log.name], sum(values.values()))
        yield from (single, summed)
    members = GaugeMetricFamily("kafka_consumergroup_members", "How many members the group has", labels=labels[:1])
    for group, its_rows in groupby(rows, lambda row: row.group):
        members.add_metric([group.name], len(group.members_on(its_rows)))
    yield members
