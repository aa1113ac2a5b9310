from typing import Any

import django_filters as filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from topics.models import Cluster, Credential, Grant, Sync
from topics.services import credentials, rotation
from topics.snippets import FORMATS
from topics.snippets.client import Client
from workspaces.base.api import BySlug, Input, Moment, ScopedView, ScopedViewSet, post, reads
from workspaces.base.filters import SlugFilter
from workspaces.models import Workspace


class ConnectionSerializer(serializers.Serializer[Any]):
    """All but `sync` and `sync_error` come only once the credential works."""

    sync = serializers.CharField()
    sync_error = serializers.CharField()
    credential = serializers.IntegerField(required=False)
    cluster = serializers.CharField(required=False)
    endpoint = serializers.CharField(required=False)
    bootstrap_servers = serializers.CharField(required=False)
    security_protocol = serializers.CharField(required=False)
    sasl_mechanism = serializers.CharField(required=False)
    ca_certificate = serializers.CharField(required=False)
    username = serializers.CharField(required=False)
    password = serializers.CharField(required=False, allow_null=True, help_text="Null where users are made elsewhere.")
    group_prefix = serializers.CharField(required=False)
    snippets = serializers.DictField(child=serializers.CharField(), required=False)


def connection_response(found: credentials.Connection, grant: Grant | None = None) -> Response:
    credential, endpoint, password = found
    if credential is None:
        return Response({"sync": Sync.FAILED, "sync_error": credentials.NO_PRINCIPAL})
    body: dict[str, Any] = {"sync": credential.sync, "sync_error": credential.sync_error}
    if found.works:
        client = Client.of(found, grant)
        body |= {
            "credential": credential.pk,
            "cluster": endpoint.cluster.slug,
            "endpoint": endpoint.slug,
            "bootstrap_servers": client.servers,
            "security_protocol": client.protocol,
            "sasl_mechanism": client.mechanism,
            "ca_certificate": client.ca_certificate,
            "username": client.username,
            "password": password,
            "group_prefix": client.prefix,
            "snippets": {name: each.write(client) for name, each in FORMATS.items()},
        }
    return Response(body, headers={"Cache-Control": "no-store"})


class EndpointQuery(Input):
    endpoint = serializers.CharField(max_length=63, required=False, help_text="Its name, or its kind.")


class ConnectionQuery(EndpointQuery):
    cluster = BySlug(Cluster, required=False)


class WorkspaceConnectionView(ScopedView):
    model = Workspace
    lookup_field = "slug"
    serializer_class = ConnectionSerializer

    @reads(ConnectionQuery)
    def connection(self, request: Request, slug: str) -> Response:
        """The newest credential that works. Makes one if there is none. Each showing of the password is audited."""
        workspace = self.get_object()
        return connection_response(
            credentials.connection(actor=self.actor, workspace=workspace, reveal=True, **self.query())
        )


class CredentialSerializer(serializers.ModelSerializer[Credential]):
    workspace = serializers.CharField(source="workspace.slug")
    cluster = serializers.CharField(source="cluster.slug")

    class Meta:
        model = Credential
        fields = [
            *("id", "workspace", "cluster", "username", "origin", "state", "sync", "sync_error"),
            *("quota", "retire_at", "created_at"),
        ]


class RetireInput(Input):
    retire_at = Moment(required=False)


class RotateInput(RetireInput):
    retire_now = serializers.BooleanField(required=False)


class PlaceFilter(filters.FilterSet):
    workspace = SlugFilter("workspace__slug")
    cluster = SlugFilter("cluster__slug")


class CredentialViewSet(ScopedViewSet):
    model = Credential
    related = ("workspace", "cluster")
    serializer_class = CredentialSerializer
    filterset_class = PlaceFilter

    def get_queryset(self) -> Any:
        return super().get_queryset().defer("ledger")

    @post()
    def retry(self, request: Request, pk: str) -> Response:
        self.take()
        return self.give(rotation.retry_credential(actor=self.actor, credential=self.get_object()))

    @post(RotateInput, {201: CredentialSerializer})
    def rotate(self, request: Request, pk: str) -> Response:
        """Gives the new credential. The old one stays until `retire_at`, or goes at once with `retire_now`."""
        return self.give(rotation.rotate(actor=self.actor, credential=self.get_object(), **self.take(RotateInput)), 201)

    @post(RetireInput)
    def retire(self, request: Request, pk: str) -> Response:
        """At `retire_at`, or without it at once."""
        return self.give(rotation.retire(actor=self.actor, credential=self.get_object(), **self.take(RetireInput)))
