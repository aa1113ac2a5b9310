from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from portal.lineage.graph import Graph, around_topic, around_workspace
from topics.models import Topic
from topics.services.reading import open_topic
from workspaces.base.api import ScopedView
from workspaces.base.pages import UserRequest, overseen_workspace
from workspaces.models import Workspace
from workspaces.rights import Right

_WIDTH, _HEIGHT, _ACROSS, _DOWN = 190, 44, 236, 56


def _drawn(graph: Graph) -> dict[str, Any]:
    columns = [list(column) for _number, column in sorted(graph.columns.items()) if column]
    tallest = max(map(len, columns))
    at = {
        node: (2 + across * _ACROSS, 2 + down * _DOWN + (tallest - len(column)) * _DOWN // 2)
        for across, column in enumerate(columns)
        for down, node in enumerate(column)
    }
    curves = []
    for start, end in graph.edges:
        (x1, y1), (x2, y2) = (
            (at[start][0] + _WIDTH, at[start][1] + _HEIGHT // 2),
            (at[end][0], at[end][1] + _HEIGHT // 2),
        )
        curves.append(f"M{x1} {y1}C{x1 + 24} {y1} {x2 - 28} {y2} {x2 - 7} {y2}")
    size = {"width": (len(columns) - 1) * _ACROSS + _WIDTH + 4, "height": (tallest - 1) * _DOWN + _HEIGHT + 4}
    return {"graph": graph, "places": at.items(), "curves": curves, **size}


def topic_lineage(request: UserRequest, pk: int) -> HttpResponse:
    topic = open_topic(request.user, pk)
    context = {"title": topic.name, "topic": topic, **_drawn(around_topic(request.user, topic))}
    return render(request, "portal/lineage.html", context)


def workspace_lineage(request: UserRequest, slug: str) -> HttpResponse:
    graph = around_workspace(request.user, overseen_workspace(request, slug))
    return render(request, "portal/lineage.html", {"title": _("Lineage"), **_drawn(graph)})


class NodeSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    kind = serializers.CharField(help_text="workspace, topic, relay or host")
    name = serializers.CharField()
    column = serializers.IntegerField(help_text="Records flow from lower columns to higher ones.")


class LineageSerializer(serializers.Serializer[Any]):
    nodes = NodeSerializer(many=True)
    edges = serializers.SerializerMethodField(help_text="Pairs of node IDs.")
    cut = serializers.BooleanField(help_text="A column holds at most 60 nodes, and one had more.")

    def get_edges(self, graph: Graph) -> list[list[str]]:
        return [[start.id, end.id] for start, end in graph.edges]


class TopicLineageView(ScopedView):
    model = Topic
    serializer_class = LineageSerializer

    def retrieve(self, request: Request, pk: str) -> Response:
        return self.give(around_topic(self.actor, open_topic(self.actor, int(pk))))


class WorkspaceLineageView(ScopedView):
    model = Workspace
    lookup_field = "slug"
    serializer_class = LineageSerializer

    def retrieve(self, request: Request, slug: str) -> Response:
        if not (workspace := self.get_object()).is_overseen_by(self.actor):
            self.actor.rights.require(Right.VIEW, workspace.pk)
        return self.give(around_workspace(self.actor, workspace))
