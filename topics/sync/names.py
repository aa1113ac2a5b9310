"""Checking on Kafka that a named group or an application prefix covers nothing of a stranger's."""

from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, platform_admin_ids, team_of
from topics.kafka import topics
from topics.kafka.cluster import group_names
from topics.kafka.wire import Wire
from topics.models import ApplicationPrefix, Cluster, GroupClaim
from topics.sync.desired import Names
from workspaces.writes import advance, exclusive


def await_checking(names: Names) -> bool:
    return not all(claim.verified for claim in names.claims) or any(map(_is_unchecked, names.prefixes))


def _is_unchecked(prefix: ApplicationPrefix) -> bool:
    return prefix.state == ApplicationPrefix.State.APPROVED


def check(wire: Wire, cluster: Cluster, names: Names) -> set[str]:
    """Gives the claimed groups that turn out to exist already."""
    groups = group_names(wire)
    unchecked = [prefix for prefix in names.prefixes if _is_unchecked(prefix)]
    existing = set(topics.read_all(wire)) if unchecked else set()
    claims = [claim for claim in names.claims if not claim.verified]
    with exclusive():
        GroupClaim.objects.filter(pk__in=[claim.pk for claim in claims if claim.name not in groups]).update(
            verified=True
        )
        for prefix in ApplicationPrefix.objects.filter(pk__in=[each.pk for each in unchecked]):
            if not _is_unchecked(prefix):
                continue  # ended meanwhile
            if problem := prefix_clash(prefix, existing, groups):
                advance(None, "prefix.failed", prefix.fail, comment=problem, changes={"problem": problem})
                audience = [*team_of(prefix.workspace), *platform_admin_ids()]
                notify(audience, Event.SYNC_FAILED, prefix, prefix.get_absolute_url(), problem)
            else:
                advance(None, "prefix.activated", prefix.activate)
    return {claim.name for claim in claims} & groups


def prefix_clash(prefix: ApplicationPrefix, topic_names: set[str], groups: set[str]) -> str | None:
    """What a workspace left behind under the same prefix is its own."""
    former = prefix.workspace.prefixes.filter(cluster=prefix.cluster_id, prefix=prefix.prefix)
    left_behind = {name for each in former.filter(state=ApplicationPrefix.State.ENDED) for name in each.topics}
    if covered := [name for name in topic_names - left_behind if name.startswith(prefix.prefix)]:
        return _("It covers the existing topic “%s”, which the application could then delete.") % min(covered)
    own = {
        *prefix.workspace.group_claims.filter(cluster=prefix.cluster_id, verified=True).values_list("name", flat=True)
    }
    strangers = [
        name for name in groups - own if prefix.covers_group(name) and not name.startswith(prefix.workspace.prefix)
    ]
    if strangers and not left_behind:
        return _("It covers the existing consumer group “%s”. A platform admin can adopt that first.") % min(strangers)
    return None
