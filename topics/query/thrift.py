"""Reading the struct of an event."""

import base64
import io
import json
import math
import struct
from collections.abc import Mapping
from typing import Any

from thriftpy2.protocol.compact import TCompactProtocol
from thriftpy2.thrift import TException, TType

from topics.query.events import Structs, event_class, short_name

MAX_DEPTH = 64
_PLAIN = ["plain"]
_SAFE_INTEGER = 2**53
_LONGEST_NUMBER = 100  # bytes; an endless one would take quadratic time


def decode_event(structs: Structs, data: bytes) -> tuple[str, str] | None:
    """Its class and its JSON, as kafka-msg-agent words it. None if the definitions don't describe it."""
    if (name := event_class(data)) is None or short_name(name) not in structs:
        return None
    try:
        body = _Reader(structs, data[len(name) + 1 :]).value(TType.STRUCT, ["struct", short_name(name)], 0)
    except ValueError, KeyError, TypeError, EOFError, struct.error, TException:
        return None
    return name, json.dumps(body, ensure_ascii=False, separators=(",", ":"))


class _Reader:
    def __init__(self, structs: Structs, data: bytes) -> None:
        self.structs, self.stream, self.size = structs, io.BytesIO(data), len(data)
        self.continued = 0  # bytes in a row that say that a number goes on
        self.protocol = TCompactProtocol(self, decode_response=False)

    def read(self, size: int) -> bytes:
        """For the protocol."""
        if not 0 <= size <= self.size - self.stream.tell():
            raise EOFError
        data = self.stream.read(size)
        self.continued = self.continued + 1 if size == 1 and data[0] > 127 else 0
        if self.continued > _LONGEST_NUMBER:
            raise ValueError
        return data

    def value(self, wire_type: int, kind: list[Any], depth: int) -> Any:
        protocol = self.protocol
        if depth > MAX_DEPTH:
            raise ValueError
        if wire_type == TType.STRUCT:
            return self._struct(self.structs.get(kind[1], {}) if kind[0] == "struct" else {}, depth + 1)
        if wire_type in (TType.LIST, TType.SET):
            item_type, count = protocol._read_collection_begin()
            return [self.value(item_type, kind[1] if kind[0] == "list" else _PLAIN, depth + 1) for _ in range(count)]
        if wire_type == TType.MAP:
            key_type, item_type, count = protocol._read_map_begin()
            keys, items = kind[1:] if kind[0] == "map" else (_PLAIN, _PLAIN)
            pairs = (
                (self.value(key_type, keys, depth + 1), self.value(item_type, items, depth + 1)) for _ in range(count)
            )
            return {key if isinstance(key, str) else json.dumps(key): item for key, item in pairs}
        return self._scalar(wire_type, kind)

    def _scalar(self, wire_type: int, kind: list[Any]) -> Any:
        if wire_type == TType.BYTE:
            self.continued = 0
        if wire_type in (TType.STRING, TType.BINARY):
            data = self.read(self.protocol._read_size())
            return base64.b64encode(data).decode() if kind[0] == "binary" else data.decode(errors="replace")
        value = self.protocol._read_val(wire_type)
        if value is None:
            raise ValueError
        if kind[0] == "enum":
            return kind[1].get(str(value), "")
        inexact = not math.isfinite(value) if isinstance(value, float) else abs(value) > _SAFE_INTEGER
        return str(value) if inexact else value

    def _struct(self, fields: Mapping[str, list[Any]], depth: int) -> dict[str, Any]:
        found = {}
        self.protocol._read_struct_begin()
        while (header := self.protocol._read_field_begin())[1] != TType.STOP:
            name, kind = fields.get(str(header[2])) or (None, _PLAIN)
            value = self.value(header[1], kind, depth)
            if name:
                found[name] = value
        self.protocol._read_struct_end()
        return found
