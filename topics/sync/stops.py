"""Stops, as ACLs that deny everyone. No grant's ACL is touched, so lifting them restores what was there.

`Cluster.denials` lists those that the portal has written. One that was there before is never listed, and stays.
"""

from collections.abc import Iterable, Set

from django.db.models import Q

from topics.kafka import acls
from topics.kafka.authorizer import EVERYONE
from topics.kafka.errors import Problem, UnavailableError
from topics.kafka.values import Acl, AclView, Operation, Resource
from topics.kafka.wire import Wire
from topics.models import ApplicationPrefix, Cluster, Stop, Sync, Topic
from topics.sync.plan import Plan, plan
from topics.sync.verdicts import LIVE, conclude, stamp_of, verdict_for
from topics.sync.writing import write_acls
from workspaces.writes import exclusive, record

OPERATIONS = {Stop.What.READS.value: Operation.READ, Stop.What.WRITES.value: Operation.WRITE}


def denial(name: str, what: str, *, prefixed: bool = False) -> Acl:
    return Acl(EVERYONE, Resource.TOPIC, name, OPERATIONS[what], prefixed, allow=False)


def ledger_of(cluster: Cluster) -> frozenset[Acl]:
    return frozenset(Acl(*entry) for entry in cluster.denials)


def stoppable(cluster: Cluster, topic_id: int | None = None) -> list[str]:
    """A name that is not the portal's topic just now may be a stranger's."""
    topics = cluster.topics.filter(state=Topic.State.ACTIVE, missing=False)
    return list((topics.filter(pk=topic_id) if topic_id else topics).values_list("name", flat=True))


def denials_for(cluster: Cluster, what: str, topic_id: int | None) -> frozenset[Acl]:
    """What it takes to stop a topic, or all of the portal's topics and application prefixes."""
    names = stoppable(cluster, topic_id)
    prefixes = [] if topic_id else cluster.prefixes.filter(state=ApplicationPrefix.State.ACTIVE)
    found = [denial(name, what) for name in names] + [denial(each.prefix, what, prefixed=True) for each in prefixes]
    return frozenset(found)


def _wanted(cluster: Cluster, stops: Iterable[Stop]) -> dict[Stop, frozenset[Acl]]:
    return {stop: denials_for(cluster, stop.what, stop.topic_id) for stop in stops if not stop.ended_at}


def differences(cluster: Cluster, seen: AclView) -> Plan:
    desired = frozenset[Acl]().union(*_wanted(cluster, cluster.stops.standing()).values())
    return plan(desired, seen, ledger_of(cluster))


def align(wire: Wire, cluster: Cluster, *, lifting: bool = True) -> None:
    """Without `lifting`, denials are only added, and no stop is called live."""
    stops = list(cluster.stops.filter(Q(ended_at=None) | Q(sync=Sync.PENDING)))
    if not stops:
        return
    wanted, ours = _wanted(cluster, stops), ledger_of(cluster)
    desired = frozenset[Acl]().union(*wanted.values())
    if desired == ours and all(stop.sync != Sync.PENDING for stop in stops):
        return
    seen = acls.read(wire, [EVERYONE])
    changes = plan(desired, seen, ours if lifting else frozenset())
    if changes and cluster.observe_only:
        raise UnavailableError(Problem.READ_ONLY)
    _save(cluster, ours | (changes.add - seen.anywhere))  # first, so that a crash can't orphan a denial
    faults, seen = write_acls(wire, [EVERYONE], changes)
    _audit_repairs(wanted, changes.add & ours & seen.everywhere)
    if lifting:
        left = plan(desired, seen, ledger_of(cluster))
        _save(cluster, ledger_of(cluster) & (desired | left.remove))
        verdicts = {}
        for stop in stops:
            unsettled = sorted(left.remove if stop.ended_at else left.add & wanted[stop])
            errors = (faults.get(acl, UnavailableError(Problem.BUSY)) for acl in unsettled)
            verdicts[stamp_of(stop)] = next(map(verdict_for, errors), LIVE)
        conclude(Stop, verdicts)


def _save(cluster: Cluster, ledger: Set[Acl]) -> None:
    if ledger != ledger_of(cluster):
        cluster.denials = sorted(ledger)
        with exclusive():
            Cluster.objects.filter(pk=cluster.pk).update(denials=cluster.denials)


def _audit_repairs(wanted: dict[Stop, frozenset[Acl]], restored: Set[Acl]) -> None:
    for stop, needed in wanted.items():
        if stop.revision > 1 and needed & restored:  # only a sweep marks a standing stop as changed
            with exclusive():
                record(None, "stop.repaired", stop, after={"restored": sorted(map(str, needed & restored))[:100]})


def check(wire: Wire, cluster: Cluster) -> None:
    """For the sweep."""
    cluster.refresh_from_db(fields=["denials"])
    if not (cluster.denials or cluster.stops.standing().exists()):
        return
    if differences(cluster, acls.read(wire, [EVERYONE])):
        with exclusive():
            live = cluster.stops.filter(sync=Sync.LIVE)
            (live.standing() or live.filter(pk__in=live.order_by("-pk")[:1])).touch()
