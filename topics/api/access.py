from typing import Any

import django_filters as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from topics.models import Cluster, Credential, Grant, Permission, Topic
from topics.services import credentials, grants
from topics.snippets import FORMATS
from topics.snippets.client import Client
from workspaces.base.api import ById, BySlug, Choice, Input, ScopedView, ScopedViewSet, post, reads
from workspaces.base.filters import IdFilter, SlugFilter
from workspaces.models import Workspace


class ConnectionSerializer(serializers.Serializer[Any]):
    """All but `sync` and `sync_error` come only once the credential works."""

    sync = serializers.CharField()
    sync_error = serializers.CharField()
    cluster = serializers.CharField(required=False)
    endpoint = serializers.CharField(required=False)
    bootstrap_servers = serializers.CharField(required=False)
    security_protocol = serializers.CharField(required=False)
    sasl_mechanism = serializers.CharField(required=False)
    ca_certificate = serializers.CharField(required=False)
    username = serializers.CharField(required=False)
    password = serializers.CharField(required=False)
    group_prefix = serializers.CharField(required=False)
    snippets = serializers.DictField(child=serializers.CharField(), required=False)


def _connection(found: credentials.Connection, grant: Grant | None = None) -> Response:
    credential, endpoint, password = found
    body: dict[str, Any] = {"sync": credential.sync, "sync_error": credential.sync_error}
    if password:
        client = Client.of(found, grant)
        body |= {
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
    endpoint = serializers.CharField(max_length=63, required=False, allow_blank=True)


class ConnectionQuery(EndpointQuery):
    cluster = BySlug(Cluster, required=False)


class WorkspaceConnectionView(ScopedView):
    model = Workspace
    lookup_field = "slug"
    serializer_class = ConnectionSerializer

    @reads(ConnectionQuery)
    def connection(self, request: Request, slug: str) -> Response:
        """Makes the credential if there is none yet. Each showing of the password is audited."""
        workspace = self.get_object()
        return _connection(credentials.connection(actor=self.actor, workspace=workspace, reveal=True, **self.query()))


class CredentialSerializer(serializers.ModelSerializer[Credential]):
    workspace = serializers.CharField(source="workspace.slug")
    cluster = serializers.CharField(source="cluster.slug")

    class Meta:
        model = Credential
        fields = ["id", "workspace", "cluster", "username", "state", "sync", "sync_error", "created_at"]


class CredentialFilter(filters.FilterSet):
    workspace = SlugFilter("workspace__slug")
    cluster = SlugFilter("cluster__slug")


class CredentialViewSet(ScopedViewSet):
    model = Credential
    related = ("workspace", "cluster")
    serializer_class = CredentialSerializer
    filterset_class = CredentialFilter

    @post()
    def retry(self, request: Request, pk: str) -> Response:
        self.take()
        return self.give(credentials.retry_credential(actor=self.actor, credential=self.get_object()))


class GrantSerializer(serializers.ModelSerializer[Grant]):
    workspace = serializers.CharField(source="workspace.slug")
    topic_name = serializers.CharField(source="topic.name")

    class Meta:
        model = Grant
        fields = [
            *("id", "topic", "topic_name", "workspace", "kind", "permission"),
            *("sync", "sync_error", "created_at", "ended_at"),
        ]


class GrantInput(Input):
    topic = ById(Topic)
    workspace = BySlug(Workspace)
    permission = Choice(Permission.choices, required=False)


class GrantEdit(Input):
    permission = Choice(Permission.choices)


class GrantFilter(CredentialFilter):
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

    @extend_schema(request=GrantEdit)
    def partial_update(self, request: Request, pk: str) -> Response:
        return self.give(grants.change_grant(actor=self.actor, grant=self.get_object(), **self.take(GrantEdit)))

    @extend_schema(responses={202: GrantSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """Its ACLs are gone once its `sync` is live again."""
        return self.give(grants.revoke(actor=self.actor, grant=self.get_object()), 202)

    @reads(EndpointQuery)
    @extend_schema(responses=ConnectionSerializer)
    @action(["get"], detail=True)
    def connection(self, request: Request, pk: str) -> Response:
        """As for the workspace, with settings that fit this topic."""
        grant = self.get_object()
        where = {"workspace": grant.workspace, "cluster": grant.cluster}
        return _connection(credentials.connection(actor=self.actor, reveal=True, **where, **self.query()), grant)
