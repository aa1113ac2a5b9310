from typing import Any, cast

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request as Call
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from topics.models import Cluster, Stop, Topic
from topics.reassignment import drafts, leaders, seeing, services, stopping
from topics.reassignment import serializers as shapes
from topics.reassignment.models import Reassignment
from topics.reassignment.verifying import verify
from workspaces.base.api import CommentInput, Input, ScopedView, ScopedViewSet, paged, post, reads
from workspaces.base.filters import IdFilter, SlugFilter
from workspaces.base.protocol import Ranked
from workspaces.base.routing import route

_MADE = {201: shapes.ReassignmentSerializer}


class _OperationsView(ScopedView):
    """What can be done to a topic and to a cluster alike."""

    serializer_class = shapes.ReassignmentSerializer

    def about(self, shape: type[Input]) -> dict[str, Any]:
        return {"actor": self.actor, "target": self.get_object(), **self.take(shape)}

    @paged
    @reads(shapes.PartitionQuery)
    @extend_schema(responses=shapes.PartitionsSerializer)
    def partitions(self, request: Call, **_: str) -> Response:
        """It takes `limit` and `cursor` as lists do."""
        target = self.get_object()
        given = {
            name: value for name, value in request.query_params.items() if value and name not in ("limit", "cursor")
        }
        pages = Ranked()
        found = seeing.partitions(
            actor=self.actor,
            target=target,
            choose=lambda places: pages.paginate_queryset(places, request),
            **self.take(shapes.PartitionQuery, given),
        )
        body = {"results": found.rows, "next": pages.get_next_link(), "partial": found.partial}
        return Response(shapes.PartitionsSerializer(body).data)

    @extend_schema(request=shapes.PlanInput, responses=_MADE)
    def execute(self, request: Call, **_: str) -> Response:
        """From a workspace's owner it is a request to the platform admins."""
        return self.give(services.execute(**self.about(shapes.PlanInput)), 201)

    @extend_schema(request=shapes.ReasonInput, responses=_MADE)
    def restore(self, request: Call, **_: str) -> Response:
        return self.give(leaders.restore_leaders(**self.about(shapes.ReasonInput)), 201)

    @extend_schema(request=shapes.StopInput, responses={201: shapes.StopSerializer})
    def stop(self, request: Call, **_: str) -> Response:
        """Some applications need a restart after a stop."""
        return Response(shapes.StopSerializer(stopping.stop(**self.about(shapes.StopInput))).data, 201)

    @extend_schema(responses=shapes.BothWaysSerializer)
    def traffic(self, request: Call, **_: str) -> Response:
        """Whether reads and writes are stopped: as it was set here, and as Kafka reports it."""
        found = seeing.traffic(actor=self.actor, target=self.get_object())
        return Response(shapes.BothWaysSerializer({each.what.value: each for each in found}).data)


class TopicOperationsView(_OperationsView):
    model = Topic

    @extend_schema(request=shapes.GenerateInput, responses=shapes.DraftSerializer)
    def generate(self, request: Call, pk: str) -> Response:
        """Changes nothing."""
        return Response(shapes.DraftSerializer(drafts.generate(**self.about(shapes.GenerateInput))).data)

    @extend_schema(request=shapes.SwitchInput, responses=_MADE)
    def switch(self, request: Call, pk: str) -> Response:
        return self.give(leaders.switch_leader(**self.about(shapes.SwitchInput)), 201)


class ClusterOperationsView(_OperationsView):
    model = Cluster
    lookup_field = "slug"

    @extend_schema(responses=shapes.BrokersSerializer)
    def brokers(self, request: Call, slug: str) -> Response:
        return Response(shapes.BrokersSerializer(seeing.overview(actor=self.actor, cluster=self.get_object())).data)

    @extend_schema(request=shapes.GenerateManyInput, responses=shapes.DraftSerializer)
    def generate(self, request: Call, slug: str) -> Response:
        """Changes nothing. The plan holds only the partitions that would change."""
        return Response(shapes.DraftSerializer(drafts.generate(**self.about(shapes.GenerateManyInput))).data)

    @extend_schema(request=shapes.SwitchAnyInput, responses=_MADE)
    def switch(self, request: Call, slug: str) -> Response:
        return self.give(leaders.switch_leader(**self.about(shapes.SwitchAnyInput)), 201)

    @extend_schema(request=shapes.VacateInput, responses=_MADE)
    def vacate(self, request: Call, slug: str) -> Response:
        return self.give(leaders.vacate_broker(**self.about(shapes.VacateInput)), 201)


class _PlaceFilter(filters.FilterSet):
    cluster = SlugFilter("cluster__slug")
    topic = IdFilter()


class ReassignmentFilter(_PlaceFilter):
    state = filters.ChoiceFilter(choices=Reassignment.State.choices)


class ReassignmentViewSet(ScopedViewSet):
    model = Reassignment
    filterset_class = ReassignmentFilter

    def get_queryset(self) -> Any:
        return cast(Any, super().get_queryset()).brief()

    def get_serializer_class(self) -> Any:
        return shapes.ReassignmentSummary if self.action == "list" else shapes.ReassignmentSerializer

    def about(self, shape: type[Input]) -> dict[str, Any]:
        return {"actor": self.actor, "move": self.get_object(), **self.take(shape)}

    @post(shapes.ThrottleInput)
    def throttle(self, request: Call, pk: str) -> Response:
        return self.give(services.set_throttle(**self.about(shapes.ThrottleInput)))

    @post(CommentInput)
    def cancel(self, request: Call, pk: str) -> Response:
        return self.give(services.cancel(**self.about(CommentInput)))

    @post(shapes.RollbackInput, _MADE)
    def rollback(self, request: Call, pk: str) -> Response:
        """Gives the new reassignment that undoes it."""
        return self.give(services.roll_back(**self.about(shapes.RollbackInput)), 201)

    @extend_schema(responses=shapes.VerificationSerializer)
    @action(["get"], detail=True)
    def verify(self, request: Call, pk: str) -> Response:
        """Beside what Kafka has now."""
        return Response(shapes.VerificationSerializer(verify(actor=self.actor, move=self.get_object())).data)


class StopFilter(_PlaceFilter):
    standing = filters.BooleanFilter("ended_at", "isnull")


class StopViewSet(ScopedViewSet):
    model = Stop
    related = ("cluster",)
    serializer_class = shapes.StopSerializer
    filterset_class = StopFilter

    @post(shapes.ReasonInput)
    def resume(self, request: Call, pk: str) -> Response:
        return self.give(stopping.resume(actor=self.actor, stop=self.get_object(), **self.take(shapes.ReasonInput)))


_router = SimpleRouter()
_router.register("reassignments", ReassignmentViewSet, basename="reassignments")
_router.register("stops", StopViewSet, basename="stops")
_SHARED = {
    "partitions": {"get": "partitions"},
    "reassignments": {"post": "execute"},
    "reassignments/generate": {"post": "generate"},
    "leaders/switch": {"post": "switch"},
    "leaders/restore": {"post": "restore"},
    "stop": {"post": "stop"},
    "traffic": {"get": "traffic"},
}
urlpatterns = [
    *(route(f"{{topic}}/{path}", TopicOperationsView, **methods) for path, methods in _SHARED.items()),
    *(route(f"{{cluster}}/{path}", ClusterOperationsView, **methods) for path, methods in _SHARED.items()),
    route("{cluster}/brokers", ClusterOperationsView, get="brokers"),
    route("{cluster}/leaders/vacate", ClusterOperationsView, post="vacate"),
    *_router.urls,
]
