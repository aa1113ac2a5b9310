"""Questions about a cluster as a whole."""

from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from kafka.protocol.admin import DescribeClusterRequest, ListGroupsRequest
from kafka.protocol.metadata import ApiVersionsRequest

from topics.kafka import acls, topics
from topics.kafka.errors import KafkaError, Problem, UnavailableError, check
from topics.kafka.layout import Broker
from topics.kafka.values import ClusterFacts, NewTopic, Operation
from topics.kafka.wire import Wire

_CIDR_METADATA_VERSION = 33
# The last metadata version of each release.
_RELEASES = {7: "3.3", 8: "3.4", 11: "3.5", 14: "3.6", 19: "3.7", 20: "3.8", 21: "3.9"}
_RELEASES |= {25: "4.0", 27: "4.1", 29: "4.2", 30: "4.3", 33: "4.4"}
_CLUSTER_RIGHTS = (Operation.ALTER, Operation.ALTER_CONFIGS)


def describe(wire: Wire) -> ClusterFacts:
    metadata = wire.metadata()
    probe = NewTopic(f"topicmarket-probe-{uuid4()}", 1, None, {})
    outcome = topics.create(wire, [probe], dry_run=True)[probe.name]
    # A broker's own topic policy may refuse the probe, and then the default stays unknown.
    replicas = 0 if isinstance(outcome, KafkaError) else max(outcome.replicas, 0)
    return ClusterFacts(metadata.cluster_id, len(metadata.brokers), replicas, **features(wire))


def features(wire: Wire) -> dict[str, Any]:
    """The release whose features are switched on, and whether it matches an ACL for a range of addresses.

    Brokers don't tell their own version. Older ones accept such an ACL, and never match it.
    """
    response = wire.ask(
        ApiVersionsRequest, client_software_name="topicmarket", client_software_version="1", min_version=3
    )
    levels = {feature.name: feature.max_version_level for feature in response.finalized_features or ()}
    level = levels.get("metadata.version", 0)
    release = next((name for last, name in _RELEASES.items() if level <= last), f"> {_RELEASES[max(_RELEASES)]}")
    return {"matches_cidr": level >= _CIDR_METADATA_VERSION, "version": release if level else ""}


def registered_brokers(wire: Wire) -> dict[int, Broker]:
    """From Kafka 4 on, those that are down too."""
    response = wire.ask(DescribeClusterRequest, include_fenced_brokers=True)
    check(response.error_code, response.error_message)
    return {each.broker_id: Broker(each.broker_id, f"{each.host}:{each.port}", each.rack) for each in response.brokers}


def examine(wire: Wire) -> ClusterFacts:
    """Check all that the portal needs of a cluster, and raise the first thing that is wrong."""
    for outcome in wire.ask_each(ApiVersionsRequest, max_version=2).values():
        if isinstance(outcome, UnavailableError):
            raise UnavailableError(Problem.BAD_ADVERTISED, outcome.detail)
    response = wire.ask(DescribeClusterRequest, include_cluster_authorized_operations=True)
    check(response.error_code, response.error_message)
    granted = response.authorized_operations or ()
    if lacking := [right.name for right in _CLUSTER_RIGHTS if right not in granted]:
        raise KafkaError(Problem.NOT_ALLOWED, f"{', '.join(lacking)} on CLUSTER")
    acls.read(wire, [f"User:{wire.login.username}"])
    return describe(wire)


def group_names(wire: Wire) -> set[str]:
    """Every consumer group. Each broker knows only its own, so all of them must answer."""
    names: set[str] = set()
    for outcome in wire.ask_each(ListGroupsRequest).values():
        if isinstance(outcome, UnavailableError):
            raise outcome
        check(outcome.error_code)
        names.update(group.group_id for group in outcome.groups)
    return names


def answering_brokers(wire: Wire, nodes: Iterable[int]) -> set[int]:
    """A broker that hangs counts as running until its session ends."""
    outcomes = wire.ask_nodes({node: ApiVersionsRequest(max_version=2) for node in nodes})
    return {node for node, outcome in outcomes.items() if not isinstance(outcome, UnavailableError)}
