"""Questions about a cluster as a whole."""

from uuid import uuid4

from kafka.protocol.admin import DescribeClusterRequest, ListGroupsRequest
from kafka.protocol.metadata import ApiVersionsRequest

from topics.kafka import acls, topics
from topics.kafka.errors import KafkaError, Problem, UnavailableError, check
from topics.kafka.values import ClusterFacts, NewTopic, Operation
from topics.kafka.wire import Wire

_CIDR_METADATA_VERSION = 33
_CLUSTER_RIGHTS = (Operation.ALTER, Operation.ALTER_CONFIGS)


def describe(wire: Wire) -> ClusterFacts:
    metadata = wire.metadata()
    probe = NewTopic(f"topicmarket-probe-{uuid4()}", 1, None, {})
    outcome = topics.create(wire, [probe], dry_run=True)[probe.name]
    # A broker's own topic policy may refuse the probe, and then the default stays unknown.
    replicas = 0 if isinstance(outcome, KafkaError) else max(outcome.replicas, 0)
    return ClusterFacts(metadata.cluster_id, len(metadata.brokers), replicas, matches_cidr(wire))


def matches_cidr(wire: Wire) -> bool:
    """Older clusters accept an ACL for a range of addresses, and never match it."""
    response = wire.ask(
        ApiVersionsRequest, client_software_name="topicmarket", client_software_version="1", min_version=3
    )
    levels = {feature.name: feature.max_version_level for feature in response.finalized_features or ()}
    return bool(levels.get("metadata.version", 0) >= _CIDR_METADATA_VERSION)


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
