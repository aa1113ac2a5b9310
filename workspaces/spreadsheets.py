"""CSV that a spreadsheet opens as text."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from django.http import StreamingHttpResponse

from workspaces.text import folded


def csv_response(filename: str, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return StreamingHttpResponse(_chunks(columns, iter(rows)), content_type="text/csv; charset=utf-8", headers=headers)


def _chunks(columns: Sequence[str], rows: Iterator[Iterable[object]]) -> Iterator[str]:
    text = io.StringIO()
    text.write("\ufeff")  # the mark makes Excel read it as UTF-8
    writer = csv.writer(text)
    for row in chain([columns], rows):
        writer.writerow(map(as_cell, row))
        if text.tell() > 65_536:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()


def as_cell(value: object) -> str:
    """Text that a spreadsheet will not run as a formula, nor round as a long number."""
    if isinstance(value, datetime):
        return value.isoformat()
    text = (
        json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else "" if value is None else str(value)
    )
    risky = folded(text).startswith(("=", "+", "-", "@")) or (len(text) > 15 and text.isdecimal())
    return f"'{text}" if risky else text
