"""Byte-rate quotas of users."""

from collections.abc import Mapping
from typing import Any

from kafka.protocol.admin import AlterClientQuotasRequest, DescribeClientQuotasRequest

from topics.kafka.errors import KafkaError, check, error_for
from topics.kafka.wire import Wire

PRODUCE, CONSUME = "producer_byte_rate", "consumer_byte_rate"
Rates = dict[str, int]
_EVERY_USER = {"components": [("user", 2, None)], "strict": True}


def read_all(wire: Wire) -> dict[str, Rates]:
    return _parse(wire.ask(DescribeClientQuotasRequest, **_EVERY_USER))


def read_everywhere(wire: Wire) -> list[dict[str, Rates]]:
    return [_parse(response) for response in wire.ask_reachable(DescribeClientQuotasRequest, **_EVERY_USER)]


def alter(wire: Wire, changes: Mapping[str, Mapping[str, int | None]]) -> dict[str, KafkaError]:
    """A rate of None removes the quota. Gives the failures."""
    entries = [
        ([("user", name)], [(key, float(rate or 0), rate is None) for key, rate in rates.items()])
        for name, rates in changes.items()
    ]
    response = wire.ask(AlterClientQuotasRequest, entries=entries, validate_only=False)
    return {
        entry.entity[0].entity_name: error_for(entry.error_code, entry.error_message)
        for entry in response.entries
        if entry.error_code
    }


def _parse(response: Any) -> dict[str, Rates]:
    check(response.error_code, response.error_message)
    return {
        entry.entity[0].entity_name: {each.key: int(each.value) for each in entry.values}
        for entry in response.entries or ()
        if entry.entity[0].entity_name is not None
    }
