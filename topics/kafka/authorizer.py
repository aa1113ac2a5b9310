"""What Kafka's standard authorizer would answer, given a set of ACLs."""

from collections.abc import Iterable
from ipaddress import ip_address, ip_network
from typing import NamedTuple

from topics.kafka.values import Acl, Operation

EVERYONE = "User:*"


class Attempt(NamedTuple):
    principal: str
    resource: int
    name: str
    operation: int
    address: str | None = None  # None: from whichever address suits it best


class Answer(NamedTuple):
    allowing: list[Acl]
    denying: list[Acl]

    @property
    def allowed(self) -> bool:
        return bool(self.allowing) and not self.denying


def spelled(address: str) -> str:
    """Kafka compares text, and Java writes all eight groups of an IPv6 address, without leading zeros."""
    parsed = ip_address(address)
    if parsed.version == 4:
        return str(parsed)
    return ":".join(f"{int(group, 16):x}" for group in parsed.exploded.split(":"))


def answer(acls: Iterable[Acl], attempt: Attempt, *, cidr: bool) -> Answer:
    """`cidr` says whether the cluster matches address ranges. One that doesn't still stores them."""
    matching = sorted(acl for acl in acls if _applies(acl, attempt) and _from_there(acl, attempt.address, cidr))
    return Answer([acl for acl in matching if acl.allow], [acl for acl in matching if not acl.allow])


def _applies(acl: Acl, attempt: Attempt) -> bool:
    return (
        acl.resource == attempt.resource
        and (attempt.name.startswith(acl.name) if acl.prefixed else acl.name in (attempt.name, "*"))
        and acl.principal in (attempt.principal, EVERYONE)
        and acl.operation in (attempt.operation, Operation.ALL)
    )


def _from_there(acl: Acl, address: str | None, cidr: bool) -> bool:
    if acl.host == "*":
        return True
    try:
        if "/" in acl.host:
            network = ip_network(acl.host, strict=False)
            return cidr and (acl.allow if address is None else ip_address(address) in network)
        return spelled(acl.host) == acl.host and (acl.allow if address is None else spelled(address) == acl.host)
    except ValueError:
        return False  # a wildcard or a host name, which Kafka stores and never matches
