from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from topics.models import Cluster, Topic
from topics.relays.agent import services
from topics.relays.agent.documents import MAX_FILE_BYTES
from workspaces.base.api import ById, BySlug, File, Input, ScopedView
from workspaces.base.uploads import MAX_FILES
from workspaces.models import Workspace
from workspaces.rights import Right


class SmallFile(File):
    most = MAX_FILE_BYTES


class ImportInput(Input):
    file = SmallFile(help_text="rest-consumer.xml")
    definitions = serializers.ListField(child=SmallFile(), max_length=MAX_FILES, required=False)
    cluster = BySlug(Cluster, required=False)
    preview = serializers.BooleanField(default=False)


class DefinitionsInput(Input):
    topic = ById(Topic)
    definitions = serializers.ListField(child=SmallFile(), min_length=1, max_length=MAX_FILES)


class ImportedPushSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(allow_null=True, help_text="Null in a preview.")
    name = serializers.CharField()
    group = serializers.CharField()
    topic = serializers.CharField(source="source.name")


def _names() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


class ImportSerializer(serializers.Serializer[Any]):
    pushes = ImportedPushSerializer(many=True)
    groups_to_adopt = _names()
    hosts_to_allow = _names()
    undefined_events = _names()


class StructsSerializer(serializers.Serializer[Any]):
    structs = _names()


class AgentView(ScopedView):
    model = Workspace
    lookup_field = "slug"
    parser_classes = [MultiPartParser]
    serializer_class = ImportSerializer

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.workspace = self.get_object()
        self.actor.rights.require(Right.DEVELOP, self.workspace.pk)

    @extend_schema(request=ImportInput)
    def import_agent(self, request: Request, slug: str) -> Response:
        return self.give(services.import_agent(actor=self.actor, workspace=self.workspace, **self.take(ImportInput)))

    @extend_schema(request=DefinitionsInput, responses=StructsSerializer)
    def define(self, request: Request, slug: str) -> Response:
        given = self.take(DefinitionsInput)
        return Response({"structs": services.add_definitions(actor=self.actor, workspace=self.workspace, **given)})
