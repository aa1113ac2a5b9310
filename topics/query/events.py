"""dapeng's events: a class name, a zero byte, then a struct in Thrift's compact protocol."""

import re
from typing import Any

# A struct, by its name without namespace, maps each tag to a field's name and type. A type is one of
# ["plain"], ["binary"], ["enum", labels by number], ["struct", name], ["list", type] and ["map", type, type].
Structs = dict[str, dict[str, list[Any]]]
_CLASS = re.compile(rb"[A-Za-z_][\w.$]{0,500}\x00")


def event_class(data: bytes | None) -> str | None:
    found = _CLASS.match(data or b"")
    return found[0][:-1].decode() if found else None


def short_name(name: str) -> str:
    return name.rpartition(".")[2]
