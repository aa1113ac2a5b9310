"""Stopping and resuming reads or writes. `topics.sync.stops` makes it so on Kafka."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from approvals.notifications import Event, notify, team_of
from topics.kafka import acls
from topics.kafka.authorizer import EVERYONE
from topics.kafka.values import Operation, Resource
from topics.kafka.wire import Wire
from topics.models import Grant, Stop, Sync, Topic
from topics.reassignment.models import Target, cluster_of, topic_of
from topics.reassignment.services import require_writable
from topics.services.grants import require_usable
from topics.sync.stops import OPERATIONS, stoppable
from topics.sync.waking import apply_on_commit
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.text import tidy
from workspaces.writes import create, operation, record, reload

WARNING = _(
    "Some applications will need a restart afterwards. Plain clients recover by themselves, "
    "but Kafka Streams and transactional producers can fail for good."
)


def users_of(target: Target) -> dict[int, str]:
    """The workspaces that own or use it, by ID."""
    where = {"topic": target} if isinstance(target, Topic) else {"cluster": target}
    found = dict(Grant.objects.standing().filter(**where).values_list("workspace", "workspace__slug"))
    if isinstance(target, Topic):
        return found | {target.workspace_id: target.workspace.slug}
    return found | dict(target.prefixes.held().values_list("workspace", "workspace__slug"))


@operation
def stop(*, actor: User, target: Target, what: str, reason: str, confirm: str) -> Stop:
    target = reload(actor, target)
    actor.rights.require_platform_admin()
    cluster, topic = cluster_of(target), topic_of(target)
    require_writable(cluster)
    if topic:
        require_usable(topic)
    if not reason.strip():
        raise invalid("reason", _("Say why. Everyone who is affected reads it."))
    if tidy(confirm) != str(target):
        raise invalid("confirm", _("Type “%(name)s” to confirm. %(warning)s") % {"name": target, "warning": WARNING})
    if cluster.stops.standing().filter(topic=topic, what=what).exists():
        raise ConflictError(_("This is stopped already."))
    made = Stop(cluster=cluster, topic=topic, workspace=topic.workspace if topic else None, what=what, reason=reason)
    create(actor, "stop.started", made, "what", "reason")
    _announce(actor, made, Event.STOPPED, f"{made.explanation} {WARNING}")
    return made


@operation
def resume(*, actor: User, stop: Stop, reason: str = "") -> Stop:
    stop = reload(actor, stop, "cluster", "topic")
    actor.rights.require_platform_admin()
    if stop.ended_at:
        raise ConflictError(_("This is resumed already."))
    end_stop(actor, stop, reason)
    others = Stop.objects.on(stop.topic) if stop.topic else stop.cluster.stops.standing()
    still = _("Another stop is still in force.") if others.filter(what=stop.what).exists() else ""
    _announce(actor, stop, Event.RESUMED, " ".join(map(str, filter(None, [reason, still, WARNING]))))
    return stop


def end_stop(actor: User | None, stop: Stop, reason: str) -> None:
    """For a service that has authorized the actor."""
    stop.change(ended_at=timezone.now())
    record(actor, "stop.ended", stop, before={"what": stop.what}, comment=reason)
    apply_on_commit(stop.cluster_id)


def _announce(actor: User, stop: Stop, event: Any, detail: str) -> None:
    audience = set(team_of(*users_of(stop.topic or stop.cluster))) - {actor.pk}
    notify(audience, event, stop, stop.get_absolute_url(), detail)
    apply_on_commit(stop.cluster_id)


class Denials:
    """What Kafka denies everyone, whoever wrote the ACLs."""

    def __init__(self, wire: Wire) -> None:
        self._names: dict[int, set[str]] = defaultdict(set)
        self._prefixes: dict[int, set[str]] = defaultdict(set)
        for acl in acls.read(wire, [EVERYONE]).anywhere:
            if not acl.allow and acl.resource == Resource.TOPIC and acl.host == "*":
                for operation_ in OPERATIONS.values() if acl.operation == Operation.ALL else [acl.operation]:
                    (self._prefixes if acl.prefixed else self._names)[operation_].add(acl.name)

    def cover(self, name: str, what: str) -> bool:
        names, prefixes = self._names[OPERATIONS[what]], self._prefixes[OPERATIONS[what]]
        return name in names or "*" in names or name.startswith(tuple(prefixes))


class Traffic(NamedTuple):
    """Reads or writes: what was set here, beside what Kafka reports."""

    what: Stop.What
    stops: list[Stop]  # those that stand, or are still being lifted
    topics: int
    denied: int | None  # how many of those topics; None if Kafka can't be asked

    @property
    def wanted(self) -> str:
        return "stopped" if any(not stop.ended_at for stop in self.stops) else "open"

    @property
    def reported(self) -> str:
        if self.denied is None:
            return "unknown"
        return "open" if not self.denied else "stopped" if self.denied == self.topics else "partly"


def traffic_of(target: Target, denials: Denials | None) -> list[Traffic]:
    cluster, topic = cluster_of(target), topic_of(target)
    shown = cluster.stops.filter(Q(topic=None) | Q(topic=topic)).filter(Q(ended_at=None) | ~Q(sync=Sync.LIVE))
    stops, names = list(shown.order_by("pk")), [topic.name] if topic else stoppable(cluster)
    return [
        Traffic(
            what,
            [each for each in stops if each.what == what],
            len(names),
            None if denials is None else sum(denials.cover(name, what) for name in names),
        )
        for what in Stop.What
    ]
