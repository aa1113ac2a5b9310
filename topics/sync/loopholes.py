"""ACLs that the portal doesn't manage, and that let a workspace in although its grant has ended."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from approvals.notifications import Event, notify, platform_admin_ids, team_of
from topics.kafka import acls
from topics.kafka.authorizer import EVERYONE, Attempt, answer
from topics.kafka.values import Acl, Operation, Resource
from topics.kafka.wire import Wire
from topics.models import Cluster, Credential, Grant
from topics.sync import ledger as ledgers
from topics.sync.stops import ledger_of
from workspaces.writes import exclusive, record


def find(cluster: Cluster, grant: Grant, credentials: Iterable[Credential], foreign: Sequence[Acl]) -> list[str]:
    if cluster.denials:  # a stop hides a loophole only for a while
        foreign = list(set(foreign) - ledger_of(cluster))
    operations = [Operation.WRITE] * grant.allows.produces + [Operation.READ] * grant.allows.consumes
    answers = [
        answer(foreign, Attempt(each.principal, Resource.TOPIC, grant.topic.name, operation), cidr=cluster.matches_cidr)
        for each in credentials
        for operation in operations
        if each.is_ready
    ]
    return sorted({str(acl) for each in answers if each.allowed for acl in each.allowing})


def note(wire: Wire, cluster: Cluster, grants: list[Grant], credentials: list[Credential], seen: Set[Acl]) -> None:
    """Record them on those of the grants that have ended. `seen` holds at least the credentials' ACLs."""
    ended = [grant for grant in grants if grant.ended_at and (grant.topic.is_usable or grant.still_allowed_by)]
    if not ended:
        return
    by_principal, by_workspace = defaultdict(list), defaultdict(list)
    for acl in (seen - ledgers.load(credentials).keys()) | acls.read(wire, [EVERYONE]).anywhere:
        by_principal[acl.principal].append(acl)
    for credential in credentials:
        by_workspace[credential.workspace_id].append(credential)
    for grant in ended:
        holders = by_workspace[grant.workspace_id] if grant.topic.is_usable else []
        foreign = [acl for principal in (EVERYONE, *(h.principal for h in holders)) for acl in by_principal[principal]]
        if (found := find(cluster, grant, holders, foreign)) != grant.still_allowed_by:
            _save(grant, found)


def _save(grant: Grant, found: list[str]) -> None:
    with exclusive():
        Grant.objects.filter(pk=grant.pk).update(still_allowed_by=found)
        if found:
            record(None, "grant.still_allowed", grant, after={"acls": found})
            audience = [*team_of(grant.topic.workspace), *platform_admin_ids()]
            notify(audience, Event.STILL_ALLOWED, grant, grant.get_absolute_url(), "; ".join(found))
