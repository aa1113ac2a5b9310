"""Checking a grant's IP list and named consumer groups."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from topics import ip_lists
from topics.kafka.cluster import group_names
from topics.models import Cluster, GroupClaim, Permission, Terms, Topic
from topics.services.credentials import require_open
from topics.services.reading import if_reachable
from workspaces.errors import invalid
from workspaces.models import Workspace
from workspaces.text import split_list

MAX_GROUPS = 20
MAX_ACLS = 4000  # of one grant


def parse_ips(cluster: Cluster, typed: Iterable[str]) -> list[str]:
    try:
        return ip_lists.parse(typed, cidr=cluster.matches_cidr)
    except ValidationError as error:
        raise invalid("ips", error.messages[0]) from None


def parse_terms(
    topic: Topic,
    workspace: Workspace,
    permission: str = Permission.BOTH,
    ips: Iterable[str] = (),
    groups: Iterable[str] = (),
    expires_at: datetime | None = None,
) -> Terms:
    """Before the transaction, since it asks Kafka about groups that nobody has claimed."""
    terms = Terms(
        permission,
        parse_ips(topic.cluster, ips),
        split_list(" ".join(groups)),
        expires_at and expires_at.replace(microsecond=0),
    )
    if terms.groups and not Permission(permission).consumes:
        raise invalid("groups", _("Consumer groups go only with the permission to consume."))
    hosts = ip_lists.hosts(tuple(terms.ips), cidr=topic.cluster.matches_cidr)
    if len(terms.groups) > MAX_GROUPS or len(hosts) * (len(terms.groups) + 4) > MAX_ACLS:
        raise invalid("groups", _("A grant names at most %d groups, and fewer with a very long IP list.") % MAX_GROUPS)
    check_terms(topic, workspace, terms)
    if unclaimed := _unclaimed(topic.cluster, workspace, terms.groups):
        for name in sorted(set(unclaimed) & (if_reachable(topic.cluster, group_names) or set())):
            raise invalid("groups", _("“%s” already exists on the cluster. A platform admin can adopt it.") % name)
    return terms


def check_terms(topic: Topic, workspace: Workspace, terms: Terms) -> None:
    """What the database can tell. It is checked again when the grant starts."""
    require_open(topic.cluster, workspace)
    if terms.expires_at and terms.expires_at <= timezone.now():
        raise invalid("expires_at", _("This time has passed."))
    if terms.expires_at and workspace.pk == topic.workspace_id:
        raise invalid("expires_at", _("A workspace's right on its own topic doesn't expire."))
    for name in terms.groups:
        if not re.fullmatch(r"[^*\s]{1,249}", name) or not name.isprintable():
            raise invalid(
                "groups", _("“%s” can't be a group's name here. Give up to 249 characters, with no “*”.") % name
            )
        if owner := _other_owner(topic, workspace, name):
            raise invalid("groups", owner % {"name": name, "topic": topic.name})


def _other_owner(topic: Topic, workspace: Workspace, name: str) -> str | None:
    if claim := topic.cluster.group_claims.filter(name=name).first():
        return None if claim.workspace_id == workspace.pk else _("The group “%(name)s” belongs to another workspace.")
    if any(prefix.covers_group(name) for prefix in topic.cluster.prefixes.held().exclude(workspace=workspace)):
        return _("The group “%(name)s” lies under another workspace's application prefix.")
    head, made_for_topic = GroupClaim.head_of(name), name.startswith(f"{topic.name}:") and not name.endswith(":")
    if head != workspace.slug and not made_for_topic and Workspace.objects.filter(slug=head).exists():
        return _("The group “%(name)s” lies under another workspace's prefix. Only “%(topic)s:<id>” may.")
    return None


def _unclaimed(cluster: Cluster, workspace: Workspace, groups: Sequence[str]) -> list[str]:
    outside = [name for name in groups if not name.startswith(workspace.prefix)]
    claimed = set(cluster.group_claims.filter(name__in=outside).values_list("name", flat=True)) if outside else set()
    return [name for name in outside if name not in claimed]


def claim_groups(cluster: Cluster, workspace: Workspace, groups: Sequence[str]) -> None:
    for name in _unclaimed(cluster, workspace, groups):
        cluster.group_claims.create(workspace=workspace, name=name, head=GroupClaim.head_of(name))


def release_groups(cluster_id: int, workspace: Workspace, groups: Sequence[str]) -> None:
    """A claim that never came to anything goes with the last grant that named it."""
    if groups:
        named = (
            workspace.grants.standing().filter(cluster=cluster_id).exclude(groups=[]).values_list("groups", flat=True)
        )
        unused = set(groups).difference(*named)
        workspace.group_claims.filter(cluster=cluster_id, verified=False, name__in=unused).delete()
