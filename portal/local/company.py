"""The demo's company, as demo.toml describes it."""

import random
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

COMPANY = tomllib.loads(Path(__file__).with_name("demo.toml").read_text(encoding="utf-8"))
TOPICS = {topic["name"]: topic for topic in COMPANY["topics"]}
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_dice = random.Random()  # noqa: S311


def event_of(topic: str, number: int) -> dict[str, Any]:
    """Its first field is its key."""
    event: dict[str, Any] = {}
    for path, (_about, *values) in TOPICS[topic]["fields"].items():
        parent, _dot, name = path.rpartition(".")
        (event.setdefault(parent, {}) if parent else event)[name] = _value(values, number)
    return event


def schema_of(topic: str) -> dict[str, Any]:
    root = _object()
    for path, (about, *values) in TOPICS[topic]["fields"].items():
        parent, _dot, name = path.rpartition(".")
        holder = _add(root, parent, _object()) if parent else root
        _add(holder, name, {"type": _TYPES[type(_value(values, 0))], "description": about})
    return root


def _object() -> dict[str, Any]:
    return {"type": "object", "properties": {}, "required": []}


def _add(holder: dict[str, Any], name: str, field: dict[str, Any]) -> Any:
    holder["required"] = list(dict.fromkeys([*holder["required"], name]))
    return holder["properties"].setdefault(name, field)


def _value(values: list[Any], number: int) -> object:
    match values:
        case ["#"]:
            return number
        case ["@"]:
            return datetime.now(UTC).isoformat(timespec="seconds")
        case [float(low), float(high)]:
            return round(_dice.uniform(low, high), 2)
        case [int(low), int(high)]:
            return _dice.randint(low, high)
    return _dice.choice(values)
