"""Bringing workspaces' ACLs in line with their grants."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.utils.translation import gettext as _

from topics.kafka import acls
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.values import Acl, AclView, Resource
from topics.kafka.wire import Wire
from topics.models import Cluster, Credential, Grant, Sync, Topic
from topics.sync import ledger as ledgers
from topics.sync.desired import desired_acls
from topics.sync.plan import Plan, plan
from topics.sync.verdicts import LIVE, WAITING, Stamp, Verdict, conclude, read_until, verdict_for
from workspaces.writes import exclusive, record

Faults = dict[Acl, KafkaError]


def align(wire: Wire, cluster: Cluster, grants: Sequence[Stamp], working: Sequence[Stamp]) -> None:
    """For the workspaces of these pending grants, and of these pending credentials that are known to work."""
    workspace_ids = {stamp.workspace_id for stamp in (*grants, *working)}
    credentials = list(
        Credential.objects.filter(cluster=cluster, workspace__in=workspace_ids).select_related("workspace")
    )
    ready = [credential for credential in credentials if credential.is_ready]
    faults = _reconcile(wire, cluster, ready) if ready else {}
    owners = {credential.principal: credential.workspace_id for credential in ready}
    by_workspace: dict[int, Faults] = defaultdict(dict)
    for acl, error in faults.items():
        by_workspace[owners[acl.principal]][acl] = error
    with exclusive():
        conclude(Grant, _grant_verdicts(grants, credentials, by_workspace))
        conclude(Credential, {stamp: _verdict(by_workspace[stamp.workspace_id].values()) for stamp in working})


def _reconcile(wire: Wire, cluster: Cluster, credentials: list[Credential]) -> Faults:
    """What changed is written without reading first: that is quicker, and no stale read can skip a write."""
    desired = desired_acls(cluster, credentials)
    principals = {credential.principal for credential in credentials}
    ledger = ledgers.load(credentials)
    changes = plan(desired, ledgers.believed(ledger), ledger.keys())
    if changes:
        ledger |= dict.fromkeys(changes.acls, ledgers.IN_DOUBT)
        with exclusive():
            ledgers.save(credentials, ledger)
    faults, seen = _write(wire, principals, changes)
    if repairs := plan(desired, seen, ledger.keys()).without(changes.acls):
        repair_faults, seen = _write(wire, principals, repairs)
        faults |= repair_faults
    unsettled = plan(desired, seen, ledger.keys()).acls
    with exclusive():
        ledgers.save(credentials, ledgers.settled(ledger, desired, unsettled))
        _audit_repairs(credentials, repairs.without(unsettled))
    return {acl: faults.get(acl, UnavailableError(Problem.BUSY)) for acl in unsettled}


def _write(wire: Wire, principals: Collection[str], changes: Plan) -> tuple[Faults, AclView]:
    faults = acls.create(wire, changes.add) | acls.delete(wire, changes.remove)  # new ones first
    written = changes.without(faults)
    seen = read_until(
        lambda: acls.read(wire, principals),
        lambda view: written.add <= view.everywhere and not written.remove & view.anywhere,
    )
    return faults, seen


def _audit_repairs(credentials: list[Credential], repairs: Plan) -> None:
    for credential in credentials if repairs else ():
        restored, removed = (sorted(str(a) for a in part if a.principal == credential.principal) for part in repairs)
        if restored or removed:
            record(None, "credential.acls_repaired", credential, before={"acls": removed}, after={"acls": restored})


def _grant_verdicts(
    stamps: Sequence[Stamp], credentials: list[Credential], faults: dict[int, Faults]
) -> dict[Stamp, Verdict]:
    grants = Grant.objects.select_related("topic").in_bulk([stamp.pk for stamp in stamps])
    # Where a workspace has several credentials, a ready one speaks for it.
    by_workspace = {each.workspace_id: each for each in sorted(credentials, key=lambda each: each.is_ready)}
    return {
        stamp: _grant_verdict(grants[stamp.pk], by_workspace[stamp.workspace_id], faults[stamp.workspace_id])
        for stamp in stamps
    }


def _grant_verdict(grant: Grant, credential: Credential, faults: Faults) -> Verdict:
    own = [error for acl, error in faults.items() if acl.resource != Resource.TOPIC or acl.name == grant.topic.name]
    if own or grant.ended_at:
        return _verdict(own)
    if credential.sync == Sync.FAILED and not credential.is_ready:
        return Verdict(Sync.FAILED, _("The workspace has no credential. %s") % credential.sync_error)
    if grant.topic.missing:
        return Verdict(Sync.FAILED, _("The topic is missing from Kafka."))
    return LIVE if credential.is_ready and grant.topic.state == Topic.State.ACTIVE else WAITING


def _verdict(errors: Collection[KafkaError]) -> Verdict:
    return verdict_for(next(iter(errors))) if errors else LIVE
