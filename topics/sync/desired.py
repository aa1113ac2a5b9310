"""The ACLs and quotas that the database asks for."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from topics import ip_lists
from topics.kafka.quotas import CONSUME, PRODUCE, Rates
from topics.kafka.values import Acl
from topics.models import ApplicationPrefix, Cluster, Credential, Grant, GroupClaim, Permission, Quota
from topics.sync.plan import Holdings, Right, acls_for
from workspaces.prepared import prepared

_EVERY_WORKSPACE = 500  # past this many, reading the whole cluster's rows beats listing IDs
_PRODUCE, _CONSUME = Permission.PRODUCE.value, Permission.CONSUME.value


class Names(NamedTuple):
    """The group claims and application prefixes that bear on some workspaces."""

    claims: list[GroupClaim]
    prefixes: list[ApplicationPrefix]


def load_names(cluster: Cluster, credentials: Sequence[Credential]) -> Names:
    if len(credentials) >= _EVERY_WORKSPACE:
        return Names(list(cluster.group_claims.all()), list(_prefixes(cluster.pk)))
    slugs = {each.workspace_id: each.workspace.slug for each in credentials}
    return Names(_claims_about(cluster.pk, slugs, slugs.values()), _prefixes_of(cluster.pk, slugs))


@prepared
def _claims_about(cluster_id: int, workspace_ids: Collection[int], slugs: Collection[str]) -> QuerySet[GroupClaim]:
    return GroupClaim.objects.filter(Q(workspace__in=workspace_ids) | Q(head__in=slugs), cluster=cluster_id)


def _prefixes(cluster_id: int) -> QuerySet[ApplicationPrefix]:
    states = [ApplicationPrefix.State.APPROVED, ApplicationPrefix.State.ACTIVE]
    return ApplicationPrefix.objects.filter(cluster=cluster_id, state__in=states)


_prefixes_of = prepared(lambda cluster_id, workspace_ids: _prefixes(cluster_id).filter(workspace__in=workspace_ids))


def _of(rows: QuerySet[Any], credentials: Sequence[Credential]) -> QuerySet[Any]:
    if len(credentials) >= _EVERY_WORKSPACE:
        return rows
    return rows.filter(workspace__in={credential.workspace_id for credential in credentials})


def right_of(cluster: Cluster, topic: str, permission: str, ips: Sequence[str], groups: Collection[str]) -> Right:
    hosts = ip_lists.hosts(tuple(ips), cidr=cluster.matches_cidr)
    return Right(topic, permission != _CONSUME, permission != _PRODUCE, hosts, groups)


def _grants(*, ahead: bool) -> QuerySet[Grant, Any]:
    columns = ("cluster", "workspace", "topic__name", "permission", "ips", "groups")
    return Grant.objects.in_force(ahead=ahead).values_list(*columns)


_grants_of = prepared(lambda workspace_ids: _grants(ahead=False).filter(workspace__in=workspace_ids))


def holdings_of(
    cluster: Cluster, credentials: Sequence[Credential], names: Names, *, ahead: bool = False
) -> dict[int, Holdings]:
    """By workspace ID. `ahead` counts topics that are still being created."""
    held = {each.workspace_id: Holdings(each.workspace.prefix, [], [], [], []) for each in credentials}
    by_slug = {each.workspace.slug: each.workspace_id for each in credentials}
    owned = defaultdict(set)
    for claim in names.claims:
        if claim.verified:
            owned[claim.workspace_id].add(claim.name)
            if claim.adopted and claim.workspace_id in held:
                held[claim.workspace_id].groups.append(claim.name)
            if by_slug.get(claim.head, claim.workspace_id) != claim.workspace_id:
                held[by_slug[claim.head]].ceded.append(claim.name)
    for prefix in names.prefixes:
        if prefix.state == ApplicationPrefix.State.ACTIVE and prefix.workspace_id in held:
            held[prefix.workspace_id].applications.append(prefix.prefix)
    many = len(credentials) >= _EVERY_WORKSPACE
    grants = _of(_grants(ahead=ahead), credentials) if ahead or many else _grants_of(held)
    # The cluster is checked here, so that the database looks grants up by workspace and not by cluster.
    for cluster_id, workspace_id, topic, permission, ips, groups in grants:
        if cluster_id == cluster.pk and workspace_id in held:
            named = groups and owned[workspace_id].intersection(groups)
            held[workspace_id].rights.append(right_of(cluster, topic, permission, ips, named))
    return held


def desired_acls(
    cluster: Cluster, credentials: Sequence[Credential], names: Names | None = None, *, ahead: bool = False
) -> frozenset[Acl]:
    """A credential that isn't ready, or is no longer, gets none."""
    held = holdings_of(cluster, credentials, names or load_names(cluster, credentials), ahead=ahead)
    ready = (each for each in credentials if each.is_ready)
    return frozenset().union(*(acls_for(each.principal, held[each.workspace_id]) for each in ready))


def desired_quotas(cluster: Cluster, credentials: Sequence[Credential]) -> dict[str, Rates]:
    """The cluster's default spares adopted users, whose clients must notice nothing."""
    own = {quota.workspace_id: quota for quota in _of(Quota.objects.filter(cluster=cluster), credentials)}
    wanted = {}
    for each in credentials:
        quota = own.get(each.workspace_id) or Quota()
        defaults = each.origin != Credential.Origin.ADOPTED
        rates = {
            PRODUCE: quota.produce or (defaults and cluster.produce_quota),
            CONSUME: quota.consume or (defaults and cluster.consume_quota),
        }
        wanted[each.username] = {key: rate for key, rate in rates.items() if rate and each.is_ready}
    return wanted
