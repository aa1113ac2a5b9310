"""What to change, as pure functions. Applying, the sweep and previews share them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from topics.kafka.values import Acl, AclView, Operation, Resource

APPLICATION_OPERATIONS = (
    Operation.CREATE,
    Operation.READ,
    Operation.WRITE,
    Operation.DELETE,
    Operation.DESCRIBE_CONFIGS,
)


class Right(NamedTuple):
    """A grant, reduced to what its ACLs depend on."""

    topic: str
    produce: bool
    consume: bool
    hosts: tuple[str, ...] = ("*",)
    groups: Collection[str] = ()


class Holdings(NamedTuple):
    """All that one workspace holds on one cluster."""

    prefix: str
    rights: list[Right]
    groups: list[str]  # adopted groups, which go with any right to consume
    ceded: list[str]  # groups under its prefix that belong to other workspaces
    applications: list[str]


class Plan(NamedTuple):
    add: frozenset[Acl]
    remove: frozenset[Acl]

    def __bool__(self) -> bool:
        return bool(self.add or self.remove)

    @property
    def acls(self) -> frozenset[Acl]:
        return self.add | self.remove

    def without(self, acls: Iterable[Acl]) -> Plan:
        left_out = frozenset(acls)
        return Plan(self.add - left_out, self.remove - left_out)


def acls_for(principal: str, holdings: Holdings) -> frozenset[Acl]:
    """All of a principal's ACLs, from all that it holds, so that ending one right can't disturb another."""
    found = [Acl(principal, Resource.GROUP, name, Operation.ALL, allow=False) for name in holdings.ceded]
    topic, group, read, write = Resource.TOPIC, Resource.GROUP, Operation.READ, Operation.WRITE
    producing: set[str] = set()
    consuming: set[str] = set()
    for right in holdings.rights:
        for host in right.hosts:
            if right.produce:
                producing.add(host)
                found.append(Acl(principal, topic, right.topic, write, False, host))
            if right.consume:
                consuming.add(host)
                found.append(Acl(principal, topic, right.topic, read, False, host))
                found += [Acl(principal, group, name, read, False, host) for name in right.groups]
    found += [Acl(principal, group, name, read, False, host) for name in holdings.groups for host in consuming]
    found += [Acl(principal, group, holdings.prefix, read, True, host) for host in consuming]
    found += [Acl(principal, Resource.TRANSACTIONAL_ID, holdings.prefix, write, True, host) for host in producing]
    for prefix in holdings.applications:
        found += _for_application(principal, holdings.prefix, prefix)
    return frozenset(found)


def _for_application(principal: str, own_prefix: str, prefix: str) -> Iterator[Acl]:
    for operation in APPLICATION_OPERATIONS:
        yield Acl(principal, Resource.TOPIC, prefix, operation, prefixed=True)
    for start in (prefix, own_prefix):
        yield Acl(principal, Resource.GROUP, start, Operation.READ, prefixed=True)
        yield Acl(principal, Resource.TRANSACTIONAL_ID, start, Operation.WRITE, prefixed=True)
    if prefix.endswith("-"):  # Kafka Streams names its group after the application alone
        yield Acl(principal, Resource.GROUP, prefix[:-1], Operation.READ)


def plan(desired: Set[Acl], observed: AclView, owned: Set[Acl]) -> Plan:
    """Add what any broker lacks. Remove what any broker still has, but only if the portal made it."""
    return Plan(frozenset(desired - observed.everywhere), frozenset((observed.anywhere & owned) - desired))


def quota_changes(desired: Mapping[str, int], found: Mapping[str, int], ours: Iterable[str]) -> dict[str, int | None]:
    """None removes a rate, but only one that the portal has written."""
    return {key: desired.get(key) for key in {*desired, *ours} if desired.get(key) != found.get(key)}


def config_drift(desired: Mapping[str, str | None], found: Mapping[str, str]) -> dict[str, str | None]:
    """The overrides that differ from `desired`, as found. None stands for no override."""
    return {key: found.get(key) for key, value in desired.items() if _spelling(value) != _spelling(found.get(key))}


def _spelling(value: str | None) -> object:
    """Kafka gives values back in its own spelling: 1.0E-4 for 0.0001, and a list without spaces."""
    if value is None:
        return None
    try:
        return float(value) if "." in value or "e" in value.lower() else int(value)
    except ValueError:
        return sorted(part.strip().lower() for part in value.split(","))
