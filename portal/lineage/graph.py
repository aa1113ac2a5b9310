"""The nodes and edges around a topic or a workspace. Records flow from lower columns to higher ones."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from topics.models import Grant, Topic
from topics.relays.models import Relay
from workspaces.links import path_to
from workspaces.models import User, Workspace
from workspaces.rights import Right

MAX_IN_COLUMN = 60


class Node(NamedTuple):
    column: int
    kind: str  # "workspace", "topic", "relay" or "host"
    name: str
    note: str
    url: str  # empty where the viewer may not open it

    @property
    def id(self) -> str:
        return f"{self.column}:{self.kind}:{self.name}:{self.note}"


class Graph:
    def __init__(self, user: User, focus: Node) -> None:
        self.user, self.focus = user, focus
        self.columns: dict[int, dict[Node, None]] = defaultdict(dict, {focus.column: {focus: None}})
        self.edges: dict[tuple[Node, Node], None] = {}
        self.cut = False  # a column was full

    @property
    def nodes(self) -> list[Node]:
        return [node for _number, column in sorted(self.columns.items()) for node in column]

    def link(self, start: Node, end: Node) -> None:
        if any(
            node not in (column := self.columns[node.column]) and len(column) >= MAX_IN_COLUMN for node in (start, end)
        ):
            self.cut = True
            return
        self.columns[start.column][start] = self.columns[end.column][end] = self.edges[start, end] = None

    def workspace(self, column: int, workspace: Workspace) -> Node:
        rights = self.user.rights
        opens = rights.sees_all or rights.has(Right.BELONG, workspace.organization_id)
        url = workspace.get_absolute_url() if opens else ""
        return Node(column, "workspace", workspace.slug, workspace.organization.name, url)

    def grants(self, *conditions: Q, **lookup: Any) -> list[Grant]:
        found = Grant.objects.for_user(self.user).unexpired().filter(*conditions, **lookup)
        related = found.select_related("workspace__organization", "topic__cluster").defer("topic__description")
        rows = list(related.order_by("topic__name", "workspace__slug")[: 10 * MAX_IN_COLUMN + 1])
        self.cut |= len(rows) > 10 * MAX_IN_COLUMN
        return rows

    def relays(self, **lookup: Any) -> QuerySet[Relay]:
        return Relay.objects.for_user(self.user).filter(**lookup).whole().order_by("name").distinct()[:MAX_IN_COLUMN]

    def lead_on(self, node: Node, relay: Relay) -> None:
        for route in relay.routes.all():
            host = Node(node.column + 1, "host", route.origin, "HTTP", "")
            self.link(node, _topic(node.column + 1, route.destination) if route.destination else host)


def _topic(column: int, topic: Topic) -> Node:
    return Node(column, "topic", topic.name, _("Topic"), path_to("topic-lineage", topic.pk))


def _relay(column: int, relay: Relay) -> Node:
    return Node(
        column, "relay", relay.name, f"{relay.get_kind_display()} · {relay.workspace}", relay.get_absolute_url()
    )


def around_topic(user: User, topic: Topic) -> Graph:
    graph = Graph(user, centre := _topic(0, topic))
    for grant in graph.grants(topic=topic):
        if grant.allows.produces:
            graph.link(graph.workspace(-1, grant.workspace), centre)
        if grant.allows.consumes:
            graph.link(centre, graph.workspace(1, grant.workspace))
    for relay in graph.relays(routes__destination=topic):
        graph.link(node := _relay(-1, relay), centre)
        graph.link(_topic(-2, relay.source), node)
    for relay in graph.relays(source=topic):
        graph.link(centre, node := _relay(1, relay))
        graph.lead_on(node, relay)
    return graph


def around_workspace(user: User, workspace: Workspace) -> Graph:
    """A topic of its own stands among what it writes, unless it only reads it, or others write to it."""
    centre = Node(0, "workspace", workspace.slug, workspace.organization.name, workspace.get_absolute_url())
    graph = Graph(user, centre)
    held = graph.grants(workspace=workspace)
    others = graph.grants(~Q(workspace=workspace), topic__in={grant.topic_id for grant in held})
    fed = {grant.topic_id for grant in others if grant.allows.produces}
    read, written = set(), set()
    for grant in held:
        if grant.allows.produces:
            graph.link(centre, _topic(1, grant.topic))
            written.add(grant.topic_id)
        if grant.allows.consumes and (
            grant.kind != Grant.Kind.OWN or not grant.allows.produces or grant.topic_id in fed
        ):
            graph.link(_topic(-1, grant.topic), centre)
            read.add(grant.topic_id)
    for grant in others:
        if grant.allows.produces and grant.topic_id in read:
            graph.link(graph.workspace(-2, grant.workspace), _topic(-1, grant.topic))
        if grant.allows.consumes and grant.topic_id in written:
            graph.link(_topic(1, grant.topic), graph.workspace(2, grant.workspace))
    for relay in graph.relays(workspace=workspace):
        node = _relay(2 if relay.source_id in written else 0, relay)
        graph.link(_topic(node.column - 1, relay.source), node)
        graph.lead_on(node, relay)
    return graph
