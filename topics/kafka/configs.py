"""Topic configuration. Writes are incremental, so keys that aren't named stay as they are."""

from collections.abc import Collection, Mapping

from kafka.protocol.admin import DescribeConfigsRequest, IncrementalAlterConfigsRequest

from topics.kafka.errors import KafkaError, error_for
from topics.kafka.values import Setting
from topics.kafka.wire import Wire

_TOPIC = 2
_SET, _DELETE = 0, 1
_SOURCES = {1: "topic", 2: "broker", 3: "cluster", 4: "broker"}


def read(wire: Wire, keys_by_topic: Mapping[str, Collection[str] | None]) -> dict[str, dict[str, Setting] | KafkaError]:
    """The named keys of each topic; None asks for all of them."""
    if not keys_by_topic:
        return {}
    resources = [(_TOPIC, name, list(keys) if keys else None) for name, keys in keys_by_topic.items()]
    response = wire.ask(DescribeConfigsRequest, resources=resources, include_synonyms=False)
    return {
        result.resource_name: error_for(result.error_code, result.error_message)
        if result.error_code
        else {c.name: Setting(c.value, _SOURCES.get(c.config_source, "default")) for c in result.configs}
        for result in response.results
    }


def alter(
    wire: Wire, changes: Mapping[str, Mapping[str, str | None]], *, dry_run: bool = False
) -> dict[str, KafkaError]:
    """A value of None removes the override. Gives the failures."""
    if not changes:
        return {}
    resources = [
        (_TOPIC, name, [(key, _DELETE if value is None else _SET, value) for key, value in config.items()])
        for name, config in changes.items()
    ]
    response = wire.ask(IncrementalAlterConfigsRequest, resources=resources, validate_only=dry_run)
    return {
        result.resource_name: error_for(result.error_code, result.error_message)
        for result in response.responses
        if result.error_code
    }


def overrides(settings: Mapping[str, Setting]) -> dict[str, str]:
    return {key: setting.value or "" for key, setting in settings.items() if setting.source == "topic"}
