"""Creating, reading and deleting topics."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from kafka import errors
from kafka.protocol.admin import CreatePartitionsRequest, CreateTopicsRequest, DeleteTopicsRequest
from kafka.protocol.metadata import MetadataRequest

from topics.kafka.errors import KafkaError, error_for
from topics.kafka.values import NewTopic, TopicFacts, is_internal
from topics.kafka.wire import Wire

Sighting = TopicFacts | KafkaError | None  # None only when the broker itself said "no such topic"
_TIMEOUT_MS = 8000


def read(wire: Wire, names: Collection[str]) -> dict[str, Sighting]:
    """By name, because a listing silently leaves out the topics that the portal may not see."""
    return _parse(wire.ask(MetadataRequest, **_query(names))) if names else {}


def read_all(wire: Wire) -> dict[str, TopicFacts]:
    """Without Kafka's own. A topic that isn't here may still exist: only `read` can say that it doesn't."""
    found = _parse(wire.ask(MetadataRequest, topics=None, allow_auto_topic_creation=False))
    return {name: seen for name, seen in found.items() if isinstance(seen, TopicFacts) and not is_internal(name)}


def read_everywhere(wire: Wire, names: Collection[str]) -> list[dict[str, Sighting]]:
    return [_parse(response) for response in wire.ask_reachable(MetadataRequest, **_query(names))]


def create(wire: Wire, topics: Sequence[NewTopic], *, dry_run: bool = False) -> dict[str, TopicFacts | KafkaError]:
    entry = CreateTopicsRequest.CreatableTopic
    entries = [
        entry(
            name=topic.name,
            num_partitions=topic.partitions,
            replication_factor=topic.replicas or -1,
            assignments=[],
            configs=[entry.CreatableTopicConfig(name=key, value=value) for key, value in topic.config.items()],
        )
        for topic in topics
    ]
    response = wire.ask_controller(CreateTopicsRequest, topics=entries, timeout_ms=_TIMEOUT_MS, validate_only=dry_run)
    return {
        result.name: error_for(result.error_code, result.error_message)
        if result.error_code
        else TopicFacts(result.topic_id, result.num_partitions, result.replication_factor)
        for result in response.topics
    }


def expand(wire: Wire, counts: Mapping[str, int]) -> dict[str, KafkaError]:
    """To these partition counts. Gives the failures."""
    if not counts:
        return {}
    entry = CreatePartitionsRequest.CreatePartitionsTopic
    entries = [entry(name=name, count=count, assignments=None) for name, count in counts.items()]
    response = wire.ask_controller(CreatePartitionsRequest, topics=entries, timeout_ms=_TIMEOUT_MS, validate_only=False)
    return {each.name: error_for(each.error_code, each.error_message) for each in response.results if each.error_code}


def delete(wire: Wire, ids: Collection[UUID]) -> dict[UUID, KafkaError]:
    """By ID, so that another topic of the same name is safe. Gives the failures."""
    entries = [DeleteTopicsRequest.DeleteTopicState(name=None, topic_id=topic_id) for topic_id in ids]
    response = wire.ask_controller(DeleteTopicsRequest, topics=entries, timeout_ms=_TIMEOUT_MS, min_version=6)
    return {
        result.topic_id: error_for(result.error_code, result.error_message)
        for result in response.responses
        if result.error_code not in (0, errors.UnknownTopicIdError.errno)
    }


def _query(names: Collection[str]) -> dict[str, Any]:
    entries = [MetadataRequest.MetadataRequestTopic(name=name) for name in set(names)]
    return {"topics": entries, "allow_auto_topic_creation": False}


def _parse(response: Any) -> dict[str, Sighting]:
    return {topic.name: _sighting(topic) for topic in response.topics}


def _sighting(topic: Any) -> Sighting:
    if topic.error_code == errors.UnknownTopicOrPartitionError.errno:
        return None
    if topic.error_code:
        return error_for(topic.error_code)
    replicas = min(len(partition.replica_nodes) for partition in topic.partitions)
    return TopicFacts(topic.topic_id, len(topic.partitions), replicas)
