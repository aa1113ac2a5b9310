from django.http import HttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request as Call
from rest_framework.response import Response

from topics.models import Topic
from topics.models.extras import Attachment, Tag
from topics.services import extras
from workspaces.base.api import ById, FileInput, ScopedView, ScopedViewSet
from workspaces.base.filters import IdFilter
from workspaces.base.uploads import download

BINARY = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


class AttachmentSerializer(serializers.ModelSerializer[Attachment]):
    class Meta:
        model = Attachment
        fields = ["id", "topic", "name", "size", "created_at"]


class AttachmentInput(FileInput):
    topic = ById(Topic)


class AttachmentFilter(filters.FilterSet):
    topic = IdFilter()


class AttachmentViewSet(ScopedViewSet):
    model = Attachment
    serializer_class = AttachmentSerializer
    filterset_class = AttachmentFilter
    parser_classes = [MultiPartParser]

    @extend_schema(request=AttachmentInput)
    def create(self, request: Call) -> Response:
        return self.give(extras.attach(actor=self.actor, **self.take(AttachmentInput)), 201)

    def destroy(self, request: Call, pk: str) -> Response:
        extras.detach(actor=self.actor, attachment=self.get_object())
        return Response(status=204)

    @extend_schema(responses=BINARY)
    @action(["get"], detail=True)
    def content(self, request: Call, pk: str) -> HttpResponse:
        found = self.get_object()
        return download(found.name, bytes(found.data))


class TagSerializer(serializers.ModelSerializer[Tag]):
    class Meta:
        model = Tag
        fields = ["name"]


class TagViewSet(mixins.ListModelMixin, ScopedView):
    model = Tag
    serializer_class = TagSerializer
