"""What the portal records of a topic while its replica count changes: `replicas`, and the minimum that follows it."""

from typing import Any

from topics.kafka import topics as kafka_topics
from topics.kafka.values import TopicFacts
from topics.kafka.wire import Wire
from topics.models import Topic
from topics.reassignment.checking import MINIMUM, Sight, managed, minimums
from topics.reassignment.models import Reassignment
from topics.reassignment.verifying import surviving
from topics.services.config import write_config
from topics.sync.verdicts import read_until
from topics.sync.waking import apply_on_commit
from workspaces.writes import exclusive, record


def _resized(move: Reassignment, sight: Sight) -> list[Topic]:
    names = {step.topic for step in surviving(move, sight.layout) if len(step.after) != len(step.before)}
    return managed(move.cluster, sight.layout, names)


def lower_minimums(wire: Wire, move: Reassignment, sight: Sight) -> bool:
    """Before replicas go, or writes would stop. The ordinary apply writes it; gives whether Kafka has it yet."""
    if not move.synchronous:
        return True
    with exclusive():
        for topic in _resized(move, sight):
            if (count := move.synchronous.get(topic.name)) and int(topic.config.get(MINIMUM, 1)) > count:
                write_config(move.actor, topic, {MINIMUM: str(count)})
    return all(least <= move.synchronous[name] for name, least in minimums(wire, move.synchronous).items())


def hold_counts(move: Reassignment, sight: Sight) -> None:
    """Inside the transaction that starts it, so that no edit meanwhile raises a minimum above the new count."""
    for topic in _resized(move, sight):
        fewest = min(len(step.after) for step in move.steps if step.topic == topic.name)
        if fewest < topic.replicas:
            _record(topic, fewest)


def await_counts(wire: Wire, move: Reassignment, sight: Sight) -> None:
    """Until no broker still shows old and new replicas together, which an apply would take for the topic's count."""
    counts = {name: min(len(each.replicas) for each in topic.partitions) for name, topic in sight.layout.topics.items()}

    def agree(views: list[dict[str, Any]]) -> bool:
        facts = [(name, seen) for view in views for name, seen in view.items() if isinstance(seen, TopicFacts)]
        return all(seen.replicas == counts[name] for name, seen in facts)

    if counts and not move.only_leaders:
        read_until(lambda: kafka_topics.read_everywhere(wire, counts), agree)


def settle_counts(move: Reassignment, sight: Sight) -> None:
    """Inside the transaction that ends it, however it ends."""
    for topic in managed(move.cluster, sight.layout, {step.topic for step in surviving(move, sight.layout)}):
        count = min(map(len, sight.at_rest(topic.name)))
        if count != topic.replicas:
            _record(topic, count)
        if topic.name in move.synchronous or int(topic.config.get(MINIMUM, 1)) > count:
            write_config(move.actor, topic, {MINIMUM: str(count)})


def _record(topic: Topic, count: int) -> None:
    record(None, "topic.replicas_changed", topic, before={"replicas": topic.replicas}, after={"replicas": count})
    topic.change(replicas=count)
    apply_on_commit(topic.cluster_id)
