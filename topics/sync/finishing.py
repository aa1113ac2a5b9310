"""The last steps for credentials whose ACLs are right: quotas, retirement, and going live."""

from collections.abc import Sequence

from topics.kafka import quotas, users
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.wire import Wire
from topics.models import Cluster, Credential
from topics.sync.credentials import logs_in
from topics.sync.desired import desired_quotas
from topics.sync.plan import quota_changes
from topics.sync.verdicts import LIVE, Stamp, conclude, read_until, verdict_for
from workspaces.writes import advance, exclusive, record


def finish(wire: Wire, cluster: Cluster, stamps: Sequence[Stamp]) -> None:
    by_id = {stamp.pk: stamp for stamp in stamps}
    rows = Credential.objects.filter(pk__in=by_id).select_related("workspace").defer("ledger")
    credentials = [each for each in rows if each.revision == by_id[each.pk].revision]  # the ACLs were for this one
    faults = _write_quotas(wire, cluster, credentials)
    retiring = [each for each in credentials if each.state == Credential.State.RETIRING and each.username not in faults]
    faults |= _remove_users(wire, cluster, retiring)
    with exclusive():
        for credential in retiring:
            if credential.username not in faults:
                advance(None, "credential.retired", credential.finish_retiring, changes={"sealed_password": ""})
        good = [each.pk for each in credentials if each.username not in faults]
        Credential.objects.filter(pk__in=good).update(was_live=True, suspect=False)
        verdicts = {by_id[c.pk]: verdict_for(faults[c.username]) if c.username in faults else LIVE for c in credentials}
        conclude(Credential, verdicts)


def _write_quotas(wire: Wire, cluster: Cluster, credentials: list[Credential]) -> dict[str, KafkaError]:
    wanted = desired_quotas(cluster, credentials)
    managed = {each.username: each for each in credentials if wanted[each.username] or each.quota}
    if not managed:
        return {}

    def left_to_do() -> dict[str, dict[str, int | None]]:
        return {
            name: changes
            for view in quotas.read_everywhere(wire)
            for name, each in managed.items()
            if (changes := quota_changes(wanted[name], view.get(name, {}), each.quota))
        }

    todo = left_to_do()
    if cluster.observe_only:
        return dict.fromkeys(todo, UnavailableError(Problem.READ_ONLY))
    with exclusive():  # first, so that a crash can't leave a quota that the portal doesn't know as its own
        for name, each in managed.items():
            if name in todo and wanted[name] == each.quota:
                record(None, "credential.quota_repaired", each, after=wanted[name])
            Credential.objects.filter(pk=each.pk).update(quota=wanted[name] | each.quota)
    faults = quotas.alter(wire, todo) if todo else {}
    late = read_until(left_to_do, lambda left: left.keys() <= faults.keys())
    with exclusive():
        for name in managed.keys() - late.keys():
            Credential.objects.filter(pk=managed[name].pk).update(quota=wanted[name])
    return {name: faults.get(name, UnavailableError(Problem.BUSY)) for name in late}


def _remove_users(wire: Wire, cluster: Cluster, retiring: list[Credential]) -> dict[str, KafkaError]:
    """The ACLs are gone by now, and that is what cuts off connections that are open."""
    names = [each.username for each in retiring if _is_ours_to_remove(wire, cluster, each)]
    if cluster.observe_only or not names:
        return dict.fromkeys(names, UnavailableError(Problem.READ_ONLY))
    faults = users.delete(wire, names)
    read_until(
        lambda: users.read(wire, set(names) - faults.keys() or names), lambda views: bool(faults) or not any(views)
    )
    return faults


def _is_ours_to_remove(wire: Wire, cluster: Cluster, credential: Credential) -> bool:
    if not credential.has_secret:
        return credential.origin == Credential.Origin.ADOPTED and not cluster.external_users
    return credential.was_live or logs_in(wire, credential)  # else the name may be a stranger's
