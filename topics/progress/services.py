"""Asking for a fresh poll, and resetting a group's offsets."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext_lazy as _

from topics.kafka import groups, offsets
from topics.kafka.layout import read_layout
from topics.models import Cluster, Grant, Permission
from topics.progress.models import Poll, Progress
from topics.services.reading import reading
from workspaces.background import send_on_commit
from workspaces.errors import ConflictError, UnavailableError, invalid
from workspaces.models import User
from workspaces.rights import Right
from workspaces.writes import exclusive, operation, record, reload

TARGETS = {
    "earliest": _("The earliest record"),
    "latest": _("The end"),
    "time": _("A time"),
    "offset": _("An offset"),
    "shift": _("A shift from where it is"),
}
_PAUSE_SECONDS = 2


@operation
def refresh(*, actor: User, cluster: Cluster) -> None:
    """However many ask, a cluster is polled at most every few seconds."""
    state = Poll.objects.get_or_create(cluster=reload(actor, cluster))[0]
    if not state.is_awaited and time.time() - state.asked_at > _PAUSE_SECONDS:
        Poll.objects.filter(pk=cluster.pk).update(asked_at=time.time())
        send_on_commit("progress.poll", cluster.pk)


class Move(NamedTuple):
    partition: int
    old: int | None
    new: int


def may_reset(actor: User, row: Progress) -> bool:
    return actor.rights.has(Right.DEVELOP, row.group.workspace_id or 0)


def plan_reset(*, actor: User, row: Progress, to: str, partitions: Collection[int] = (), **given: Any) -> list[Move]:
    """`given` holds the `time`, `offset` or `shift` that `to` names. A target beyond the log stops at its edge."""
    row = _own(actor, row)
    for name in ("time", "offset", "shift"):
        if (given.get(name) is None) == (name == to):
            raise invalid(
                name,
                _("This is needed for the target that was chosen.")
                if name == to
                else _("This doesn't go with the target that was chosen."),
            )
    name = row.log.name
    with reading(row.group.cluster) as wire:
        layout, committed = read_layout(wire, [name]), groups.read_stopped(wire, row.group.name)
        if committed is None:
            raise _running()
        if name not in layout.topics or layout.topics[name].id != row.log.kafka_id:
            raise ConflictError(_("The topic is missing from Kafka."))
        count, old = len(layout.topics[name].partitions), committed.get(name, {})
        if not set(partitions) <= set(range(count)):
            raise invalid("partitions", _("The topic has the partitions 0 to %d.") % (count - 1))
        places = [(name, n) for n in sorted(set(partitions)) or range(count) if to != "shift" or n in old]
        starts = offsets.look_up(wire, layout, places, offsets.EARLIEST)
        ends = offsets.look_up(wire, layout, starts, offsets.LATEST, stable=True)
        wanted = {"earliest": starts, "latest": ends}.get(to)
        if to == "time":
            wanted = offsets.at_time(wire, layout, ends, round(given["time"].timestamp() * 1000))
        elif wanted is None:
            wanted = {place: given["offset"] if to == "offset" else old[place[1]] + given["shift"] for place in places}
    if not set(places) <= wanted.keys() & ends.keys():
        raise UnavailableError(_("The partition can't be read just now."))
    if not places:
        raise invalid("partitions", _("The group has no offset there to shift."))
    return [Move(place[1], old.get(place[1]), min(max(wanted[place], starts[place]), ends[place])) for place in places]


def reset(*, actor: User, row: Progress, moves: Sequence[Move]) -> None:
    """To the offsets that `plan_reset` gave."""
    row = _own(actor, row)
    group = row.group
    with reading(group.cluster, 5) as wire:
        taken = groups.commit(wire, group.name, row.log.name, {move.partition: move.new for move in moves})
    if not taken:
        raise _running()
    where = {"group": group.name, "topic": row.log.name}
    before, after = (where | {"offsets": {move.partition: move[side] for move in moves}} for side in (1, 2))
    with exclusive():
        assert group.workspace
        record(actor, "workspace.offsets_reset", group.workspace, before=before, after=after)
        Poll.objects.filter(pk=group.cluster_id).update(asked_at=time.time())
        send_on_commit("progress.poll", group.cluster_id)


def _own(actor: User, row: Progress) -> Progress:
    row = Progress.objects.whole().fetch(actor, pk=row.pk)
    if not may_reset(actor, row):
        raise PermissionDenied(_("Only a developer or owner of the group's workspace may do this."))
    held = Grant.objects.unexpired().filter(workspace=row.group.workspace_id, topic=row.log.topic_id)
    if row.log.application_id != row.group.workspace_id and not held.exclude(permission=Permission.PRODUCE).exists():
        raise ConflictError(_("The workspace may not consume this topic."))
    return row


def _running() -> ConflictError:
    return ConflictError(_("The group has members. Stop its consumers first."))
