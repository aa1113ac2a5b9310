"""The settings that slow replication down: a rate on each broker, and a list of replicas on each topic."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from itertools import batched
from typing import Any, NamedTuple

from kafka import errors
from kafka.protocol.admin import DescribeConfigsRequest, IncrementalAlterConfigsRequest

from topics.kafka.configs import BROKER, TOPIC, change
from topics.kafka.errors import KafkaError, UnavailableError, check, error_for
from topics.kafka.wire import Wire

RATES = ("leader.replication.throttled.rate", "follower.replication.throttled.rate")
SENDERS, RECEIVERS = "leader.replication.throttled.replicas", "follower.replication.throttled.replicas"
_OVERRIDES = (1, 2)  # the sources that are set on one topic or one broker, at run time
_GONE = errors.UnknownTopicOrPartitionError.errno
_BATCH = 1000


class Knob(NamedTuple):
    resource: int
    name: str
    key: str


def read(wire: Wire, knobs: Collection[Knob]) -> dict[Knob, set[str | None]]:
    """Every value that some broker has for each; None for no override.

    Left out are those of a broker that is not running, and of a topic that is gone.
    """
    running = [broker.node_id for broker in wire.metadata().brokers]
    keys = _grouped({knob: knob.key for knob in knobs})
    requests = {
        node: DescribeConfigsRequest(resources=resources, include_synonyms=False)
        for node in running
        if (resources := [(*of, found) for of, found in keys.items() if of[0] == TOPIC or of[1] == str(node)])
    }
    values = defaultdict(set)
    for response in wire.ask_nodes(requests).values():
        if isinstance(response, UnavailableError):
            raise response
        for result in (each for each in response.results if each.error_code != _GONE):
            check(result.error_code, result.error_message)
            own = {each.name: each.value for each in result.configs if each.config_source in _OVERRIDES}
            for key in keys[result.resource_type, result.resource_name]:
                values[Knob(result.resource_type, result.resource_name, key)].add(own.get(key))
    return dict(values)


def write(wire: Wire, values: Mapping[Knob, str | None]) -> dict[tuple[int, str], KafkaError]:
    """None removes the override. A broker takes only its own rates. Gives the failures, by resource and name."""
    changes = {knob: change(knob.key, value) for knob, value in values.items()}
    resources = [(*of, found) for of, found in _grouped(changes).items()]
    topics = [each for each in resources if each[0] == TOPIC]
    parts: list[tuple[Any, list[Any]]] = [
        *((partial(wire.ask_node, int(each[1])), [each]) for each in resources if each[0] == BROKER),
        *((wire.ask, list(batch)) for batch in batched(topics, _BATCH, strict=False)),
    ]
    failures: dict[tuple[int, str], KafkaError] = {}
    for index, (ask, part) in enumerate(parts):
        try:
            results = ask(IncrementalAlterConfigsRequest, resources=part, validate_only=False).responses
        except UnavailableError as error:  # the earlier parts are written all the same
            return failures | {each[:2]: error for _, unwritten in parts[index:] for each in unwritten}
        for result in (each for each in results if each.error_code not in (0, _GONE)):
            failures[result.resource_type, result.resource_name] = error_for(result.error_code, result.error_message)
    return failures


def _grouped(items: Mapping[Knob, Any]) -> dict[tuple[int, str], list[Any]]:
    grouped = defaultdict(list)
    for knob, item in items.items():
        grouped[knob.resource, knob.name].append(item)
    return grouped
