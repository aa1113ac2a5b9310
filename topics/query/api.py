import json
from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request as Call
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from topics.models import Topic
from topics.query import export, schemas, sending, services
from topics.query.models import Schema
from topics.query.showing import describe
from topics.services.reading import open_topic
from workspaces.base.api import Choice, Input, Moment, ScopedView, reads


class Filters(Input):
    partition = serializers.IntegerField(required=False)
    offset = serializers.IntegerField(required=False, help_text="Where to start, in either direction.")
    since = Moment(required=False)
    until = Moment(required=False, end_of_day=True, help_text="A record stamped exactly then is included.")
    contains = serializers.CharField(required=False, max_length=500, trim_whitespace=False)
    field = serializers.CharField(required=False, max_length=500, help_text="A dotted path in the value's JSON.")
    equals = serializers.CharField(required=False, max_length=500)
    order = Choice(["oldest", "newest"], required=False)


class MessageQuery(Filters):
    tail = serializers.BooleanField(required=False, help_text="Start at the end. `next` then never runs out.")
    cursor = serializers.CharField(required=False, max_length=8000)
    limit = serializers.IntegerField(required=False, min_value=1, max_value=services.MAX_LIMIT)


class ExportQuery(Filters):
    format = Choice(list(export.FORMATS), required=False)
    limit = serializers.IntegerField(required=False, min_value=1)


def _text(**kwargs: Any) -> serializers.CharField:
    return serializers.CharField(allow_null=True, allow_blank=True, trim_whitespace=False, **kwargs)


class HeaderSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(allow_blank=True)
    value = _text()
    encoding = _text()


class MessageSerializer(serializers.Serializer[Any]):
    partition = serializers.IntegerField()
    offset = serializers.IntegerField()
    timestamp = _text()
    timestamp_ms = serializers.IntegerField()
    timestamp_type = serializers.CharField()
    key = _text()
    key_encoding = _text()
    value = _text(help_text="Text, exactly as written. JSON stays text, so that no digit is lost.")
    encoding = _text(help_text="utf-8, hex, avro, json-schema or thrift.")
    schema = _text()
    headers = HeaderSerializer(many=True)


class MessagesSerializer(serializers.Serializer[Any]):
    results = MessageSerializer(many=True)
    next = _text()
    partial = serializers.BooleanField(help_text="It stopped early. Go on with `next`.")  # type: ignore[assignment]
    unavailable = serializers.ListField(child=serializers.IntegerField(), help_text="Partitions that can't be read.")
    problem = _text(help_text="Why some records are not decoded.")


class HeaderInput(Input):
    key = serializers.CharField(max_length=1000)
    value = serializers.CharField(max_length=10_000, allow_blank=True, trim_whitespace=False)


class SendInput(Input):
    value = _text(max_length=sending.MAX_TEXT)
    key = _text(max_length=10_000, required=False)
    headers = serializers.ListField(child=HeaderInput(), max_length=100, required=False)
    partition = serializers.IntegerField(required=False)


class SentSerializer(serializers.Serializer[Any]):
    partition = serializers.IntegerField()
    offset = serializers.IntegerField()


class MessageView(ScopedView):
    model = Topic
    serializer_class = MessageSerializer

    @reads(MessageQuery)
    @extend_schema(responses=MessagesSerializer, operation_id="topics_messages_list")
    def search(self, request: Call, pk: str) -> Response:
        # The service loads the topic, if the caller may see it.
        page = services.query_messages(actor=self.actor, topic=Topic(pk=int(pk)), **self.query())
        body = {
            "results": [describe(each, page.decoder) for each in page.found.records],
            "next": page.next and replace_query_param(request.build_absolute_uri(), "cursor", page.next),
            "partial": page.found.partial,
            "unavailable": page.found.unavailable,
            "problem": page.decoder.problem or None,
        }
        return Response(body, headers={"Cache-Control": "no-store"})

    @extend_schema(parameters=[OpenApiParameter(name, int, "path") for name in ("partition", "offset")])
    def retrieve(self, request: Call, pk: str, partition: str, offset: str) -> Response:
        page = services.read_message(
            actor=self.actor, topic=self.get_object(), partition=int(partition), offset=int(offset)
        )
        return Response(describe(page.found.records[0], page.decoder), headers={"Cache-Control": "no-store"})

    @reads(ExportQuery)
    @extend_schema(responses={(200, kind): OpenApiTypes.STR for kind in export.FORMATS.values()})
    def download(self, request: Call, pk: str) -> HttpResponseBase:
        topic, given = self.get_object(), self.query()
        return export.export(actor=self.actor, topic=topic, form=given.pop("format", "jsonl"), **given)

    @extend_schema(request=SendInput, responses={201: SentSerializer})
    def send(self, request: Call, pk: str) -> Response:
        topic, given = self.get_object(), self.take(SendInput)
        given["headers"] = [(each["key"], each["value"]) for each in given.get("headers", ())]
        partition, offset = sending.send_message(actor=self.actor, topic=topic, **given)
        return Response({"partition": partition, "offset": offset}, 201)


class FieldSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    type = serializers.CharField()
    required = serializers.BooleanField()  # type: ignore[assignment]
    description = serializers.CharField()


class SchemaSerializer(serializers.Serializer[Any]):
    origin = serializers.CharField()
    schema = serializers.CharField(source="text")
    example = serializers.CharField()
    results = FieldSerializer(many=True, source="fields")


@extend_schema_field(OpenApiTypes.ANY)
class JsonText(serializers.CharField):
    """JSON as it is, or as text."""

    def to_internal_value(self, data: Any) -> str:
        as_text = json.dumps(data, ensure_ascii=False, indent=2) if isinstance(data, dict | list) else data
        return super().to_internal_value(as_text)


class SchemaInput(Input):
    schema = JsonText(required=False, allow_blank=True, help_text="A JSON Schema. Empty: the registry's applies.")
    example = JsonText(required=False, allow_blank=True)


class SchemaView(ScopedView):
    model = Topic
    serializer_class = SchemaSerializer

    def retrieve(self, request: Call, pk: str) -> Response:
        return self.give(Schema.of(open_topic(self.actor, int(pk))))

    @extend_schema(request=SchemaInput)
    def partial_update(self, request: Call, pk: str) -> Response:
        return self.give(schemas.set_schema(actor=self.actor, topic=self.get_object(), **self.take(SchemaInput)))

    @extend_schema(request=None, responses=SchemaInput)
    def infer(self, request: Call, pk: str) -> Response:
        """A draft from recent records. Nothing is saved."""
        self.take()
        return Response({"schema": json.loads(schemas.infer_schema(actor=self.actor, topic=self.get_object()))})
