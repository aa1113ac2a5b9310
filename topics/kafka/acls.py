"""Reading and writing ACLs."""

from collections.abc import Collection, Iterator
from itertools import batched
from typing import Any

from kafka.protocol.admin import CreateAclsRequest, DeleteAclsRequest, DescribeAclsRequest

from topics.kafka.errors import KafkaError, check, error_for
from topics.kafka.values import Acl, AclView
from topics.kafka.wire import Wire

_ANY, _DENY, _ALLOW, _LITERAL, _PREFIXED = 1, 2, 3, 3, 4
_CREATE_BATCH = 2000  # Kafka refuses a request that makes over 10,000 records
_DELETE_BATCH = 200  # each filter scans every ACL on the cluster
_FEW_PRINCIPALS = 20  # past this, one listing of everything is cheaper than one for each


def read_all(wire: Wire) -> frozenset[Acl]:
    return frozenset(_parse(wire.ask(DescribeAclsRequest, **_filter(None))))


def read(wire: Wire, principals: Collection[str]) -> AclView:
    """The ACLs of these principals, from every broker that answers."""
    everywhere: set[Acl] = set()
    anywhere: set[Acl] = set()
    for principal in list(principals) if len(principals) <= _FEW_PRINCIPALS else [None]:
        responses = wire.ask_reachable(DescribeAclsRequest, **_filter(principal))
        views = [{acl for acl in _parse(response) if acl.principal in principals} for response in responses]
        everywhere |= set.intersection(*views)
        anywhere |= set.union(*views)
    return AclView(frozenset(everywhere), frozenset(anywhere))


def create(wire: Wire, acls: Collection[Acl]) -> dict[Acl, KafkaError]:
    """Gives the failures. An ACL that exists already is a success."""
    failures = {}
    for batch in batched(acls, _CREATE_BATCH, strict=False):
        response = wire.ask(CreateAclsRequest, creations=[_binding(acl) for acl in batch])
        for acl, result in zip(batch, response.results, strict=True):
            if result.error_code:
                failures[acl] = error_for(result.error_code, result.error_message)
    return failures


def delete(wire: Wire, acls: Collection[Acl]) -> dict[Acl, KafkaError]:
    """Gives the failures. An ACL that is absent already is a success."""
    failures = {}
    for batch in batched(acls, _DELETE_BATCH, strict=False):
        response = wire.ask(DeleteAclsRequest, filters=[_binding(acl) for acl in batch])
        for acl, result in zip(batch, response.filter_results, strict=True):
            for part in (result, *result.matching_acls):
                if part.error_code:
                    failures[acl] = error_for(part.error_code, part.error_message)
    return failures


def _binding(acl: Acl) -> tuple[int, str, int, str, str, int, int]:
    """In the field order that a creation and an exact filter share."""
    pattern = _PREFIXED if acl.prefixed else _LITERAL
    verdict = _ALLOW if acl.allow else _DENY
    return (acl.resource, acl.name, pattern, acl.principal, acl.host, acl.operation, verdict)


def _filter(principal: str | None) -> dict[str, Any]:
    return {
        "resource_type_filter": _ANY,
        "resource_name_filter": None,
        "pattern_type_filter": _ANY,
        "principal_filter": principal,
        "host_filter": None,
        "operation": _ANY,
        "permission_type": _ANY,
    }


def _parse(response: Any) -> Iterator[Acl]:
    check(response.error_code, response.error_message)
    for resource in response.resources:
        kind, name, prefixed = (resource.resource_type, resource.resource_name, resource.pattern_type == _PREFIXED)
        for acl in resource.acls:
            yield Acl(acl.principal, kind, name, acl.operation, prefixed, acl.host, acl.permission_type == _ALLOW)
