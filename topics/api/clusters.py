from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from topics.api.credentials import CredentialSerializer
from topics.models import Action, Cluster, Endpoint, Mechanism, Protocol, Quota
from topics.models.cluster import MAX_RATE, POLICY_FIELDS, TopicField
from topics.services import clusters, principals
from topics.services.registries import set_registry
from workspaces.base.api import BySlug, Choice, Input, NamedInput, NamedViewSet, TextList, paged, post
from workspaces.models import Organization, Workspace

_FOR_OPERATORS = [*clusters.CONNECTION, "kafka_id", "problem", "organizations", "registry_url", "restored"]


class EndpointSerializer(serializers.ModelSerializer[Endpoint]):
    class Meta:
        model = Endpoint
        fields = ["slug", *clusters.ENDPOINT]


class ClusterSerializer(serializers.ModelSerializer[Cluster]):
    """The portal's own connection is shown only to platform admins and auditors."""

    endpoints = EndpointSerializer(many=True)
    organizations: Any = serializers.SlugRelatedField(slug_field="slug", many=True, read_only=True)

    class Meta:
        model = Cluster
        fields = [
            *("slug", "name", "description", "is_default", "brokers", "default_replicas", "endpoints"),
            *("external_users", "observe_only", "matches_cidr", "version"),
            *POLICY_FIELDS,
            *_FOR_OPERATORS,
        ]

    def to_representation(self, instance: Cluster) -> dict[str, Any]:
        hidden = () if self.context["request"].user.rights.sees_all else _FOR_OPERATORS
        return {name: value for name, value in super().to_representation(instance).items() if name not in hidden}


class AddressInput(Input):
    bootstrap_servers = serializers.CharField(max_length=2000)
    security_protocol = Choice(Protocol.choices)
    sasl_mechanism = Choice(Mechanism.choices, required=False)
    ca_certificate = serializers.CharField(max_length=100_000, allow_blank=True, required=False)


class EndpointInput(AddressInput):
    kind = Choice(Endpoint.Kind.choices, required=False)


def _limit(*, optional: bool = False) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, allow_null=optional, min_value=1, max_value=MAX_RATE)


class ClusterInput(NamedInput, AddressInput):
    username = serializers.CharField(max_length=255, required=False)
    password = serializers.CharField(max_length=1000, trim_whitespace=False, required=False)
    client_pem = serializers.CharField(max_length=100_000, required=False, help_text="With SSL: certificate and key.")
    is_default = serializers.BooleanField(required=False)
    external_users = serializers.BooleanField(required=False)
    observe_only = serializers.BooleanField(required=False)
    organizations = serializers.ListField(child=BySlug(Organization), required=False, max_length=1000)
    min_partitions = _limit()
    max_partitions = _limit()
    min_replicas = _limit()
    min_retention_hours = _limit()
    max_retention_hours = _limit(optional=True)
    max_message_bytes = _limit()
    partition_budget = _limit(optional=True)
    name_pattern = serializers.CharField(max_length=300, allow_blank=True, required=False)
    required_prefix = serializers.CharField(max_length=100, allow_blank=True, required=False)
    config_keys = TextList()
    required_fields = serializers.ListField(child=Choice(TopicField.choices), required=False, max_length=10)
    needs_approval = serializers.ListField(child=Choice(Action.choices), required=False, max_length=10)
    owners_only = serializers.BooleanField(required=False)
    produce_quota = _limit(optional=True)
    consume_quota = _limit(optional=True)


class PrincipalInput(Input):
    workspace = BySlug(Workspace)
    principal = serializers.CharField(max_length=255)


class QuotaInput(Input):
    """Bytes a second on each broker. Null, or left out, takes the cluster's default."""

    workspace = BySlug(Workspace)
    produce = _limit(optional=True)
    consume = _limit(optional=True)


class QuotaSerializer(serializers.Serializer[Any]):
    workspace = serializers.CharField()
    produce = serializers.IntegerField(allow_null=True)
    consume = serializers.IntegerField(allow_null=True)


class RegistryInput(Input):
    url = serializers.CharField(max_length=500, allow_blank=True, help_text="Empty: the cluster has none.")
    username = serializers.CharField(max_length=255, allow_blank=True, required=False)
    password = serializers.CharField(max_length=1000, trim_whitespace=False, required=False)


class PlanSerializer(serializers.Serializer[Any]):
    writes = serializers.ListField(child=serializers.CharField())


class ClusterEdit(ClusterInput):
    slug = None  # type: ignore[assignment]


_ENDPOINT = [OpenApiParameter("endpoint", str, "path")]


class ClusterViewSet(NamedViewSet):
    model = Cluster
    serializer_class = ClusterSerializer

    def get_queryset(self) -> Any:
        return super().get_queryset().prefetch_related("endpoints", "organizations")

    @extend_schema(request=ClusterInput)
    def create(self, request: Request) -> Response:
        self.actor.rights.require_platform_admin()
        return self.give(clusters.register_cluster(actor=self.actor, **self.take(ClusterInput)), 201)

    @extend_schema(request=ClusterEdit)
    def partial_update(self, request: Request, slug: str) -> Response:
        cluster, changes = self.get_object(), self.take(ClusterEdit, partial=True)
        return self.give(clusters.edit_cluster(actor=self.actor, cluster=cluster, **changes))

    def destroy(self, request: Request, slug: str) -> Response:
        clusters.remove_cluster(actor=self.actor, cluster=self.get_object())
        return Response(status=204)

    @post()
    def test(self, request: Request, slug: str) -> Response:
        """Answers 400, naming the field at fault, if the portal can't work with the cluster."""
        self.take()
        return self.give(clusters.test_connection(actor=self.actor, cluster=self.get_object()))

    @extend_schema(request=EndpointInput, responses=EndpointSerializer, parameters=_ENDPOINT)
    @action(["put"], detail=True, url_path=r"endpoints/(?P<endpoint>[\w-]+)")
    def endpoint(self, request: Request, slug: str, endpoint: str) -> Response:
        cluster, fields = self.get_object(), self.take(EndpointInput)
        saved = clusters.set_endpoint(actor=self.actor, cluster=cluster, slug=endpoint, **fields)
        return Response(EndpointSerializer(saved).data)

    @extend_schema(parameters=_ENDPOINT)
    @endpoint.mapping.delete
    def remove_endpoint(self, request: Request, slug: str, endpoint: str) -> Response:
        clusters.remove_endpoint(actor=self.actor, cluster=self.get_object(), slug=endpoint)
        return Response(status=204)

    @post(RegistryInput)
    def registry(self, request: Request, slug: str) -> Response:
        """Name its Schema Registry."""
        return self.give(set_registry(actor=self.actor, cluster=self.get_object(), **self.take(RegistryInput)))

    @extend_schema(responses=PlanSerializer)
    @action(["get"], detail=True)
    def plan(self, request: Request, slug: str) -> Response:
        """What the portal would write to it now."""
        return Response({"writes": clusters.pending_writes(actor=self.actor, cluster=self.get_object())})

    @post(PrincipalInput, {201: CredentialSerializer})
    def principals(self, request: Request, slug: str) -> Response:
        """Record a workspace's principal, on a cluster whose users are made elsewhere."""
        cluster = self.get_object()
        made = principals.record_principal(actor=self.actor, cluster=cluster, **self.take(PrincipalInput))
        return Response(CredentialSerializer(made).data, 201)

    @paged
    @extend_schema(responses=QuotaSerializer(many=True))
    @action(["get"], detail=True)
    def quotas(self, request: Request, slug: str) -> Response:
        rows = Quota.objects.for_user(self.actor).filter(cluster=self.get_object()).select_related("workspace")
        return self.get_paginated_response(QuotaSerializer(self.paginate_queryset(rows), many=True).data)

    @extend_schema(request=QuotaInput, responses=QuotaSerializer)
    @quotas.mapping.post
    def set_quota(self, request: Request, slug: str) -> Response:
        cluster = self.get_object()
        return Response(
            QuotaSerializer(principals.set_quota(actor=self.actor, cluster=cluster, **self.take(QuotaInput))).data
        )
