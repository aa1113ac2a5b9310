from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from topics.adoption import services
from topics.models import Adoption, Cluster
from workspaces.base.api import BySlug, Input, ScopedView, ScopedViewSet, TextList, post
from workspaces.models import Organization


class ScanSerializer(serializers.Serializer[Any]):
    """The topics, users and groups that the portal doesn't manage, and every ACL."""

    topics = serializers.ListField(child=serializers.CharField())
    users = serializers.ListField(child=serializers.CharField())
    groups = serializers.ListField(child=serializers.CharField())
    acls = serializers.ListField(child=serializers.CharField())


class ScanView(ScopedView):
    model = Cluster
    lookup_field = "slug"
    serializer_class = ScanSerializer

    def scan(self, request: Request, slug: str) -> Response:
        found = services.scan_cluster(actor=self.actor, cluster=self.get_object())
        return self.give(found._replace(acls=sorted(found.acls))._asdict() | {"topics": list(found.topics)})  # type: ignore[arg-type]


class _Assignments(serializers.DictField):
    def __init__(self) -> None:
        about = "A name, or a prefix followed by *, to a workspace's ID."
        super().__init__(child=serializers.CharField(max_length=63), required=False, help_text=about)


class AdoptionInput(Input):
    cluster = BySlug(Cluster)
    topics = _Assignments()
    users = _Assignments()
    groups = _Assignments()
    organization = BySlug(Organization, required=False, help_text="For workspaces that don't exist yet.")
    owners = TextList()


class AdoptionSummary(serializers.ModelSerializer[Adoption]):
    cluster = serializers.CharField(source="cluster.slug")

    class Meta:
        model = Adoption
        fields = ["id", "cluster", "state", "problem", "created_at"]


class AdoptionSerializer(AdoptionSummary):
    progress = serializers.SerializerMethodField()

    class Meta(AdoptionSummary.Meta):
        fields = [*AdoptionSummary.Meta.fields, "progress", "preview"]

    def get_progress(self, adoption: Adoption) -> dict[str, Any]:
        return services.progress(adoption)


class AdoptionViewSet(ScopedViewSet):
    model = Adoption
    related = ("cluster",)

    def get_serializer_class(self) -> Any:
        return AdoptionSummary if self.action == "list" else AdoptionSerializer

    @extend_schema(request=AdoptionInput)
    def create(self, request: Request) -> Response:
        """Makes a preview, and changes nothing."""
        self.actor.rights.require_platform_admin()
        return self.give(services.preview_adoption(actor=self.actor, **self.take(AdoptionInput)), 201)

    @post()
    def adopt(self, request: Request, pk: str) -> Response:
        self.take()
        return self.give(services.start_adoption(actor=self.actor, adoption=self.get_object()), 202)
