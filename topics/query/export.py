"""All that a query finds, as JSON Lines or CSV, streamed a page at a time."""

import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

import msgspec
from django.http import StreamingHttpResponse
from django.utils.translation import gettext as _

from topics.models import Topic
from topics.query.services import query_messages
from topics.query.showing import describe
from workspaces.errors import BusyError, UnavailableError, invalid
from workspaces.models import User
from workspaces.spreadsheets import csv_response

FORMATS = {"jsonl": "application/jsonl", "csv": "text/csv"}
_COLUMNS = ("partition", "offset", "timestamp", "key", "key_encoding", "value", "encoding", "headers")
_exporting = threading.Semaphore(2)


def export(*, actor: User, topic: Topic, form: str, limit: int | None = None, **filters: Any) -> StreamingHttpResponse:
    """A fault midway breaks the download off, so a file that arrives whole is complete."""
    records = _records(actor, topic, limit or sys.maxsize, filters)
    next(records)  # the first page now, so that a refusal comes as one
    rows = (row for page in records for row in page)
    if form == "csv":
        return csv_response(f"{topic.name}.csv", _COLUMNS, ([row[name] for name in _COLUMNS] for row in rows))
    lines = (b"".join(msgspec.json.encode(row) + b"\n" for row in page) for page in records)
    headers = {"Content-Disposition": f'attachment; filename="{topic.name}.jsonl"'}
    return StreamingHttpResponse(lines, content_type=FORMATS[form], headers=headers)


def _records(actor: User, topic: Topic, left: int, filters: dict[str, Any]) -> Iterator[list[dict[str, Any]]]:
    if filters.pop("tail", False):
        raise invalid("tail", _("A live tail has no end, so it can't be exported."))
    if not _exporting.acquire(blocking=False):
        raise BusyError(_("Two exports are running. Try again when one has ended."))
    try:
        cursor: str | None = ""
        while cursor is not None and left:
            actor.forget_rights()
            try:
                page = query_messages(
                    actor=actor, topic=topic, cursor=cursor, limit=left, purpose="exported", **filters
                )
            except BusyError:
                time.sleep(0.2)
                continue
            rows = [describe(each, page.decoder) for each in page.found.records]
            if page.found.unavailable or page.decoder.problem:
                raise UnavailableError(page.decoder.problem or _("The partition can't be read just now."))
            if not cursor:
                yield []
            yield rows
            cursor, left = page.next, left - len(rows)
    finally:
        _exporting.release()
