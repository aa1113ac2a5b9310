"""Making new credentials, and repairing ones that were changed by hand."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q
from django.utils.translation import gettext as _

from topics.kafka import acls, users
from topics.kafka.cluster import group_names
from topics.kafka.errors import KafkaError
from topics.kafka.wire import Wire
from topics.models import Credential, GroupClaim, Sync
from topics.models.sealing import unseal
from topics.sync.verdicts import Stamp, Verdict, conclude, read_until, report_failure, stamp_of, verdict_for
from workspaces.writes import advance, exclusive, record


def establish(wire: Wire, stamps: Sequence[Stamp]) -> set[int]:
    """Gives the IDs of the credentials that need nothing more here. They are live once their ACLs are."""
    rows = list(Credential.objects.filter(pk__in=[stamp.pk for stamp in stamps]).select_related("workspace"))
    credentials = {
        row.username: row for row in rows if row.state == Credential.State.NEW or (row.is_ready and row.suspect)
    }
    done = {row.pk for row in rows if row.username not in credentials and row.state != Credential.State.REFUSED}
    if not credentials:
        return done
    try:
        return done | _make(wire, credentials)
    except KafkaError as error:
        wire.metadata()  # raises if the whole cluster is out of reach
        _give_up(dict.fromkeys(credentials.values(), error))
        return done


def _make(wire: Wire, credentials: dict[str, Credential]) -> set[int]:
    shapes = {name: shape for view in users.read(wire, credentials) for name, shape in view.items()}
    intact = {name for name, each in credentials.items() if each.is_ready and _is_intact(wire, each, shapes)}
    new = [each for each in credentials.values() if not each.is_ready]
    for credential, reason in _clashes(wire, new, set(shapes)):
        _refuse(credentials.pop(credential.username), reason)
    written = _write(wire, [each for name, each in credentials.items() if name not in intact])
    return {credentials[name].pk for name in intact} | {each.pk for each in written if _prove(wire, each)}


def logs_in(wire: Wire, credential: Credential) -> bool:
    return _is_confined(wire, credential) is not None


def _is_confined(wire: Wire, credential: Credential) -> bool | None:
    login = replace(wire.login, username=credential.username, password=unseal(credential.sealed_password))
    return users.is_confined(login)


def _is_intact(wire: Wire, credential: Credential, shapes: dict[str, users.Shape]) -> bool:
    return shapes.get(credential.username) == users.OUR_SHAPE and logs_in(wire, credential)


def _clashes(wire: Wire, new: list[Credential], existing: set[str]) -> list[tuple[Credential, str]]:
    """Creating a SCRAM user would overwrite a stranger's without a word, or inherit a stranger's rights."""
    if not new:
        return []
    with_acls = {acl.principal for acl in acls.read(wire, {each.principal for each in new}).anywhere}
    on_cluster = {"cluster": new[0].cluster_id}
    groups = group_names(wire) - set(
        GroupClaim.objects.filter(**on_cluster, verified=True).values_list("name", flat=True)
    )
    # A workspace that had a credential before made the groups under its prefix itself.
    established = Credential.objects.filter(Q(was_live=True) | Q(state=Credential.State.READY), **on_cluster)
    veterans = set(established.values_list("workspace", flat=True))
    advice = _("A platform admin can adopt it; else use a workspace with another ID.")
    found = []
    for credential in new:
        name, prefix = credential.username, credential.workspace.prefix
        # One that takes our password is ours, from an attempt that was cut short.
        if (name in existing and not logs_in(wire, credential)) or credential.principal in with_acls:
            found.append((credential, _("The user “%s” already exists on this cluster.") % name + f" {advice}"))
        elif credential.workspace_id in veterans:
            continue
        elif group := min((group for group in groups if group.startswith(prefix)), default=None):
            clash = _("The consumer group “%s” already exists, and this workspace's prefix would cover it.")
            found.append((credential, f"{clash % group} {advice}"))
    return found


def _write(wire: Wire, credentials: list[Credential]) -> list[Credential]:
    if not credentials:
        return []
    failures = users.put(wire, {each.username: unseal(each.sealed_password) for each in credentials})
    _give_up({each: failures[each.username] for each in credentials if each.username in failures})
    written = [each for each in credentials if each.username not in failures]
    names = [each.username for each in written]
    if names:
        read_until(
            lambda: users.read(wire, names),
            lambda views: all(view.get(name) == users.OUR_SHAPE for view in views for name in names),
        )
    return written


def _prove(wire: Wire, credential: Credential) -> bool:
    confined = read_until(lambda: _is_confined(wire, credential), lambda answer: answer is not None)
    if confined is None:
        conclude(Credential, {stamp_of(credential): Verdict(Sync.PENDING, _("Kafka does not accept it yet."))})
    elif credential.is_ready:
        with exclusive():
            record(None, "credential.repaired", credential, comment=_("It was changed or removed by hand."))
        return True
    elif confined:
        with exclusive():
            if not _is_unchanged(credential):
                return False
            advance(None, "credential.proved", credential.prove)
            credential.workspace.grants.filter(cluster=credential.cluster_id, sync=Sync.FAILED).touch()
        return True
    elif failures := users.delete(wire, [credential.username]):
        _give_up({credential: failures[credential.username]})
    else:
        reason = _(
            "Kafka gives the user “%s” rights beyond its ACLs, so it was removed again. It is a super user there, "
            "or the cluster allows everyone where no ACL is found, or an ACL for User:* covers every topic."
        )
        _refuse(credential, reason % credential.username)
    return False


def _refuse(credential: Credential, reason: str) -> None:
    with exclusive():
        if _is_unchanged(credential):
            advance(None, "credential.refused", credential.refuse, changes={"sync": Sync.FAILED, "sync_error": reason})
            report_failure(credential, reason)


def _is_unchanged(credential: Credential) -> bool:
    """It may have been retired while Kafka was being asked."""
    return Credential.objects.filter(pk=credential.pk, state=credential.state).exists()


def _give_up(failures: dict[Credential, KafkaError]) -> None:
    conclude(Credential, {stamp_of(credential): verdict_for(error) for credential, error in failures.items()})
