"""A record as the API, an export and a page give it."""

import re
from typing import Any

import msgspec
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from topics.kafka.records import Record
from topics.query.decoding import Decoder, plain
from topics.query.search import moment_of

PREVIEW_CHARACTERS = 300
MAX_SHOWN = 300_000  # characters of one value on a page
# What would look like nothing, or like something else: controls, format marks, odd spaces, spaces at a line's end.
_UNSEEN = re.compile(r"[^\n -~]| (?=\n|\Z)|\A |\n\Z")
_BLANKS = "\u034f\u115f\u1160\u2800\u3164\uffa0"


def describe(record: Record, decoder: Decoder) -> dict[str, Any]:
    key, value, moment = decoder.show(record.key), decoder.show(record.value), moment_of(record.timestamp)
    return {
        "partition": record.partition,
        "offset": record.offset,
        "timestamp": moment and timezone.localtime(moment).isoformat(timespec="milliseconds"),
        "timestamp_ms": record.timestamp,
        "timestamp_type": "LogAppendTime" if record.append_time else "CreateTime",
        "key": key and key.text,
        "key_encoding": key and key.encoding,
        "value": value and value.text,
        "encoding": value and value.encoding,
        "schema": (value and value.schema) or None,
        "headers": [_header(*each) for each in record.headers],
    }


def _header(name: bytes, data: bytes | None) -> dict[str, Any]:
    value = None if data is None else plain(data)
    return {
        "key": name.decode(errors="backslashreplace"),
        "value": value and value.text,
        "encoding": value and value.encoding,
    }


def visible(text: str) -> SafeString:
    """Escaped for a page, with each unseen character spelled out in a mark that no text can imitate."""
    parts, at = [], 0
    for match in _UNSEEN.finditer(text):
        character = match[0]
        silent = character in _BLANKS or "\ufe00" <= character <= "\ufe0f"
        if character.isspace() or not character.isprintable() or silent:
            parts += [escape(text[at : match.start()]), f"<mark>{ord(character):02X}</mark>"]
            at = match.end()
    return mark_safe("".join(parts) + escape(text[at:]))  # noqa: S308


def formatted(text: str) -> str | None:
    """Indented, with every number, escape and repeated key as it was written. None if it is no JSON."""
    try:
        return msgspec.json.format(text, indent=2) if text.count("[") + text.count("{") < 20_000 else None
    except ValueError, RecursionError:
        return None


def hex_dump(data: bytes) -> str:
    rows = ((at, data[at : at + 16]) for at in range(0, min(len(data), MAX_SHOWN // 5), 16))
    return "\n".join(f"{at:08x}  {row.hex(' '):<47}  {re.sub(rb'[^ -~]', b'.', row).decode()}" for at, row in rows)
