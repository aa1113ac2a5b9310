"""Sending a test message, as the workspace whose grant allows it."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from topics.kafka import errors, sending
from topics.kafka.layout import read_layout
from topics.kafka.wire import Wire
from topics.models import Permission, Topic
from topics.services.credentials import working_login
from topics.services.reading import locate, reading
from topics.sync.reasons import explain
from workspaces.errors import UnavailableError, invalid
from workspaces.models import User, Workspace
from workspaces.writes import exclusive, record, reload

MAX_TEXT = 1_000_000


def senders(actor: User, topic: Topic) -> QuerySet[Workspace]:
    """An IP list is meant for the team's own machines, so a grant with one doesn't count."""
    held = topic.grants.unexpired().filter(ips=[]).exclude(permission=Permission.CONSUME)
    own = Workspace.objects.for_user(actor).where(actor, topic.cluster.secret_right)
    return own.filter(pk__in=held.values("workspace"))


def send_message(
    *,
    actor: User,
    topic: Topic,
    value: str | None,
    key: str | None = None,
    headers: Sequence[tuple[str, str]] = (),
    partition: int | None = None,
) -> tuple[int, int]:
    """Gives its partition and offset."""
    topic = reload(actor, topic, "workspace", "cluster")
    candidates = sorted(senders(actor, topic), key=lambda each: each.pk != topic.workspace_id)
    if not candidates:
        raise PermissionDenied(
            _("This is for developers and owners of a workspace that may produce to it from any address.")
        )
    login = working_login(actor, candidates[0], topic.cluster)
    raw_key, raw_value = (None if text is None else text.encode() for text in (key, value))
    with reading(topic.cluster) as wire:
        count = len(locate(wire, topic).topics[topic.name].partitions)
    if partition is None:
        partition = sending.partition_for(raw_key, count)
    elif not 0 <= partition < count:
        raise invalid("partition", _("The topic has the partitions 0 to %d.") % (count - 1))
    try:
        with Wire(login, 5) as wire:
            layout, raw_headers = read_layout(wire, [topic.name]), [(name, text.encode()) for name, text in headers]
            offset = sending.send(wire, layout, (topic.name, partition), raw_key, raw_value, raw_headers)
    except errors.UnavailableError as error:
        raise UnavailableError(explain(error)) from None
    except errors.KafkaError as error:
        raise invalid("value", _("Kafka refused this: %s") % error.detail) from None
    with exclusive():
        record(
            actor, "topic.message_sent", topic, after={"as": login.username, "partition": partition, "offset": offset}
        )
    return partition, offset
