"""Importing the agent's consumers as pushes, and storing Thrift definitions."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from topics.models import Cluster, Permission, Topic
from topics.query.decoding import Decoder
from topics.query.events import Structs, short_name
from topics.query.models import Definitions
from topics.relays import allowing, rules, services
from topics.relays.agent.consumers import Entry, parse_consumers
from topics.relays.agent.definitions import parse_definitions
from topics.relays.models import Relay
from topics.relays.standing import Standing, foreign_group, lacking
from topics.services.credentials import pick_cluster
from workspaces.base.uploads import Upload
from workspaces.errors import blaming, invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.writes import exclusive, operation, record, reload


class Outcome(NamedTuple):
    pushes: list[Relay]
    groups_to_adopt: list[str]
    hosts_to_allow: list[str]
    undefined_events: list[str]

    def lines(self) -> list[str]:
        made = _("The push %(name)s reads %(topic)s in the group %(group)s.")
        undefined = _("No Thrift definition describes %s. Until one does, such events become dead letters.")
        return [
            *(made % {"name": each, "topic": each.source, "group": each.group} for each in self.pushes),
            *map(foreign_group, self.groups_to_adopt),
            *map(allowing.not_allowed, self.hosts_to_allow),
            *(undefined % event for event in self.undefined_events),
        ]


def import_agent(
    *,
    actor: User,
    workspace: Workspace,
    file: Upload,
    definitions: Sequence[Upload] = (),
    cluster: Cluster | None = None,
    preview: bool = False,
) -> Outcome:
    """A stopped push for each group and topic: all of them, or none. A preview does the same and takes it back."""
    actor.rights.require(Right.DEVELOP, reload(actor, workspace).pk)
    cluster = pick_cluster(actor, workspace, cluster)
    with blaming("file"):
        entries = parse_consumers(file)
    with blaming("definitions"):
        structs = parse_definitions(definitions)
    closed = allowing.closed_hosts(workspace, (route["url"] for entry in entries for route in entry.routes))
    with exclusive():
        pushes = [_add(actor, workspace, cluster, entry, structs) for entry in entries]
        standing = Standing(pushes)
        groups = [each.group for each in pushes if not standing.has_group(each)]
        known = {each.source_id: Decoder.of(each.source, [workspace.pk]).structs or {} for each in pushes}
        events = [
            r.event for each in pushes for r in each.routes.all() if short_name(r.event) not in known[each.source_id]
        ]
        transaction.set_rollback(preview)
    for each in pushes if preview else ():
        each.pk = None
    return Outcome(pushes, list(dict.fromkeys(groups)), closed, list(dict.fromkeys(events)))


def _add(actor: User, workspace: Workspace, cluster: Cluster, entry: Entry, structs: Structs) -> Relay:
    with blaming("file", entry.place):
        topic = Topic.objects.for_user(actor).current().filter(cluster=cluster, name=entry.topic).last()
        if topic is None:
            raise ValidationError(
                _("The cluster has no topic %s that you can see. It may need adopting.") % entry.topic
            )
        if workspace.relays.filter(source=topic, group=entry.group).exists():
            raise ValidationError(_("This group and topic were imported already."))
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", f"{entry.group}-{entry.topic}").strip("_-")[:240].rjust(3, "0")
        names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
        name = next(name for name in names if not workspace.relays.filter(name=name).exists())
        settings = {"name": name, "group": entry.group, "as_agent": True, "order": Relay.Order.PARTITION}
        relay = services.draft(actor, Relay.Kind.PUSH, workspace, topic, **settings)
        services.save_new(actor=actor, relay=relay, routes=rules.parse_routes(entry.routes))
    if structs:
        _store(actor=actor, workspace=workspace, topic=topic, structs=structs)
    return relay


def add_definitions(*, actor: User, workspace: Workspace, topic: Topic, definitions: Sequence[Upload]) -> list[str]:
    """They replace earlier structs of the same names. Gives the names of all."""
    actor.rights.require(Right.DEVELOP, reload(actor, workspace).pk)
    with blaming("definitions"):
        return _store(actor=actor, workspace=workspace, topic=topic, structs=parse_definitions(definitions))


@operation
def _store(*, actor: User, workspace: Workspace, topic: Topic, structs: Structs) -> list[str]:
    topic = reload(actor, topic)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    if topic.workspace_id != workspace.pk and (
        reason := lacking(topic, Permission.CONSUME, workspace.grants.unexpired().filter(topic=topic))
    ):
        raise invalid("topic", reason)
    stored = Definitions.objects.get_or_create(topic=topic, workspace=workspace, defaults={"structs": {}})[0]
    stored.structs |= structs
    stored.save()
    record(actor, "workspace.thrift_defined", workspace, after={"topic": topic.name, "structs": sorted(structs)})
    topic.relays.all().touch()
    return sorted(stored.structs)
