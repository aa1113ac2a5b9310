"""Whether a relay can run, by what the database says. Kafka has the last word."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.utils.translation import gettext as _

from topics.models import Credential, Grant, GroupClaim, Permission, Stop, Sync, Topic
from topics.relays.models import Relay


class Obstacle(NamedTuple):
    reason: str
    passes: bool = False  # the relay waits, and goes on by itself


class Standing:
    """All that bears on some relays, in a few queries however many they are."""

    def __init__(self, relays: Iterable[Relay]) -> None:
        workspaces = {relay.workspace_id for relay in relays}
        topics = {topic.pk for relay in relays for topic in (relay.source, *relay.destinations())}
        self._grants = defaultdict(list)
        for grant in Grant.objects.unexpired().filter(workspace__in=workspaces, topic__in=topics):
            self._grants[grant.workspace_id, grant.topic_id].append(grant)
        claims = GroupClaim.objects.filter(name__in={relay.group for relay in relays})
        self._claims = {(claim.cluster_id, claim.name): claim for claim in claims}
        # Unlike `Stop.objects.on`, with those that are lifted but still on Kafka.
        self._stops = list(Stop.objects.exclude(ended_at__isnull=False, sync=Sync.LIVE))
        logins = Credential.objects.logins().filter(workspace__in=workspaces)
        rows = logins.order_by("pk").values_list("workspace", "cluster", "pk")
        self._credentials = {(workspace, cluster): pk for workspace, cluster, pk in rows}

    def credential(self, relay: Relay) -> int | None:
        return self._credentials.get((relay.workspace_id, relay.cluster_id))

    def obstacle(self, relay: Relay) -> Obstacle | None:
        needs = [(relay.source, Permission.CONSUME), *((each, Permission.PRODUCE) for each in relay.destinations())]
        for topic, permission in needs:
            if reason := lacking(topic, permission, self._grants[relay.workspace_id, topic.pk]):
                return Obstacle(reason)
        if not self.has_group(relay):
            return Obstacle(foreign_group(relay.group))
        reason = next(filter(None, (self._stopped(*need) for need in needs)), None)
        if relay.cluster.observe_only:
            reason = _("The portal only observes this cluster for now.")
        elif self.credential(relay) is None or any(topic.state != Topic.State.ACTIVE for topic, _need in needs):
            reason = _("Its topics or its credential are not live on Kafka yet.")
        return Obstacle(reason, passes=True) if reason else None

    def has_group(self, relay: Relay) -> bool:
        if (claim := self._claims.get((relay.cluster_id, relay.group))) is None:
            return relay.group.startswith(relay.workspace.prefix)
        named = any(relay.group in grant.groups for grant in self._grants[relay.workspace_id, relay.source_id])
        return claim.workspace_id == relay.workspace_id and (claim.adopted or named)

    def _stopped(self, topic: Topic, permission: str) -> str | None:
        reads = permission == Permission.CONSUME
        for stop in self._stops:
            covers = stop.cluster_id == topic.cluster_id and stop.topic_id in (None, topic.pk)
            if covers and reads == (stop.what == Stop.What.READS):
                return (_("Reads of %s are stopped.") if reads else _("Writes to %s are stopped.")) % topic
        return None

    def why_refused(self, relay: Relay) -> str | None:
        """For a relay that Kafka refuses. None while changes are on their way, which may explain it."""
        held = [self._grants[relay.workspace_id, topic.pk] for topic in (relay.source, *relay.destinations())]
        if self.obstacle(relay) or any(grant.sync == Sync.PENDING for grants in held for grant in grants):
            return None
        for topic, grants in zip((relay.source, *relay.destinations()), held, strict=True):
            if listed := [entry for grant in grants for entry in grant.ips]:
                reason = _("Kafka refuses it: the IP list on %(topic)s (%(ips)s) excludes the relay's machine.")
                return reason % {"topic": topic, "ips": ", ".join(listed[:10])}
        return _("Kafka refuses it. “Why am I denied?” shows which ACL is in the way.")


def lacking(topic: Topic, permission: str, grants: Iterable[Grant]) -> str | None:
    if not topic.is_usable:
        return _("The topic %s is not on Kafka.") % topic
    if any(grant.allows.covers(permission) for grant in grants):
        return None
    if permission == Permission.CONSUME:
        return _("The workspace has no grant to consume %s.") % topic
    return _("The workspace has no grant to produce to %s.") % topic


def foreign_group(name: str) -> str:
    return _("The consumer group “%s” is not the workspace's. A platform admin can adopt it.") % name


def obstacle_of(relay: Relay) -> Obstacle | None:
    return Standing([relay]).obstacle(relay)
