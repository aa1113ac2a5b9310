"""What the calls about brokers, partitions, plans and stops take and give."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from topics.models import Stop
from topics.reassignment.models import Reassignment
from topics.reassignment.planner import Assignment
from topics.reassignment.plans import RateField, as_json
from topics.reassignment.seeing import Trouble, Writes
from topics.reassignment.verifying import Standing
from workspaces.base.api import Choice, Input, TextList, reason_field
from workspaces.models.base import MAX_COMMENT


def _id(**kwargs: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**31 - 1, **kwargs)


def _ids(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=_id(), max_length=1000, **kwargs)


def _number(**kwargs: Any) -> serializers.IntegerField:
    return serializers.IntegerField(allow_null=True, **kwargs)


def _texts(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **kwargs)


@extend_schema_field({"oneOf": [{"type": "integer", "minimum": 0}, {"type": "string"}]})
class Rate(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(help_text="Bytes a second on each broker, or text like “50 MB/s”. 0 is none.", **kwargs)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return RateField().clean(super().run_validation(data))


class ReasonInput(Input):
    reason = reason_field()


class ThrottleInput(Input):
    throttle = Rate()


class RollbackInput(ReasonInput):
    throttle = Rate(required=False)


class PlanInput(RollbackInput):
    plan = serializers.JSONField(help_text="In Kafka's own JSON, as an object or as text.")
    current = serializers.JSONField(required=False, help_text="The layout that it was made from, in the same form.")


class GenerateInput(Input):
    brokers = _ids(required=False, help_text="To spread over. Without it, all that are running.")
    without = _ids(required=False, help_text="To empty.")
    replicas = serializers.IntegerField(required=False, min_value=1, max_value=999)


class GenerateManyInput(GenerateInput):
    topics = TextList(help_text="Names, or patterns with *. Without it every topic, Kafka's own too.")


class VacateInput(ReasonInput):
    broker = _id()


class SwitchInput(VacateInput):
    partition = _id()


class SwitchAnyInput(SwitchInput):
    topic = serializers.CharField(max_length=300, help_text="Its name on Kafka.")


class StopInput(Input):
    what = Choice(Stop.What.choices)
    reason = serializers.CharField(max_length=MAX_COMMENT)
    confirm = serializers.CharField(max_length=300, default="", help_text="The topic's name, or the cluster's ID.")


class PartitionQuery(Input):
    search = serializers.CharField(max_length=300, required=False)
    broker = _id(required=False)
    only = Choice(Trouble.choices, required=False)


class BrokerSerializer(serializers.Serializer[Any]):
    id = _id()
    address = serializers.CharField(allow_null=True)
    rack = serializers.CharField(allow_null=True)
    running = serializers.BooleanField()
    partitions = serializers.IntegerField()
    leaders = serializers.IntegerField()
    preferred = serializers.IntegerField()
    size = _number(help_text="Of its replicas, in bytes.")
    disk_total = _number()
    disk_free = _number()


class BrokersSerializer(serializers.Serializer[Any]):
    results = BrokerSerializer(many=True, source="brokers")
    topics = serializers.IntegerField()
    partitions = serializers.IntegerField()
    offline = serializers.IntegerField()
    short = serializers.IntegerField(help_text="Partitions with a replica that is out of sync.")
    not_preferred = serializers.IntegerField()
    partial = serializers.BooleanField()  # type: ignore[assignment]


class PartitionSerializer(serializers.Serializer[Any]):
    topic = serializers.CharField()
    topic_id = _number()
    partition = _id()
    leader = _number()
    replicas = _ids()
    in_sync = _ids()
    start = _number()
    end = _number()
    size = _number()
    first_record_at = serializers.DateTimeField(allow_null=True)
    last_record_at = serializers.DateTimeField(allow_null=True)
    writes = serializers.ChoiceField(Writes.values)


class PartitionsSerializer(serializers.Serializer[Any]):
    results = PartitionSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    partial = serializers.BooleanField()  # type: ignore[assignment]


class ShareSerializer(serializers.Serializer[Any]):
    broker = _id()
    replicas_before = serializers.IntegerField()
    replicas_after = serializers.IntegerField()
    leaders_before = serializers.IntegerField()
    leaders_after = serializers.IntegerField()


@extend_schema_field(OpenApiTypes.OBJECT)
class KafkaJson(serializers.ReadOnlyField):
    def to_representation(self, value: Assignment) -> dict[str, Any]:
        return as_json(value)


class DraftSerializer(serializers.Serializer[Any]):
    plan = KafkaJson()
    current = KafkaJson()
    copies = serializers.IntegerField()
    bytes_to_copy = _number()
    brokers = ShareSerializer(many=True)
    warnings = _texts()


class ReassignmentSummary(serializers.ModelSerializer[Reassignment]):
    cluster = serializers.CharField(source="cluster.slug")
    actor = serializers.CharField(source="actor.username")

    class Meta:
        model = Reassignment
        fields = [
            *("id", "kind", "state", "cluster", "topic", "actor", "request", "undoes", "reason", "throttle"),
            *("partitions", "partitions_done", "bytes_total", "bytes_moved", "seconds_left"),
            *("problem", "failure", "note", "created_at", "started_at", "ended_at"),
        ]


class ReassignmentSerializer(ReassignmentSummary):
    plan = KafkaJson()
    before = KafkaJson()

    class Meta(ReassignmentSummary.Meta):
        fields = [*ReassignmentSummary.Meta.fields, "plan", "before"]


class PlacementSerializer(serializers.Serializer[Any]):
    topic = serializers.CharField(source="step.topic")
    partition = _id(source="step.partition")
    planned = _ids(source="step.after")
    replicas = _ids(allow_null=True)
    leader = _number()
    standing = serializers.ChoiceField(Standing.values)


class VerificationSerializer(serializers.Serializer[Any]):
    complete = serializers.BooleanField()
    results = PlacementSerializer(many=True, source="findings")
    throttles = _texts(help_text="In force on its topics and brokers, whoever set them.")


class StopSerializer(serializers.ModelSerializer[Stop]):
    cluster = serializers.CharField(source="cluster.slug")

    class Meta:
        model = Stop
        fields = ["id", "cluster", "topic", "what", "reason", "sync", "sync_error", "created_at", "ended_at"]


class TrafficSerializer(serializers.Serializer[Any]):
    set = serializers.ChoiceField(["open", "stopped"], source="wanted")
    reported = serializers.ChoiceField(["open", "stopped", "partly", "unknown"])
    stops = StopSerializer(many=True)


class BothWaysSerializer(serializers.Serializer[Any]):
    reads = TrafficSerializer()
    writes = TrafficSerializer()
