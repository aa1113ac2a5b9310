from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from topics.models import Cluster, Endpoint, Mechanism, Protocol
from topics.services import addresses, clusters
from workspaces.base.api import Choice, Input, NamedInput, NamedViewSet, post

_POLICY = ["min_partitions", "max_partitions", "min_retention_hours", "max_retention_hours"]
_FOR_OPERATORS = [*clusters.CONNECTION, "kafka_id", "problem"]


class EndpointSerializer(serializers.ModelSerializer[Endpoint]):
    class Meta:
        model = Endpoint
        fields = ["slug", *addresses.FIELDS]


class ClusterSerializer(serializers.ModelSerializer[Cluster]):
    """The portal's own connection is shown only to platform admins and auditors."""

    endpoints = EndpointSerializer(many=True)

    class Meta:
        model = Cluster
        fields = [
            *("slug", "name", "description", "is_default", "brokers", "default_replicas", "endpoints"),
            *_POLICY,
            *_FOR_OPERATORS,
        ]

    def to_representation(self, instance: Cluster) -> dict[str, Any]:
        hidden = () if self.context["request"].user.rights.sees_all else _FOR_OPERATORS
        return {name: value for name, value in super().to_representation(instance).items() if name not in hidden}


class AddressInput(Input):
    bootstrap_servers = serializers.CharField(max_length=2000)
    security_protocol = Choice(Protocol.choices)
    sasl_mechanism = Choice(Mechanism.choices)
    ca_certificate = serializers.CharField(max_length=100_000, allow_blank=True, required=False)


class ClusterInput(NamedInput, AddressInput):
    username = serializers.CharField(max_length=255)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)
    is_default = serializers.BooleanField(required=False)
    min_partitions = serializers.IntegerField(required=False)
    max_partitions = serializers.IntegerField(required=False)
    min_retention_hours = serializers.IntegerField(required=False)
    max_retention_hours = serializers.IntegerField(required=False, allow_null=True)


class ClusterEdit(ClusterInput):
    slug = None  # type: ignore[assignment]


_ENDPOINT = [OpenApiParameter("endpoint", str, "path")]


class ClusterViewSet(NamedViewSet):
    model = Cluster
    serializer_class = ClusterSerializer

    def get_queryset(self) -> Any:
        return super().get_queryset().prefetch_related("endpoints")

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

    @extend_schema(request=AddressInput, responses=EndpointSerializer, parameters=_ENDPOINT)
    @action(["put"], detail=True, url_path=r"endpoints/(?P<endpoint>[\w-]+)")
    def endpoint(self, request: Request, slug: str, endpoint: str) -> Response:
        cluster, fields = self.get_object(), self.take(AddressInput)
        saved = clusters.set_endpoint(actor=self.actor, cluster=cluster, slug=endpoint, **fields)
        return Response(EndpointSerializer(saved).data)

    @extend_schema(parameters=_ENDPOINT)
    @endpoint.mapping.delete
    def remove_endpoint(self, request: Request, slug: str, endpoint: str) -> Response:
        clusters.remove_endpoint(actor=self.actor, cluster=self.get_object(), slug=endpoint)
        return Response(status=204)
