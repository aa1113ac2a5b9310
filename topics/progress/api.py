from typing import Any, cast

import django_filters as filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request as Call
from rest_framework.response import Response

from topics.api.credentials import PlaceFilter
from topics.models import Cluster, Topic
from topics.progress import alerts, history, services
from topics.progress.judging import Status
from topics.progress.models import Alert, Group, Log, Poll, Progress
from topics.progress.presenting import partitions_of
from topics.services.reading import open_topic
from workspaces.base.api import BySlug, Choice, Input, Moment, ScopedView, ScopedViewSet, paged, post, reads
from workspaces.base.filters import IdFilter, SlugFilter
from workspaces.models import Workspace


def _number(**kwargs: Any) -> serializers.IntegerField:
    return serializers.IntegerField(allow_null=True, **kwargs)


def _real(**kwargs: Any) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, **kwargs)


class StandingSerializer(serializers.Serializer[Any]):
    partition = serializers.IntegerField()
    committed = _number()
    end = _number()
    lag = _number()
    lag_seconds = _real()
    owner = serializers.CharField(allow_null=True)
    client = serializers.CharField(allow_null=True)
    host = serializers.CharField(allow_null=True)
    first_seen = serializers.DateTimeField()
    last_moved = serializers.DateTimeField(allow_null=True)


class ProgressSummary(serializers.ModelSerializer[Progress]):
    """Null is unknown."""

    group = serializers.CharField(source="group.name")
    topic = _number(source="log.topic_id")
    topic_name = serializers.CharField(source="log.name")
    cluster = serializers.CharField(source="group.cluster.slug")
    state = serializers.CharField(source="group.state")
    lag_seconds = _real(help_text="At least this, if `estimated`.")
    catch_up_seconds = _real(help_text="An estimate.")
    produce_rate = _real(source="log.rate")
    polled_at = serializers.DateTimeField(source="group.cluster.poll.polled_at")

    class Meta:
        model = Progress
        fields = [
            *("id", "group", "group_id", "topic", "topic_name", "cluster", "state", "status", "lag", "lag_seconds"),
            *("estimated", "incomplete", "catch_up_seconds", "produce_rate", "consume_rate", "risk", "polled_at"),
        ]


class ProgressSerializer(ProgressSummary):
    partitions = serializers.SerializerMethodField()

    class Meta(ProgressSummary.Meta):
        fields = [*ProgressSummary.Meta.fields, "partitions"]

    @extend_schema_field(StandingSerializer(many=True))
    def get_partitions(self, row: Progress) -> Any:
        return partitions_of(row)


class PointSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    produce_rate = _real()
    consume_rate = _real()
    lag = _number()


class HistorySerializer(serializers.Serializer[Any]):
    results = PointSerializer(many=True)


class SpanQuery(Input):
    span = Choice(list(history.SPANS), default="1h")


class ResetInput(Input):
    to = Choice(list(services.TARGETS))
    time = Moment(required=False)
    offset = serializers.IntegerField(required=False, min_value=0)
    shift = serializers.IntegerField(required=False)
    partitions = serializers.ListField(child=serializers.IntegerField(), required=False, max_length=10_000)
    preview = serializers.BooleanField(default=False, help_text="Change nothing.")


class MoveSerializer(serializers.Serializer[Any]):
    partition = serializers.IntegerField()
    old = _number()
    new = serializers.IntegerField()


class MovesSerializer(serializers.Serializer[Any]):
    results = MoveSerializer(many=True)


class ProgressFilter(filters.FilterSet):
    group = filters.CharFilter("group__name")
    topic = IdFilter("log__topic")
    cluster = SlugFilter("group__cluster__slug")
    workspace = SlugFilter("group__workspace__slug")
    status = filters.ChoiceFilter(choices=Status.choices)


class ProgressViewSet(ScopedViewSet):
    model = Progress
    filterset_class = ProgressFilter

    def get_queryset(self) -> Any:
        return cast(Any, super().get_queryset()).whole()

    def get_serializer_class(self) -> Any:
        return ProgressSummary if self.action == "list" else ProgressSerializer

    @reads(SpanQuery)
    @extend_schema(responses=HistorySerializer)
    @action(["get"], detail=True)
    def history(self, request: Call, pk: str) -> Response:
        return Response(HistorySerializer({"results": history.points(self.get_object(), **self.query())}).data)

    @post(ResetInput, MovesSerializer)
    def reset(self, request: Call, pk: str) -> Response:
        """The offsets of a group that has no members."""
        row, given = self.get_object(), self.take(ResetInput)
        preview = given.pop("preview")
        moves = services.plan_reset(actor=self.actor, row=row, **given)
        if not preview:
            services.reset(actor=self.actor, row=row, moves=moves)
        return Response(MovesSerializer({"results": moves}).data)


class TopicProgressView(ScopedView):
    model = Topic
    serializer_class = ProgressSerializer

    @paged
    @extend_schema(responses=ProgressSerializer(many=True))
    def progress(self, request: Call, pk: str) -> Response:
        topic = open_topic(self.actor, int(pk))
        rows = self.paginate_queryset(Progress.objects.for_user(self.actor).filter(log__topic=topic).whole())
        response = self.get_paginated_response(ProgressSerializer(rows, many=True).data)
        state = Poll.objects.filter(cluster=topic.cluster).first() or Poll()
        response.data |= {"polled_at": state.polled_at, "partial": state.partial or bool(state.problem)}
        return response


class LogSerializer(serializers.ModelSerializer[Log]):
    cluster = serializers.CharField(source="cluster.slug")
    records = _number(help_text="At most.")
    last_record_at = serializers.DateTimeField(allow_null=True)

    class Meta:
        model = Log
        fields = ["id", "name", "topic", "cluster", "rate", "records", "last_record_at"]


class LogFilter(filters.FilterSet):
    topic = IdFilter()
    cluster = SlugFilter("cluster__slug")


class ActivityViewSet(ScopedViewSet):
    model = Log
    related = ("cluster",)
    serializer_class = LogSerializer
    filterset_class = LogFilter

    @reads(SpanQuery)
    @extend_schema(responses=HistorySerializer)
    @action(["get"], detail=True)
    def history(self, request: Call, pk: str) -> Response:
        return Response(HistorySerializer({"results": history.points(self.get_object(), **self.query())}).data)


class GroupSummary(serializers.ModelSerializer[Group]):
    cluster = serializers.CharField(source="cluster.slug")
    workspace = serializers.CharField(source="workspace.slug", allow_null=True)

    class Meta:
        model = Group
        fields = ["id", "name", "cluster", "workspace", "state", "protocol", "coordinator"]


class GroupSerializer(GroupSummary):
    topics = serializers.SerializerMethodField()
    members = serializers.SerializerMethodField()

    class Meta(GroupSummary.Meta):
        fields = [*GroupSummary.Meta.fields, "topics", "members"]

    def _rows(self, group: Group) -> Any:
        return Progress.objects.for_user(self.context["request"].user).filter(group=group).whole().order_by("log__name")

    @extend_schema_field(ProgressSummary(many=True))
    def get_topics(self, group: Group) -> Any:
        return ProgressSummary(self._rows(group), many=True).data

    def get_members(self, group: Group) -> list[dict[str, Any]]:
        return group.members_on(self._rows(group))


class GroupFilter(PlaceFilter):
    name = filters.CharFilter()


class GroupViewSet(ScopedViewSet):
    model = Group
    related = ("cluster", "workspace")
    filterset_class = GroupFilter

    def get_serializer_class(self) -> Any:
        return GroupSummary if self.action == "list" else GroupSerializer


class RefreshView(ScopedView):
    model = Cluster
    lookup_field = "slug"

    @extend_schema(request=None, responses={202: None})
    def refresh(self, request: Call, slug: str) -> Response:
        """Ask for a poll of consumer progress now."""
        self.take()
        services.refresh(actor=self.actor, cluster=self.get_object())
        return Response(status=202)


class AlertSerializer(serializers.ModelSerializer[Alert]):
    workspace = serializers.CharField(source="workspace.slug")
    firing = serializers.SerializerMethodField()

    class Meta:
        model = Alert
        fields = ["id", "workspace", "group", "when", "threshold", "firing"]

    def get_firing(self, alert: Alert) -> list[str]:
        return sorted(alert.firing.values())


class AlertInput(Input):
    workspace = BySlug(Workspace)
    when = Choice(Alert.When.choices)
    threshold = serializers.IntegerField(required=False, min_value=0, max_value=2**62)
    group = serializers.CharField(required=False, allow_blank=True, max_length=300)


class AlertViewSet(ScopedViewSet):
    model = Alert
    related = ("workspace",)
    serializer_class = AlertSerializer

    @extend_schema(request=AlertInput)
    def create(self, request: Call) -> Response:
        return self.give(alerts.add_alert(actor=self.actor, **self.take(AlertInput)), 201)

    def destroy(self, request: Call, pk: str) -> Response:
        alerts.remove_alert(actor=self.actor, alert=self.get_object())
        return Response(status=204)
