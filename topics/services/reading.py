"""Reading Kafka from a web request, which must not wait long. Never inside a transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from topics.kafka import errors
from topics.kafka.layout import Layout, read_layout
from topics.kafka.pool import borrow
from topics.kafka.wire import Wire
from topics.models import Cluster, Topic
from topics.sync.reasons import explain
from topics.sync.verdicts import read_until
from workspaces.errors import ConflictError, UnavailableError
from workspaces.models import User
from workspaces.writes import wrong_state

PATIENCE_SECONDS = 2.0


@contextmanager
def reading(cluster: Cluster, patience: float = PATIENCE_SECONDS) -> Iterator[Wire]:
    try:
        with borrow(cluster.login(), patience) as wire:
            yield wire
    except errors.UnavailableError as error:
        if error.problem in (errors.Problem.NO_REGISTRY, errors.Problem.READ_ONLY):
            raise UnavailableError(explain(error)) from None
        raise UnavailableError(_("Kafka is not answering just now. Try again in a moment.")) from None
    except errors.KafkaError as error:
        raise UnavailableError(explain(error)) from None


def if_reachable[T](cluster: Cluster, ask: Callable[[Wire], T]) -> T | None:
    """For checks that the worker makes again anyway: an outage must not stop people from asking for things."""
    if cluster.problem:
        return None
    try:
        with reading(cluster) as wire:
            return ask(wire)
    except UnavailableError:
        return None


def locate(wire: Wire, topic: Topic) -> Layout:
    """Its partitions. Another topic that has taken its name is never mistaken for it."""
    if topic.state != Topic.State.ACTIVE:
        raise wrong_state(topic)
    layout = read_until(lambda: read_layout(wire, [topic.name]), lambda found: bool(found.topics) or topic.missing)
    if topic.name not in layout.topics or layout.topics[topic.name].id != topic.kafka_id:
        raise ConflictError(_("The topic is missing from Kafka."))
    return layout


def open_topic(actor: User, pk: int) -> Topic:
    """One of which the actor may see more than the name."""
    topic = Topic.objects.select_related("workspace", "cluster").fetch(actor, pk=pk)
    if not topic.is_open_to(actor):
        raise PermissionDenied(_("Only those who own or use the topic may see this."))
    return topic
