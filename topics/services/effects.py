"""Saying beforehand what a change does on Kafka, and whom it hits."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from topics.kafka.values import Acl
from topics.models import Grant, Terms, Topic
from topics.models.topic import HOUR_MS
from topics.services.credentials import credentials_of
from topics.sync.desired import right_of
from topics.sync.plan import Holdings, acls_for
from workspaces.models import Workspace
from workspaces.signals import impact_of

_MOST_ACLS = 20


class Shortening(NamedTuple):
    """Sent with `impact`: the topic is to keep fewer records."""

    topic: Topic
    seconds: float | None  # None: not by age


class Revocation(NamedTuple):
    """Sent with `impact`: these grants are to end."""

    grants: QuerySet[Grant]


def opening(workspace: Workspace, topic: Topic, permission: str) -> str:
    wording = {
        "consume": _("Kafka will let %(workspace)s read %(topic)s."),
        "produce": _("Kafka will let %(workspace)s write to %(topic)s."),
        "both": _("Kafka will let %(workspace)s read and write %(topic)s."),
    }[permission]
    return wording % {"workspace": workspace, "topic": topic}


def acl_changes(
    topic: Topic, workspace: Workspace, *, gained: Terms | None = None, lost: Grant | None = None
) -> list[str]:
    """The ACLs that come or go. Those that another grant needs do neither."""
    cluster = topic.cluster
    held = Grant.objects.in_force(ahead=True).filter(workspace=workspace).exclude(pk=lost.pk if lost else 0)
    rows = held.values_list("cluster", "topic__name", "permission", "ips", "groups")
    others = [right_of(cluster, *terms) for cluster_id, *terms in rows if cluster_id == cluster.pk]
    changing = right_of(cluster, topic.name, *(gained or Terms.of(lost))[:3])
    names = credentials_of(workspace, cluster).values_list("username", flat=True) or [workspace.slug]

    def acls(rights: list[Any]) -> set[Acl]:
        return {
            acl for name in names for acl in acls_for(f"User:{name}", Holdings(workspace.prefix, rights, [], [], []))
        }

    found = sorted(acls([changing]) - acls(others))
    wording = _("Add the ACL %s") if gained else _("Remove the ACL %s")
    more = [_("And %d more.") % (len(found) - _MOST_ACLS)] * (len(found) > _MOST_ACLS)
    return [wording % str(acl) for acl in found[:_MOST_ACLS]] + more


def users_of(topic: Topic) -> list[str]:
    slugs = sorted(set(topic.grants.standing().values_list("workspace__slug", flat=True)))
    return [_("These workspaces use it: %s.") % ", ".join(slugs)] if slugs else []


def loss_by(topic: Topic, changes: Mapping[str, str | None]) -> list[str]:
    """If these values make Kafka delete records that it would have kept. An inherited limit is taken for none."""
    before = topic.config | topic.drift
    lines, seconds = [], None
    for key, wording in (
        ("retention.ms", _("Kafka will delete the records older than %(hours)s hours, for good.")),
        ("retention.bytes", _("Kafka will delete the oldest records beyond %(limit)s bytes a partition, for good.")),
    ):
        old, new = before.get(key), changes.get(key)
        if key in changes and new is None and old is not None:
            lines.append(_("If the cluster's own %s is lower, Kafka will delete records for good.") % key)
        elif new is not None and int(new) >= 0 and not 0 <= int(old or -1) <= int(new):
            lines.append(wording % {"hours": f"{int(new) / HOUR_MS:g}", "limit": new})
            seconds = int(new) / 1000 if key == "retention.ms" else seconds
    if "cleanup.policy" in changes:
        was, becomes = ({*(each.get("cleanup.policy") or "delete").split(",")} for each in (before, changes))
        if becomes - was:
            lines.append(_("Under the new cleanup policy Kafka will delete records that it keeps now, for good."))
    return lines and [*lines, *users_of(topic), *impact_of(Shortening(topic, seconds))]
