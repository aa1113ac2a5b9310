"""Moving replicas, and electing leaders."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

from kafka import errors
from kafka.protocol.admin import (
    AlterPartitionReassignmentsRequest,
    ElectLeadersRequest,
    ListPartitionReassignmentsRequest,
)

from topics.kafka.errors import KafkaError, check, error_for
from topics.kafka.layout import Place, by_topic
from topics.kafka.wire import Wire

_TIMEOUT_MS = 8000
_BATCH = 2000  # Kafka refuses a request that makes over 10,000 records
_PREFERRED = 0


class Ongoing(NamedTuple):
    source: list[int]
    target: list[int]


def read_ongoing(wire: Wire) -> dict[Place, Ongoing]:
    """From the controller, so it never lags. Metadata meanwhile lists the replicas of both sides."""
    response = wire.ask(ListPartitionReassignmentsRequest, timeout_ms=_TIMEOUT_MS, topics=None)
    check(response.error_code, response.error_message)
    return {
        (topic.name, each.partition_index): Ongoing(
            [node for node in each.replicas if node not in each.adding_replicas],
            [node for node in each.replicas if node not in each.removing_replicas],
        )
        for topic in response.topics
        for each in topic.partitions
    }


def moving_topics(wire: Wire) -> set[str]:
    return {name for name, _number in read_ongoing(wire)}


def reassign(wire: Wire, targets: Mapping[Place, Sequence[int] | None]) -> dict[Place, KafkaError]:
    """None cancels a move, and succeeds if there is none. Gives the failures."""
    failures = {}
    for places in batched(targets, _BATCH, strict=False):
        entries = defaultdict(list)
        for name, number in places:
            entries[name].append((number, targets[name, number]))
        response = wire.ask(AlterPartitionReassignmentsRequest, timeout_ms=_TIMEOUT_MS, topics=list(entries.items()))
        check(response.error_code, response.error_message)
        for topic in response.responses:
            for each in topic.partitions:
                if each.error_code not in (0, errors.NoReassignmentInProgressError.errno):
                    failures[topic.name, each.partition_index] = error_for(each.error_code, each.error_message)
    return failures


def elect(wire: Wire, places: Collection[Place]) -> None:
    """Have each partition led by its first replica, if that is in sync. Only metadata tells where it was."""
    for wanted in map(by_topic, batched(places, _BATCH, strict=False)):
        fields = {"election_type": _PREFERRED, "topic_partitions": wanted, "timeout_ms": _TIMEOUT_MS}
        check(wire.ask(ElectLeadersRequest, **fields, min_version=1).error_code)
