from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from topics.relays import allowing
from topics.relays.models import AllowedHost
from workspaces.base.api import BySlug, Input, ScopedViewSet, reason_field
from workspaces.models import Workspace


class HostSerializer(serializers.ModelSerializer[AllowedHost]):
    workspace = serializers.CharField(source="workspace.slug", allow_null=True)

    class Meta:
        model = AllowedHost
        fields = ["id", "host", "workspace", "state", "request", "created_at"]


class HostInput(Input):
    host = serializers.CharField(max_length=2000, help_text="A name, *. and a domain, an address or a range.")
    workspace = BySlug(Workspace, required=False, help_text="A platform admin may leave it out, to allow it for all.")
    reason = reason_field()


class HostViewSet(ScopedViewSet):
    model = AllowedHost
    related = ("workspace",)
    serializer_class = HostSerializer

    @extend_schema(request=HostInput)
    def create(self, request: Request) -> Response:
        """A platform admin allows it at once. For anyone else it is a request."""
        return self.give(allowing.add_host(actor=self.actor, **self.take(HostInput)), 201)

    def destroy(self, request: Request, pk: str) -> Response:
        allowing.end_host(actor=self.actor, host=self.get_object())
        return Response(status=204)
