from typing import Any

import django_filters as filters
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from topics.kafka.values import Setting
from topics.models import Cluster, Permission, Sync, Topic, WithRequest
from topics.services import config, creating, topics
from workspaces.base.api import (
    BySlug,
    Choice,
    Confirmation,
    ImpactSerializer,
    Input,
    ScopedViewSet,
    TextList,
    description_field,
    post,
    reads,
    reason_field,
    texts,
)
from workspaces.base.filters import SlugFilter
from workspaces.errors import UnavailableError, invalid
from workspaces.models import Workspace
from workspaces.rights import Right

_SUMMARY = ["id", "name", "description", "tags", "workspace", "cluster", "state", "sync", "created_at"]


class TopicSerializer(serializers.ModelSerializer[Topic]):
    """Others in the topic's organization get only its name, description and state."""

    workspace = serializers.CharField(source="workspace.slug")
    cluster = serializers.CharField(source="cluster.slug")
    retention_hours = serializers.ReadOnlyField()
    owners: Any = serializers.SlugRelatedField(slug_field="username", many=True, read_only=True)

    class Meta:
        model = Topic
        fields = [
            *_SUMMARY,
            *("sync_error", "partitions", "replicas", "retention_hours", "compacted", "sync_replication"),
            *("sync_flush", "config", "drift", "missing", "kafka_id", "ordered", "daily_volume", "peak_rate", "owners"),
        ]

    def to_representation(self, instance: Topic) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if instance.workspace.is_overseen_by(self.context["request"].user):
            return shown
        return {name: shown[name] for name in _SUMMARY}


class TopicOutcome(TopicSerializer):
    request = serializers.IntegerField(allow_null=True, read_only=True, help_text="If it waits for approval.")

    class Meta(TopicSerializer.Meta):
        fields = [*TopicSerializer.Meta.fields, "request"]


class ConfigField(serializers.DictField):
    def to_internal_value(self, data: Any) -> Any:
        text = serializers.CharField(max_length=1000, allow_blank=True)
        for key, value in super().to_internal_value(data).items():
            text.run_validation(key)
            if isinstance(value, str):
                text.run_validation(value)
        return data


class TopicEdit(Input):
    description = description_field()
    daily_volume = serializers.CharField(max_length=100, allow_blank=True, required=False)
    peak_rate = serializers.CharField(max_length=100, allow_blank=True, required=False)
    owners = TextList()
    tags = texts()
    partitions = serializers.IntegerField(required=False, help_text="More partitions move keys to other ones.")


class TopicInput(TopicEdit):
    workspace = BySlug(Workspace)
    name = serializers.CharField(max_length=300)
    cluster = BySlug(Cluster, required=False)
    permission = Choice(Permission.choices, required=False)
    ips = TextList(help_text="The producers' addresses.")
    ordered = serializers.BooleanField(required=False)
    replicas = serializers.IntegerField(required=False)
    retention_hours = serializers.IntegerField(required=False, max_value=2**40)
    compacted = serializers.BooleanField(required=False)
    sync_replication = serializers.BooleanField(required=False)
    sync_flush = serializers.BooleanField(required=False)
    config = ConfigField(required=False)


class HandoverInput(Input):
    workspace = serializers.CharField(max_length=100)
    reason = reason_field()


class TopicFilter(filters.FilterSet):
    workspace = SlugFilter("workspace__slug")
    cluster = SlugFilter("cluster__slug")
    name = filters.CharFilter()
    search = filters.CharFilter("name", "icontains")
    state = filters.ChoiceFilter(choices=Topic.State.choices, help_text="Without it, deleted topics are left out.")
    sync = filters.ChoiceFilter(choices=Sync.choices)

    def filter_queryset(self, queryset: Any) -> Any:
        return super().filter_queryset(queryset if self.form.cleaned_data["state"] else queryset.current())


class TopicViewSet(ScopedViewSet):
    model = Topic
    related = ("workspace", "cluster")
    serializer_class = TopicSerializer
    filterset_class = TopicFilter

    def get_queryset(self) -> Any:
        return super().get_queryset().prefetch_related("owners")

    def outcome(self, done: WithRequest, status: int = 200) -> Response:
        return Response({**self.get_serializer(done.topic).data, "request": done.request and done.request.pk}, status)

    @extend_schema(request=TopicInput, responses={201: TopicOutcome})
    def create(self, request: Request) -> Response:
        return self.outcome(creating.create_topic(actor=self.actor, **self.take(TopicInput)), 201)

    @extend_schema(request=TopicEdit, responses=TopicOutcome)
    def partial_update(self, request: Request, pk: str) -> Response:
        return self.outcome(topics.edit_topic(actor=self.actor, topic=self.get_object(), **self.take(TopicEdit)))

    @reads(Confirmation)
    @extend_schema(responses={202: TopicOutcome})
    def destroy(self, request: Request, pk: str) -> Response:
        return self.outcome(topics.delete_topic(actor=self.actor, topic=self.get_object(), **self.query()), 202)

    @post(HandoverInput, TopicOutcome)
    def handover(self, request: Request, pk: str) -> Response:
        return self.outcome(topics.offer_topic(actor=self.actor, topic=self.get_object(), **self.take(HandoverInput)))

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def config(self, request: Request, pk: str) -> Response:
        """`{key: {value, source}}`. The source is topic, broker, cluster, default or pending."""
        return _settings(config.describe_config(actor=self.actor, topic=self.get_object()))

    @extend_schema(request=OpenApiTypes.OBJECT, responses=OpenApiTypes.OBJECT)
    @config.mapping.patch
    def change_config(self, request: Request, pk: str) -> Response:
        """Takes `{key: value}`, where null removes an override. Gives 202 and `request` if it needs approval."""
        topic, waiting = config.change_config(actor=self.actor, topic=self.get_object(), changes=self._changes())
        if waiting:
            return Response({"request": waiting.pk}, 202)
        try:
            return _settings(config.describe_config(actor=self.actor, topic=topic))
        except UnavailableError:  # the change is saved all the same
            return _settings({key: Setting(topic.config.get(key), "pending") for key in topic.unwritten})

    @extend_schema(responses=ImpactSerializer)
    @action(["get"], detail=True)
    def impact(self, request: Request, pk: str) -> Response:
        """What deleting it would end."""
        topic = self.get_object()
        self.actor.rights.require(Right.OWN, topic.workspace_id)
        return Response({"impact": topics.deletion_impact(topic)})

    @post(OpenApiTypes.OBJECT, ImpactSerializer, path="config/impact")
    def config_impact(self, request: Request, pk: str) -> Response:
        """Takes what changing the configuration takes. Changes nothing, and gives what it would cost in records."""
        lines = config.config_impact(actor=self.actor, topic=self.get_object(), changes=self._changes())
        return Response({"impact": lines})

    def _changes(self) -> Any:
        if not isinstance(self.request.data, dict):
            raise invalid("config", _("Give an object of keys and values."))
        return ConfigField().run_validation(self.request.data)

    @post(path="accept-drift")
    def accept_drift(self, request: Request, pk: str) -> Response:
        self.take()
        return self.give(config.accept_drift(actor=self.actor, topic=self.get_object()))

    @post(path="revert-drift")
    def revert_drift(self, request: Request, pk: str) -> Response:
        self.take()
        return self.give(config.revert_drift(actor=self.actor, topic=self.get_object()))


def _settings(settings: dict[str, Setting]) -> Response:
    return Response({key: setting._asdict() for key, setting in settings.items()})
