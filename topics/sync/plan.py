"""What to change, as pure functions. Applying, the sweep and previews share them."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from topics.kafka.values import Acl, AclView, Operation, Resource


class Right(NamedTuple):
    """A grant, reduced to what its ACLs depend on."""

    topic: str
    produce: bool
    consume: bool


class Plan(NamedTuple):
    add: frozenset[Acl]
    remove: frozenset[Acl]

    def __bool__(self) -> bool:
        return bool(self.add or self.remove)

    @property
    def acls(self) -> frozenset[Acl]:
        return self.add | self.remove

    def without(self, acls: Iterable[Acl]) -> "Plan":
        left_out = frozenset(acls)
        return Plan(self.add - left_out, self.remove - left_out)


def acls_for(principal: str, prefix: str, rights: Iterable[Right]) -> frozenset[Acl]:
    """All of a principal's ACLs, from all of its rights, so that ending one right can't disturb another."""
    return frozenset(acl for right in rights for acl in _acls(principal, prefix, right))


def _acls(principal: str, prefix: str, right: Right) -> Iterator[Acl]:
    if right.produce:
        yield Acl(principal, Resource.TOPIC, right.topic, Operation.WRITE)
        yield Acl(principal, Resource.TRANSACTIONAL_ID, prefix, Operation.WRITE, prefixed=True)
    if right.consume:
        yield Acl(principal, Resource.TOPIC, right.topic, Operation.READ)
        yield Acl(principal, Resource.GROUP, prefix, Operation.READ, prefixed=True)


def plan(desired: Set[Acl], observed: AclView, owned: Set[Acl]) -> Plan:
    """Add what any broker lacks. Remove what any broker still has, but only if the portal made it."""
    return Plan(frozenset(desired - observed.everywhere), frozenset((observed.anywhere & owned) - desired))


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
