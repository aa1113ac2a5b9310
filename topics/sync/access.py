"""Bringing workspaces' ACLs in line with their grants."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from topics.kafka import acls
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.values import Acl, Resource
from topics.kafka.wire import Wire
from topics.models import Cluster, Credential, Grant, Sync, Topic
from topics.sync import ledger as ledgers
from topics.sync import loopholes, names
from topics.sync.desired import Names, desired_acls, load_names
from topics.sync.plan import Plan, plan
from topics.sync.verdicts import LIVE, WAITING, Stamp, Verdict, conclude, verdict_for
from topics.sync.writing import Faults, write_acls
from workspaces.prepared import prepared
from workspaces.writes import exclusive, record


class Standing(NamedTuple):
    """What the grants of one workspace are judged by."""

    credentials: list[Credential]
    faults: Faults
    unchecked: dict[str, Verdict]  # named groups that aren't known to be free


def align(wire: Wire, cluster: Cluster, grants: Sequence[Stamp], working: Sequence[Stamp]) -> list[Stamp]:
    """For the workspaces of these pending grants and credentials. Gives the credentials whose ACLs are right."""
    workspace_ids = {stamp.workspace_id for stamp in (*grants, *working)}
    credentials, held, unchecked = _load(wire, cluster, workspace_ids)
    with_acls = [each for each in credentials if each.is_ready or each.ledger]
    faults, seen = _reconcile(wire, cluster, with_acls, held) if with_acls else ({}, frozenset())
    standings: dict[int, Standing] = defaultdict(lambda: Standing([], {}, unchecked))
    owners = {credential.principal: credential.workspace_id for credential in credentials}
    for credential in credentials:
        standings[credential.workspace_id].credentials.append(credential)
    for acl, error in faults.items():
        standings[owners[acl.principal]].faults[acl] = error
    rows = Grant.objects.select_related("topic").defer("topic__config").in_bulk([stamp.pk for stamp in grants])
    loopholes.note(wire, cluster, list(rows.values()), credentials, seen)
    conclude(Grant, {stamp: _grant_verdict(rows[stamp.pk], standings[stamp.workspace_id]) for stamp in grants})
    troubled = {
        stamp: standings[stamp.workspace_id].faults for stamp in working if standings[stamp.workspace_id].faults
    }
    conclude(Credential, {stamp: _verdict(found.values()) for stamp, found in troubled.items()})
    return [stamp for stamp in working if stamp not in troubled]


def _load(wire: Wire, cluster: Cluster, workspace_ids: set[int]) -> tuple[list[Credential], Names, dict[str, Verdict]]:
    credentials = _credentials(cluster.pk, workspace_ids, ())
    held = load_names(cluster, credentials)
    if not names.await_checking(held):
        return credentials, held, {}
    new = [claim for claim in held.claims if not claim.verified]
    try:
        reason = _("The consumer group “%s” already exists on the cluster. A platform admin can adopt it.")
        unchecked = {name: Verdict(Sync.FAILED, reason % name) for name in names.check(wire, cluster, held)}
    except KafkaError as error:  # it must not hold up a revocation
        unchecked = dict.fromkeys((claim.name for claim in new), verdict_for(error))
    # A workspace whose prefix covers a newly claimed group loses it in the same write that gives it away.
    credentials = _credentials(cluster.pk, workspace_ids | {c.workspace_id for c in new}, {c.head for c in new})
    return credentials, load_names(cluster, credentials), unchecked


@prepared
def _credentials(cluster_id: int, workspace_ids: Collection[int], slugs: Collection[str]) -> QuerySet[Credential]:
    wanted = Q(workspace__in=workspace_ids) | Q(workspace__slug__in=slugs)
    return Credential.objects.filter(wanted, cluster=cluster_id).select_related("workspace")


def _reconcile(
    wire: Wire, cluster: Cluster, credentials: list[Credential], held: Names
) -> tuple[Faults, frozenset[Acl]]:
    """What changed is written without reading first: that is quicker, and no stale read can skip a write."""
    desired = desired_acls(cluster, credentials, held)
    principals = {credential.principal for credential in credentials}
    ledger = ledgers.load(credentials)
    if cluster.observe_only:
        seen = acls.read(wire, principals)
        return dict.fromkeys(
            plan(desired, seen, ledger.keys()).acls, UnavailableError(Problem.READ_ONLY)
        ), seen.anywhere
    if changes := plan(desired, ledgers.believed(ledger), ledger.keys()):
        ledger |= dict.fromkeys(changes.acls, ledgers.IN_DOUBT)
        with exclusive() if len(credentials) > 1 else nullcontext():  # one statement needs no transaction
            ledgers.save(credentials, ledger)
    faults, seen = write_acls(wire, principals, changes)
    if repairs := plan(desired, seen, ledger.keys()).without(changes.acls):
        repair_faults, seen = write_acls(wire, principals, repairs)
        faults |= repair_faults
    unsettled = plan(desired, seen, ledger.keys()).acls
    with exclusive():
        ledgers.save(credentials, ledgers.settled(ledger, desired, unsettled))
        _audit_repairs(credentials, repairs.without(unsettled))
    return {acl: faults.get(acl, UnavailableError(Problem.BUSY)) for acl in unsettled}, seen.anywhere


def _audit_repairs(credentials: list[Credential], repairs: Plan) -> None:
    for credential in credentials if repairs else ():
        restored, removed = (sorted(str(a) for a in part if a.principal == credential.principal) for part in repairs)
        if restored or removed:
            record(None, "credential.acls_repaired", credential, after={"restored": restored, "removed": removed})


def _grant_verdict(grant: Grant, standing: Standing) -> Verdict:
    topic = grant.topic
    own = [error for acl, error in standing.faults.items() if acl.resource != Resource.TOPIC or acl.name == topic.name]
    if own or grant.ended_at:
        return _verdict(own)
    if not any(each.is_ready for each in standing.credentials):
        return _without_credential(standing.credentials)
    if topic.missing:
        return Verdict(Sync.FAILED, _("The topic is missing from Kafka."))
    if unchecked := [standing.unchecked[name] for name in grant.groups if name in standing.unchecked]:
        return unchecked[0]
    return LIVE if topic.state == Topic.State.ACTIVE else WAITING


def _without_credential(credentials: list[Credential]) -> Verdict:
    if any(each.sync == Sync.PENDING and each.state == Credential.State.NEW for each in credentials):
        return WAITING
    reasons = [each.sync_error for each in credentials if each.sync_error]
    reason = reasons[-1] if reasons else _("A platform admin has yet to record its principal on this cluster.")
    return Verdict(Sync.FAILED, _("The workspace has no credential. %s") % reason)


def _verdict(errors: Collection[KafkaError]) -> Verdict:
    return verdict_for(next(iter(errors))) if errors else LIVE
