"""Consumer groups: their members and offsets."""

import struct
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import msgspec
from kafka import errors
from kafka.protocol.admin import DescribeGroupsRequest, ListGroupsRequest
from kafka.protocol.consumer import OffsetCommitRequest, OffsetFetchRequest
from kafka.protocol.consumer.metadata import ConsumerProtocolAssignment
from kafka.protocol.metadata import FindCoordinatorRequest

from topics.kafka import answers
from topics.kafka.answers import Offsets
from topics.kafka.errors import Problem, UnavailableError, check
from topics.kafka.layout import Layout, Place
from topics.kafka.messages import ConsumerGroupDescribeRequest
from topics.kafka.wire import Repeated, Wire

Listed = Mapping[int, list[Any]]  # groups as Kafka lists them, by coordinator
_CONSUMING = ("", "consumer", "streams")  # "" is a client that commits offsets without joining


class Member(NamedTuple):
    id: str
    client: str
    host: str
    holds: list[Place]


class GroupFacts(msgspec.Struct, gc=False):
    name: str
    state: str
    protocol: str  # "classic", "consumer", "streams", or "" where nobody ever joined
    coordinator: int
    members: list[Member]
    offsets: Offsets


def list_groups(wire: Wire, layout: Layout) -> tuple[Listed, bool]:
    """Those of the brokers that answer, and whether that is all of them."""
    listings = wire.ask_nodes({node: ListGroupsRequest() for node in layout.brokers})
    listed = {
        node: [each for each in listing.groups if each.protocol_type in _CONSUMING]
        for node, listing in listings.items()
        if not isinstance(listing, UnavailableError) and not listing.error_code
    }
    return listed, len(listed) == len(listings)


def read_groups(wire: Wire, listed: Listed) -> list[GroupFacts]:
    """Those that can be read."""
    offsets = _offsets(wire, {node: [each.group_id for each in groups] for node, groups in listed.items()})
    members = _members(wire, listed, "classic") | _members(wire, listed, "consumer")
    return [
        GroupFacts(
            each.group_id,
            each.group_state,
            each.protocol_type and each.group_type.lower(),
            node,
            members.get(each.group_id, []),
            offsets[each.group_id],
        )
        for node, groups in listed.items()
        for each in groups
        if each.group_id in offsets
    ]


def _answers(wire: Wire, requests: Mapping[int, Any]) -> Iterator[Any]:
    for response in wire.ask_nodes(requests).values():
        if not isinstance(response, UnavailableError):
            yield from (group for group in response.groups if not group.error_code)


def _offsets(wire: Wire, names: Mapping[int, list[str]]) -> dict[str, Offsets]:
    requests = {node: _request_for(tuple(groups)) for node, groups in names.items() if groups}
    return dict(chain.from_iterable(map(answers.committed, wire.ask_nodes_raw(requests))))


@lru_cache(32)  # a broker mostly has the same groups as the last time
def _request_for(names: tuple[str, ...]) -> Repeated:
    groups = [(name, None) for name in names]
    return Repeated(OffsetFetchRequest(version=answers.OFFSET_FETCH_VERSION, groups=groups, require_stable=False))


def _members(wire: Wire, listed: Listed, protocol: str) -> dict[str, list[Member]]:
    """The classic call takes a group of the newer protocol for dead."""
    requests = {}
    for node, groups in listed.items():
        if live := [g.group_id for g in groups if g.group_state != "Empty" and g.group_type.lower() == protocol]:
            describe = DescribeGroupsRequest if protocol == "classic" else ConsumerGroupDescribeRequest
            requests[node] = describe(groups=live, include_authorized_operations=False)
    holds = _classic_holds if protocol == "classic" else _holds
    return {
        group.group_id: [Member(m.member_id, m.client_id, m.client_host.lstrip("/"), holds(m)) for m in group.members]
        for group in _answers(wire, requests)
    }


def _holds(member: Any) -> list[Place]:
    return [(topic.name, number) for topic in member.assignment.topics for number in topic.partitions]


def _classic_holds(member: Any) -> list[Place]:
    """Clients write these bytes themselves. Every version of them starts alike."""
    try:
        assignment = ConsumerProtocolAssignment.decode(b"\0\0" + bytes(member.member_assignment[2:]))
    except ValueError, IndexError, struct.error:
        return []
    return [(topic.topic, number) for topic in assignment.assigned_partitions for number in topic.partitions]


def _coordinator(wire: Wire, group: str) -> int:
    wire.metadata()
    (found,) = wire.ask(FindCoordinatorRequest, key_type=0, coordinator_keys=[group], min_version=4).coordinators
    check(found.error_code, found.error_message)
    return int(found.node_id)


def read_stopped(wire: Wire, group: str) -> Offsets | None:
    """Its offsets, or None if it has members."""
    node = _coordinator(wire, group)
    listing = wire.ask_node(node, ListGroupsRequest)
    check(listing.error_code)
    if any(each.group_id == group and each.group_state not in ("Empty", "Dead") for each in listing.groups):
        return None
    if (found := _offsets(wire, {node: [group]}).get(group)) is None:
        raise UnavailableError(Problem.BUSY, "the group's offsets can't be read")
    return found


def commit(wire: Wire, group: str, topic: str, offsets: Mapping[int, int]) -> bool:
    """Whether Kafka took them, which it does only while the group has no members."""
    response = wire.ask_node(
        _coordinator(wire, group),
        OffsetCommitRequest,
        version=8,
        group_id=group,
        generation_id_or_member_epoch=-1,
        member_id="",
        group_instance_id=None,
        topics=[(topic, [(number, offset, -1, "") for number, offset in offsets.items()])],
    )
    for each in response.topics[0].partitions:
        if each.error_code in (errors.UnknownMemberIdError.errno, errors.RebalanceInProgressError.errno):
            return False
        check(each.error_code)
    return True
