from typing import Any

import django_filters as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api import RequestSerializer
from topics.api.credentials import ConnectionSerializer, EndpointQuery, PlaceFilter, connection_response
from topics.models import ApplicationPrefix, Cluster, Grant, Permission, Topic
from topics.services import credentials, diagnosis, grants, prefixes
from workspaces.base.api import (
    ById,
    BySlug,
    Choice,
    CommentInput,
    ImpactSerializer,
    Input,
    Moment,
    ScopedView,
    ScopedViewSet,
    TextList,
    post,
    reads,
    reason_field,
)
from workspaces.base.filters import IdFilter
from workspaces.models import Workspace


class GrantSerializer(serializers.ModelSerializer[Grant]):
    workspace = serializers.CharField(source="workspace.slug")
    topic_name = serializers.CharField(source="topic.name")

    class Meta:
        model = Grant
        fields = [
            *("id", "topic", "topic_name", "workspace", "kind", "permission", "ips", "groups"),
            *("sync", "sync_error", "still_allowed_by", "created_at", "expires_at", "ended_at"),
        ]


class TermsInput(Input):
    permission = Choice(Permission.choices, required=False)
    ips = TextList(help_text="Addresses, CIDR ranges and trailing wildcards, as the broker sees the client.")
    groups = TextList(help_text="Consumer groups outside the workspace's prefix.")

    expires_at = Moment(required=False, allow_null=True, end_of_day=True)


class GrantInput(TermsInput):
    topic = ById(Topic)
    workspace = BySlug(Workspace)


class GrantFilter(PlaceFilter):
    topic = IdFilter()
    kind = filters.ChoiceFilter(choices=Grant.Kind.choices)
    ended = filters.BooleanFilter(method="has_ended", help_text="Without it, ended grants are left out.")

    def has_ended(self, queryset: Any, name: str, ended: bool) -> Any:
        return queryset.filter(ended_at__isnull=not ended)

    def filter_queryset(self, queryset: Any) -> Any:
        return super().filter_queryset(queryset if self.form.cleaned_data["ended"] else queryset.standing())


class GrantViewSet(ScopedViewSet):
    model = Grant
    related = ("workspace", "topic")
    serializer_class = GrantSerializer
    filterset_class = GrantFilter

    @extend_schema(request=GrantInput)
    def create(self, request: Request) -> Response:
        return self.give(grants.share(actor=self.actor, **self.take(GrantInput)), 201)

    @extend_schema(request=TermsInput)
    def partial_update(self, request: Request, pk: str) -> Response:
        return self.give(grants.change_grant(actor=self.actor, grant=self.get_object(), **self.take(TermsInput)))

    @extend_schema(responses={202: GrantSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """Once its `sync` is live again, its ACLs are gone, and `still_allowed_by` names any others that count."""
        return self.give(grants.revoke(actor=self.actor, grant=self.get_object()), 202)

    @extend_schema(responses=ImpactSerializer)
    @action(["get"], detail=True)
    def impact(self, request: Request, pk: str) -> Response:
        """What would still let the workspace in if this grant ended."""
        return Response({"impact": diagnosis.revocation_impact(self.get_object())})

    @reads(EndpointQuery)
    @extend_schema(responses=ConnectionSerializer)
    @action(["get"], detail=True)
    def connection(self, request: Request, pk: str) -> Response:
        """As for the workspace, with settings that fit this topic."""
        grant = self.get_object()
        where = {"workspace": grant.workspace, "cluster": grant.cluster}
        return connection_response(
            credentials.connection(actor=self.actor, reveal=True, **where, **self.query()), grant
        )


class AccessInput(TermsInput):
    workspace = BySlug(Workspace)
    permission = Choice(Permission.choices)
    reason = reason_field()


class AccessRequestView(ScopedView):
    model = Topic
    serializer_class = RequestSerializer

    @extend_schema(request=AccessInput, responses={201: RequestSerializer})
    def request_access(self, request: Request, pk: str) -> Response:
        """Inside an organization. The topic's owners decide."""
        return self.give(
            grants.request_access(actor=self.actor, topic=self.get_object(), **self.take(AccessInput)), 201
        )


class DiagnosisQuery(Input):
    topic = serializers.CharField(max_length=300, help_text="Its name on Kafka.")
    action = Choice([Permission.PRODUCE.value, Permission.CONSUME.value])
    cluster = BySlug(Cluster, required=False)
    group = serializers.CharField(max_length=300, required=False)
    transactional_id = serializers.CharField(max_length=300, required=False)
    address = serializers.CharField(max_length=100, required=False)


class FindingSerializer(serializers.Serializer[Any]):
    allowed = serializers.BooleanField()
    subject = serializers.CharField()
    reason = serializers.CharField()
    unmanaged = serializers.ListField(child=serializers.CharField())


class DiagnosisSerializer(serializers.Serializer[Any]):
    allowed = serializers.BooleanField()
    topic = serializers.IntegerField(source="topic.pk", allow_null=True)
    grants: Any = serializers.PrimaryKeyRelatedField(many=True, read_only=True, pk_field=serializers.IntegerField())
    findings = FindingSerializer(many=True)


class DiagnosisView(ScopedView):
    model = Workspace
    lookup_field = "slug"
    serializer_class = DiagnosisSerializer

    @reads(DiagnosisQuery)
    def diagnose(self, request: Request, slug: str) -> Response:
        """Why am I denied?"""
        return self.give(diagnosis.diagnose(actor=self.actor, workspace=self.get_object(), **self.query()))


class PrefixSerializer(serializers.ModelSerializer[ApplicationPrefix]):
    workspace = serializers.CharField(source="workspace.slug")
    cluster = serializers.CharField(source="cluster.slug")

    class Meta:
        model = ApplicationPrefix
        fields = ["id", "workspace", "cluster", "prefix", "state", "request", "problem", "topics", "created_at"]


class PrefixInput(Input):
    workspace = BySlug(Workspace)
    prefix = serializers.CharField(max_length=250)
    cluster = BySlug(Cluster, required=False)
    reason = reason_field()


class PrefixViewSet(ScopedViewSet):
    model = ApplicationPrefix
    related = ("workspace", "cluster")
    serializer_class = PrefixSerializer
    filterset_class = PlaceFilter

    @extend_schema(request=PrefixInput)
    def create(self, request: Request) -> Response:
        return self.give(prefixes.request_prefix(actor=self.actor, **self.take(PrefixInput)), 201)

    @post(CommentInput)
    def end(self, request: Request, pk: str) -> Response:
        return self.give(prefixes.end_prefix(actor=self.actor, prefix=self.get_object(), **self.take(CommentInput)))
