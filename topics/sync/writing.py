"""Writing ACLs, and reading them back."""

from collections.abc import Collection

from topics.kafka import acls
from topics.kafka.errors import KafkaError
from topics.kafka.values import Acl, AclView
from topics.kafka.wire import Wire
from topics.sync.plan import Plan
from topics.sync.verdicts import read_until

Faults = dict[Acl, KafkaError]


def write_acls(wire: Wire, principals: Collection[str], changes: Plan) -> tuple[Faults, AclView]:
    denials_first = sorted(changes.add, key=lambda acl: acl.allow)
    faults = acls.create(wire, denials_first) | acls.delete(wire, changes.remove)  # new ones before old ones go
    written = changes.without(faults)
    seen = read_until(
        lambda: acls.read(wire, principals),
        lambda view: written.add <= view.everywhere and not written.remove & view.anywhere,
    )
    return faults, seen
