"""Reading Kafka from a web request, which must not wait long. Never inside a transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.utils.translation import gettext as _

from topics.kafka import errors
from topics.kafka.pool import borrow
from topics.kafka.wire import Wire
from topics.models import Cluster
from topics.sync.reasons import explain
from workspaces.errors import UnavailableError

T = TypeVar("T")
PATIENCE_SECONDS = 2.0


@contextmanager
def reading(cluster: Cluster, patience: float = PATIENCE_SECONDS) -> Iterator[Wire]:
    try:
        with borrow(cluster.login(), patience) as wire:
            yield wire
    except errors.UnavailableError:
        raise UnavailableError(_("Kafka is not answering just now. Try again in a moment.")) from None
    except errors.KafkaError as error:
        raise UnavailableError(explain(error)) from None


def if_reachable(cluster: Cluster, ask: Callable[[Wire], T]) -> T | None:
    """For checks that the worker makes again anyway: an outage must not stop people from asking for things."""
    if cluster.problem:
        return None
    try:
        with reading(cluster) as wire:
            return ask(wire)
    except UnavailableError:
        return None
