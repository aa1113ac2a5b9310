"""Topic configuration. Writes are incremental, so keys that aren't named stay as they are."""

from collections.abc import Collection, Mapping
from typing import Any

from kafka.protocol.admin import DescribeConfigsRequest, IncrementalAlterConfigsRequest

from topics.kafka.errors import KafkaError, check, error_for
from topics.kafka.values import Setting
from topics.kafka.wire import Wire

TOPIC, BROKER = 2, 4
_UNIT_MS = {"log.retention.ms": 1, "log.retention.minutes": 60_000, "log.retention.hours": 3_600_000}
_SET, _DELETE = 0, 1
_SOURCES = {1: "topic", 2: "broker", 3: "cluster", 4: "broker"}


def read(wire: Wire, keys_by_topic: Mapping[str, Collection[str] | None]) -> dict[str, dict[str, Setting] | KafkaError]:
    """The named keys of each topic; None asks for all of them."""
    if not keys_by_topic:
        return {}
    resources = [(TOPIC, name, list(keys) if keys else None) for name, keys in keys_by_topic.items()]
    response = wire.ask(DescribeConfigsRequest, resources=resources, include_synonyms=False)
    return {
        result.resource_name: error_for(result.error_code, result.error_message)
        if result.error_code
        else _settings(result)
        for result in response.results
    }


def alter(
    wire: Wire, changes: Mapping[str, Mapping[str, str | None]], *, dry_run: bool = False
) -> dict[str, KafkaError]:
    """A value of None removes the override. Gives the failures."""
    if not changes:
        return {}
    resources = [(TOPIC, name, [change(*each) for each in config.items()]) for name, config in changes.items()]
    response = wire.ask(IncrementalAlterConfigsRequest, resources=resources, validate_only=dry_run)
    return {
        result.resource_name: error_for(result.error_code, result.error_message)
        for result in response.responses
        if result.error_code
    }


def change(key: str, value: str | None) -> tuple[str, int, str | None]:
    """As an incremental alter takes it."""
    return key, _DELETE if value is None else _SET, value


def inherited_retention(wire: Wire) -> int | None:
    """In milliseconds, what a topic has without an override; -1 for no limit."""
    node = wire.metadata().brokers[0].node_id
    settings = read_broker(wire, node, _UNIT_MS)
    values = (int(value) * unit for key, unit in _UNIT_MS.items() if (value := settings[key].value) is not None)
    return next((max(value, -1) for value in values), None)


def read_broker(wire: Wire, node: int, keys: Collection[str]) -> dict[str, Setting]:
    result = _describe_broker(wire, node, keys)
    check(result.error_code, result.error_message)
    return _settings(result)


def _describe_broker(wire: Wire, node: int, keys: Collection[str]) -> Any:
    resources = [(BROKER, str(node), list(keys))]
    (result,) = wire.ask_node(node, DescribeConfigsRequest, resources=resources, include_synonyms=False).results
    return result


def _settings(result: Any) -> dict[str, Setting]:
    return {each.name: Setting(each.value, _SOURCES.get(each.config_source, "default")) for each in result.configs}


def may_allow_everyone(wire: Wire) -> bool:
    """Whether a broker sets `allow.everyone.if.no.acl.found`. Kafka doesn't tell to what."""
    result = _describe_broker(wire, wire.metadata().brokers[0].node_id, ["allow.everyone.if.no.acl.found"])
    return bool(result.error_code or result.configs)


def overrides(settings: Mapping[str, Setting]) -> dict[str, str]:
    return {key: setting.value or "" for key, setting in settings.items() if setting.source == "topic"}
