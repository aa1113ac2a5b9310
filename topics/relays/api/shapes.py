"""What the relays' calls take and give."""

import json
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from topics.models import Topic
from topics.query.api import MessageSerializer
from topics.query.conditions import OPERATORS
from topics.relays import letters, rules
from topics.relays.forms.editing import parse_start
from topics.relays.models import DeadLetter, Relay, Route
from topics.relays.presenting import Presented, present
from workspaces.base.api import ById, BySlug, Choice, Input, id_list
from workspaces.models import Workspace


@extend_schema_field({"oneOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]})
class Values(serializers.Field[Any, Any, Any, Any]):
    """A list, or one text with commas in it. Numbers, true, false and null count as their spelling."""

    def to_internal_value(self, data: Any) -> str | list[str]:
        items = data if isinstance(data, list) else [data]
        if any(isinstance(each, list | dict) for each in items):
            raise serializers.ValidationError(_("Give texts or numbers."))
        text = serializers.CharField(max_length=20_000, allow_blank=True, trim_whitespace=False).run_validation
        texts = [text(each) if isinstance(each, str) else json.dumps(each) for each in items]
        return texts if isinstance(data, list) else texts[0]

    def to_representation(self, value: Any) -> Any:
        return value


class ConditionShape(Input):
    field = serializers.CharField(max_length=500)
    op = serializers.CharField(max_length=20, help_text=", ".join(OPERATORS))
    values = Values()


def _list_of(shape: Any, most: int, **kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=shape(), max_length=most, **kwargs)


class ForwardRoute(Input):
    destination = ById(Topic)
    conditions = _list_of(ConditionShape, rules.MAX_CONDITIONS, required=False)


class PushRoute(Input):
    url = serializers.CharField(max_length=2000)
    conditions = _list_of(ConditionShape, rules.MAX_CONDITIONS, required=False)
    headers = serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="Left out, the present ones stay."
    )
    event = serializers.CharField(max_length=500, required=False, allow_blank=True)


class RelayEdit(Input):
    name = serializers.CharField(max_length=249, required=False)
    start_from = serializers.CharField(max_length=60, required=False, help_text="earliest, latest (default) or a time.")

    def validate_start_from(self, typed: str) -> str:
        return parse_start(typed)


class ForwardEdit(RelayEdit):
    routes = _list_of(ForwardRoute, rules.MAX_ROUTES, required=False)
    max_bytes = serializers.IntegerField(required=False, allow_null=True)


class PushEdit(RelayEdit):
    routes = _list_of(PushRoute, rules.MAX_ROUTES, required=False)
    order = Choice(Relay.Order.choices, required=False)
    batch_size = serializers.IntegerField(required=False, allow_null=True)
    concurrency = serializers.IntegerField(required=False)
    rate_limit = serializers.IntegerField(required=False, allow_null=True)
    timeout = serializers.IntegerField(required=False)


class ForwardTrial(Input):
    source = ById(Topic)  # type: ignore[assignment]
    routes = _list_of(ForwardRoute, rules.MAX_ROUTES)


class PushTrial(Input):
    source = ById(Topic)  # type: ignore[assignment]
    routes = _list_of(PushRoute, rules.MAX_ROUTES)


class ForwardInput(ForwardTrial, ForwardEdit):
    workspace = BySlug(Workspace)
    name = serializers.CharField(max_length=249)


class PushInput(PushTrial, PushEdit):
    workspace = BySlug(Workspace)
    name = serializers.CharField(max_length=249)


class RouteSerializer(serializers.Serializer[Any]):
    destination = serializers.IntegerField(source="destination_id", required=False)
    url = serializers.CharField(required=False, help_text="Its path is only for those who may edit the push.")
    event = serializers.CharField(required=False)
    header_names = serializers.ListField(child=serializers.CharField(), required=False)
    conditions = ConditionShape(many=True)


class ActivitySerializer(serializers.Serializer[Any]):
    waiting = serializers.CharField(help_text="Why a running relay does nothing just now.")
    dead_letters = serializers.IntegerField(source="letters_kept")
    lag = serializers.IntegerField(source="progress.lag", allow_null=True)
    rate = serializers.FloatField(source="progress.consume_rate", allow_null=True, help_text="Records read a second.")


class _RelaySerializer(ActivitySerializer, serializers.ModelSerializer[Relay]):
    _rows: dict[int, Presented] | None = None  # looked up once for a whole list
    workspace = serializers.CharField(source="workspace.slug")
    routes = RouteSerializer(many=True)

    class Meta:
        model = Relay
        fields = [
            *("id", "name", "workspace", "source", "state", "problem", "group", "start_from", "routes"),
            *("read", "delivered", "unmatched", "missed", "last_error", "last_error_at", "created_at"),
            *ActivitySerializer._declared_fields,
        ]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        user = self.context["request"].user
        if self._rows is None:
            shown: Any = self.parent.instance if self.parent else [instance]
            self._rows = {row.relay.pk: row for row in present(user, shown)}
        row = self._rows[instance.pk]
        instance.waiting, instance.letters_kept, instance.progress = row.waiting, row.letters, row.progress
        found = super().to_representation(instance)
        found["routes"] = [_route(route, whole=instance.is_run_by(user)) for route in instance.routes.all()]
        return found


def _route(route: Route, *, whole: bool) -> dict[str, Any]:
    conditions = {"conditions": [condition._asdict() for condition in route.conditions]}
    if route.destination_id:
        return {"destination": route.destination_id, **conditions}
    return {
        "url": route.url if whole else route.origin,
        "event": route.event,
        "header_names": route.header_names,
    } | conditions


class ForwardSerializer(_RelaySerializer):
    class Meta(_RelaySerializer.Meta):
        fields = [*_RelaySerializer.Meta.fields, "max_bytes"]


class PushSerializer(_RelaySerializer):
    class Meta(_RelaySerializer.Meta):
        fields = [
            *_RelaySerializer.Meta.fields,
            "order",
            "batch_size",
            "concurrency",
            "rate_limit",
            "timeout",
            "as_agent",
        ]


class TrialSerializer(MessageSerializer):
    targets = serializers.ListField(child=serializers.CharField())
    problem = serializers.CharField(help_text="Why it would become a dead letter.")


class TrialsSerializer(serializers.Serializer[Any]):
    results = TrialSerializer(many=True)


class LetterSerializer(serializers.ModelSerializer[DeadLetter]):
    preview = serializers.SerializerMethodField(help_text="The start of its value, for those who may see records.")

    class Meta:
        model = DeadLetter
        fields = ["id", "relay", "partition", "offset", "reason", "retry", "size", "created_at", "preview"]

    def get_preview(self, letter: DeadLetter) -> str | None:
        return found.text if (found := letters.preview(letter)) else None


class WholeLetterSerializer(MessageSerializer):
    id = serializers.IntegerField()
    reason = serializers.CharField()


class LettersInput(Input):
    ids = id_list(required=False, help_text="Left out: all of them.")


class CountSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()


class SecretSerializer(serializers.Serializer[Any]):
    secret = serializers.CharField()
