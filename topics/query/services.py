"""Querying a topic. Each query is audited once, however many pages it takes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from django.core import signing
from django.utils.translation import gettext as _

from topics.models import Topic
from topics.query.access import readable
from topics.query.conditions import parse_path
from topics.query.decoding import Decoder
from topics.query.search import Cursor, Found, Query, search
from topics.services.reading import reading
from workspaces.errors import BusyError, UnavailableError, blaming, invalid
from workspaces.models import User
from workspaces.rights import Right
from workspaces.writes import operation, record

MAX_LIMIT = 1000
_AUDIT_SECONDS = 3600
# Searches share a process with everybody's pages, so only a few run at once, and few more wait.
_scanning, _admitted = threading.Semaphore(2), threading.Semaphore(6)


class Page(NamedTuple):
    topic: Topic
    found: Found
    decoder: Decoder
    next: str | None


def query_messages(
    *, actor: User, topic: Topic, cursor: str = "", limit: int = 50, purpose: str = "queried", **filters: Any
) -> Page:
    topic, query = readable(actor, topic), _checked(Query(**filters))
    salt = f"{topic.kafka_id}{[str(each.timestamp()) if isinstance(each, datetime) else each for each in query]}"
    position, audited = _open(cursor, salt) if cursor else (None, None)
    decoder = Decoder.of(topic, actor.rights.ids(Right.VIEW))
    with _turn(), reading(topic.cluster) as wire:
        found = search(wire, topic, query, decoder, position, min(limit, MAX_LIMIT))
    if audited is None or audited[0] != actor.pk or audited[1] < time.time() - _AUDIT_SECONDS:
        _audit(actor=actor, topic=topic, query=query, purpose=purpose)
        audited = [actor.pk, int(time.time())]
    following = found.cursor and signing.dumps([found.cursor, audited], salt=salt, compress=True)
    return Page(topic, found, decoder, following)


def read_message(*, actor: User, topic: Topic, partition: int, offset: int) -> Page:
    page = query_messages(actor=actor, topic=topic, partition=partition, offset=offset, limit=1)
    if page.found.unavailable:
        raise UnavailableError(_("The partition can't be read just now."))
    if [each.offset for each in page.found.records] != [offset]:
        reason = _("No record has this offset. It was compacted away, or is a transaction's marker, or was aborted.")
        raise invalid("offset", reason)
    return page


def recent(*, actor: User, topic: Topic, purpose: str, limit: int = 100) -> Page:
    return query_messages(actor=actor, topic=topic, order="newest", limit=limit, purpose=purpose)


def _checked(query: Query) -> Query:
    if query.since and query.until and query.until < query.since:
        raise invalid("until", _("This is before the start."))
    if query.equals and not query.field:
        raise invalid("field", _("Say which field should have this value."))
    if query.field and not query.equals:
        raise invalid("equals", _("Say which value the field should have."))
    if query.tail and (query.offset is not None or query.since or query.until):
        raise invalid("tail", _("A live tail starts now, so it takes no offset and no times."))
    with blaming("field"):
        return query._replace(
            field=query.field and parse_path(query.field), order="oldest" if query.tail else query.order
        )


def _open(cursor: str, salt: str) -> tuple[Cursor, list[int]]:
    try:
        position, audited = signing.loads(cursor, salt=salt)
    except signing.BadSignature:
        raise invalid("cursor", _("This cursor belongs to another query.")) from None
    return Cursor(*position), audited


@contextmanager
def _turn() -> Iterator[None]:
    if not _admitted.acquire(blocking=False):
        raise BusyError(_("Many searches are running. Try again in a moment."))
    try:
        with _scanning:
            yield
    finally:
        _admitted.release()


@operation
def _audit(*, actor: User, topic: Topic, query: Query, purpose: str) -> None:
    """Without what was searched for: it may be a record's content, and the trail's readers may not see that."""
    asked = {name: value for name, value in query._asdict().items() if value is not None and value not in ("",)}
    hidden = dict.fromkeys(asked.keys() & {"contains", "equals"}, "…")
    record(actor, f"topic.{purpose}", topic, after={k: v for k, v in asked.items() if v is not False} | hidden)
