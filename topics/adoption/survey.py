"""What is on a cluster, and what the portal knows of it."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from topics.kafka import acls, configs, topics, users
from topics.kafka.cluster import group_names
from topics.kafka.values import Acl, Resource, TopicFacts
from topics.kafka.wire import Wire
from topics.models import Cluster, Credential, Terms
from topics.models.topic import HOLDS_ITS_NAME, USABLE
from topics.sync.desired import holdings_of, load_names
from topics.sync.plan import Holdings
from workspaces.models import Workspace


class Scan(NamedTuple):
    """All but `acls` hold only what the portal doesn't manage."""

    topics: dict[str, TopicFacts]
    users: list[str]
    groups: list[str]
    acls: frozenset[Acl]
    may_allow_everyone: bool


class Known(NamedTuple):
    """Everything is by workspace ID."""

    matches_cidr: bool
    topics: dict[str, str]
    users: dict[str, list[str]]  # those that are ready
    holdings: dict[str, Holdings]
    grants: dict[tuple[str, str], list[Terms]]  # by topic and workspace


def scan(wire: Wire, cluster: Cluster) -> Scan:
    found = acls.read_all(wire)
    prefixes = list(cluster.prefixes.held())
    held = set(cluster.topics.filter(state__in=HOLDS_ITS_NAME).values_list("name", flat=True))
    free = {
        name: facts
        for name, facts in sorted(topics.read_all(wire).items())
        if name not in held and not any(name.startswith(each.prefix) for each in prefixes)
    }
    names = {acl.principal.removeprefix("User:") for acl in found if acl.principal.startswith("User:")}
    names |= set() if cluster.external_users else set(users.read_all(wire))
    ours = cluster.credentials.exclude(state=Credential.State.REFUSED).values_list("username", flat=True)
    groups = group_names(wire) | {acl.name for acl in found if acl.resource == Resource.GROUP and not acl.prefixed}
    groups -= {"*", *cluster.group_claims.filter(verified=True).values_list("name", flat=True)}
    heads = set(cluster.credentials.filter(was_live=True).values_list("workspace__slug", flat=True))
    unowned = [
        g
        for g in groups
        if not ("." in g and g.partition(".")[0] in heads) and not any(p.covers_group(g) for p in prefixes)
    ]
    others = names - {"*", "ANONYMOUS", cluster.username, *ours}
    return Scan(free, sorted(others), sorted(unowned), found, configs.may_allow_everyone(wire))


def known(cluster: Cluster, slugs: Collection[str]) -> Known:
    workspaces = list(Workspace.objects.filter(slug__in=slugs))
    users_of, grants = defaultdict(list), defaultdict(list)
    ready = cluster.credentials.filter(state=Credential.State.READY, workspace__in=workspaces)
    for slug, username in ready.values_list("workspace__slug", "username"):
        users_of[slug].append(username)
    standing = cluster.grants.standing().filter(workspace__in=workspaces)
    for topic, slug, permission, ips, groups in standing.values_list(
        "topic__name", "workspace__slug", "permission", "ips", "groups"
    ):
        grants[topic, slug].append(Terms(permission, ips, groups))
    stand_ins = [Credential(workspace=workspace) for workspace in workspaces]
    holdings = holdings_of(cluster, stand_ins, load_names(cluster, stand_ins))
    return Known(
        matches_cidr=cluster.matches_cidr,
        topics=dict(cluster.topics.filter(state__in=USABLE, missing=False).values_list("name", "workspace__slug")),
        users=dict(users_of),
        holdings={workspace.slug: holdings[workspace.pk] for workspace in workspaces},
        grants=dict(grants),
    )
