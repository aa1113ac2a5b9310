"""From a JSON Schema or an Avro schema to a flat list of fields. Pure: no reference is ever fetched."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote

MAX_FIELDS, MAX_LEVELS = 2000, 20


class Field(NamedTuple):
    path: str  # as conditions write it
    type: str
    required: bool
    description: str


def of_json_schema(schema: Any) -> list[Field]:
    return _flatten(schema, partial(_json_shape, schema))


def of_avro(schema: Any) -> list[Field]:
    return _flatten(schema, partial(_avro_shape, {}))


class _Shape(NamedTuple):
    types: list[str]
    children: list[tuple[str, Any, bool, str]]  # name, schema, whether it is required, description


def _flatten(root: Any, shape_of: Callable[[Any, int], _Shape]) -> list[Field]:
    """A schema that refers to itself is followed once."""
    found: dict[str, Field] = {}
    budget = itertools.count()

    def walk(shape: _Shape, prefix: str, above: tuple[int, ...]) -> None:
        for name, schema, required, about in shape.children:
            if id(schema) in above or next(budget) >= MAX_FIELDS:
                continue
            inner = shape_of(schema, 0)
            path, kind = prefix + name, " | ".join(dict.fromkeys(inner.types)) or "any"
            found.setdefault(path, Field(path, kind[:200], required, str(about)[:500]))
            if len(above) < MAX_LEVELS:
                walk(inner, f"{path}.", (*above, id(schema)))

    walk(shape_of(root, 0), "", ())
    return list(found.values())


def _merged(shapes: Iterable[_Shape], *, optional: bool) -> _Shape:
    types, children = [], []
    for shape in shapes:
        types += shape.types
        children += [(name, node, required and not optional, about) for name, node, required, about in shape.children]
    return _Shape(types, children)


def _within(container: str, shape: _Shape) -> _Shape:
    return _Shape([f"{container}<{' | '.join(dict.fromkeys(shape.types)) or 'any'}>"], shape.children)


def resolve(root: Any, reference: str) -> Any:
    """None for one that leads outside the document, or nowhere."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    try:
        for step in unquote(reference).split("/")[1:]:
            root = root[int(step) if isinstance(root, list) else step.replace("~1", "/").replace("~0", "~")]
    except KeyError, IndexError, TypeError, ValueError:
        return None
    return root


def _json_shape(root: Any, start: Any, depth: int) -> _Shape:
    seen: set[int] = set()

    def shape(node: Any, depth: int) -> _Shape:
        if not isinstance(node, dict) or id(node) in seen or len(seen) > 200 or depth > MAX_LEVELS:
            return _Shape([], [])
        seen.add(id(node))
        named = node.get("type") or ["object"] * ("properties" in node)
        types = [str(each) for each in (named if isinstance(named, list) else [named])]
        required = set(map(str, node["required"])) if isinstance(node.get("required"), list) else set()
        children = [
            (name, child, name in required, child.get("description", "") if isinstance(child, dict) else "")
            for name, child in node.get("properties", {}).items()
        ]
        parts = [_Shape([each for each in types if each != "array"], children)]
        if "array" in types:
            parts.append(_within("array", shape(node.get("items"), depth + 1)))
        if isinstance(node.get("$ref"), str):
            parts.append(shape(resolve(root, node["$ref"]), depth + 1))
        for key in ("allOf", "anyOf", "oneOf"):
            parts.append(_merged((shape(each, depth + 1) for each in node.get(key, ())), optional=key != "allOf"))
        return _merged(parts, optional=False)

    return shape(start, depth)


def _avro_shape(named: dict[str, Any], node: Any, depth: int) -> _Shape:
    if isinstance(node, list):
        return _merged((_avro_shape(named, each, depth + 1) for each in node), optional=False)
    if isinstance(node, str):
        known = named.get(node.rpartition(".")[2])
        return _avro_shape(named, known, depth + 1) if known and depth < MAX_LEVELS else _Shape([node], [])
    kind = node["type"]
    if kind == "array":
        return _within(kind, _avro_shape(named, node["items"], depth + 1))
    if kind == "map":
        return _within(kind, _avro_shape(named, node["values"], depth + 1))._replace(children=[])
    if "name" not in node or kind not in ("record", "enum", "fixed"):
        return _Shape([node["logicalType"]], []) if "logicalType" in node else _avro_shape(named, kind, depth + 1)
    named[node["name"].rpartition(".")[2]] = node
    fields = [(each["name"], each, "default" not in each, each.get("doc", "")) for each in node.get("fields", ())]
    return _Shape([kind], [(name, _typed(each), *rest) for name, each, *rest in fields])  # type: ignore[misc]


def _typed(field: dict[str, Any]) -> Any:
    """The same object each time for one field, by which a record that holds itself is noticed."""
    return field.setdefault("_type", [field["type"]])


def differences(old: Sequence[Field], new: Sequence[Field]) -> dict[str, list[str]]:
    before, after = ({each.path: (each.type, each.required) for each in side} for side in (old, new))
    return {
        "added": [path for path in after if path not in before],
        "removed": [path for path in before if path not in after],
        "changed": [path for path in after if before.get(path, after[path]) != after[path]],
    }
