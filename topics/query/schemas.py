"""A topic's fields: from the Schema Registry, or from a JSON Schema that an owner gives."""

import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from topics.kafka import errors
from topics.models import Cluster, Grant, Topic
from topics.query import fields
from topics.query.conditions import UNUSABLE
from topics.query.models import Schema
from topics.query.services import recent
from topics.services.grants import require_usable
from topics.services.registries import registry_of
from topics.sync.reasons import explain
from workspaces.errors import ConflictError, UnavailableError, invalid
from workspaces.links import path_to
from workspaces.locks import try_lock
from workspaces.models import User
from workspaces.writes import exclusive, record, reload

logger = logging.getLogger(__name__)
MAX_SCHEMA, MAX_EXAMPLE, MAX_NESTING = 1024 * 1024, 20_000, 60


def parse_schema(text: str) -> list[fields.Field]:
    from jsonschema import Draft7Validator, SchemaError, validators  # large, and seldom needed

    if len(text) > MAX_SCHEMA:
        raise invalid("schema", _("A schema has at most 1 MB."))
    try:
        schema = json.loads(text, parse_constant=int)
    except json.JSONDecodeError as error:
        place = {"line": error.lineno, "column": error.colno, "cause": error.msg}
        raise invalid("schema", _("This is not JSON. Line %(line)d, column %(column)d: %(cause)s.") % place) from None
    except ValueError, RecursionError:
        raise invalid("schema", _("This is not JSON, or it is nested too deeply.")) from None
    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise invalid("schema", _('A JSON Schema is an object, such as {"type": "object", "properties": {}}.'))
    _check_references(schema, schema, 0)
    if not _is_storable(schema):
        raise invalid("schema", _("It holds a character or a number that cannot be stored, such as \\u0000."))
    try:
        validators.validator_for(schema, Draft7Validator).check_schema(schema, format_checker=None)
        found = fields.of_json_schema(schema)
    except SchemaError as error:
        place = {"path": error.json_path, "cause": error.message[:200]}
        raise invalid("schema", _("This is not a valid JSON Schema. At %(path)s: %(cause)s.") % place) from None
    except AttributeError, TypeError:  # a reference to a part that is no schema
        found = []
    if not found and not schema.keys() & {"type", "$schema"}:
        raise invalid("schema", _("This describes no fields. Is it a record? It belongs under Example, then."))
    if len(found) >= fields.MAX_FIELDS:
        raise invalid("schema", _("A schema describes fewer than %d fields.") % fields.MAX_FIELDS)
    return found


def _is_storable(schema: Any) -> bool:
    try:
        return b"\\u0000" not in json.dumps(schema, ensure_ascii=False, allow_nan=False).encode().replace(b"\\\\", b"")
    except ValueError:
        return False


def _check_references(root: Any, node: Any, depth: int) -> None:
    if depth > MAX_NESTING:
        raise invalid("schema", _("This is not JSON, or it is nested too deeply."))
    if isinstance(node, dict) and isinstance(target := node.get("$ref"), str) and fields.resolve(root, target) is None:
        raise invalid("schema", _("“%s” leads nowhere in this file, and the portal fetches nothing.") % target[:200])
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        _check_references(root, child, depth + 1)


def owned(actor: User, topic: Topic) -> Topic:
    topic = reload(actor, topic, "workspace", "cluster")
    if not topic.is_owned_by(actor):
        raise PermissionDenied(_("Only an owner of the topic may do this."))
    require_usable(topic)
    return topic


def set_schema(*, actor: User, topic: Topic, schema: str | None = None, example: str | None = None) -> Schema:
    """What isn't given stays. With an empty schema, the registry's applies."""
    topic = owned(actor, topic)
    if example and len(example) > MAX_EXAMPLE:
        raise invalid("example", _("An example has at most %d characters.") % MAX_EXAMPLE)
    changes: dict[str, Any] = {} if example is None else {"example": example}
    if schema:
        changes |= {"origin": Schema.Origin.OWNER, "is_avro": False, "text": schema, "flat": parse_schema(schema)}
    elif schema is not None:
        changes |= _from_registry(topic) or {"origin": "", "is_avro": False, "text": "", "flat": []}
    with exclusive():
        actor.forget_rights()
        return _save(actor, owned(actor, topic), changes)


def infer_schema(*, actor: User, topic: Topic) -> str:
    """A draft from recent records. It holds none of their values, and nothing is saved."""
    from genson import SchemaBuilder

    page = recent(actor=actor, topic=owned(actor, topic), purpose="inferred", limit=200)
    builder, count = SchemaBuilder(schema_uri="http://json-schema.org/draft-07/schema#"), 0
    for each in page.found.records:
        shown = page.decoder.show(each.value)
        with suppress(*UNUSABLE):
            if shown and isinstance(value := json.loads(shown.text), dict):
                builder.add_object(value)
                count += 1
    if not count:
        raise ConflictError(_("None of the topic's recent records is a JSON object."))
    return json.dumps(builder.to_schema(), indent=2, ensure_ascii=False)


def _from_registry(topic: Topic) -> dict[str, Any] | None:
    try:
        found = (registry := registry_of(topic.cluster)) and registry.latest(f"{topic.name}-value")
    except errors.KafkaError as error:
        raise UnavailableError(explain(error)) from None
    if not found or found[0] not in ("AVRO", "JSON") or len(found[1]) > MAX_SCHEMA:
        return None
    kind, text = found
    try:
        flat = (fields.of_avro if kind == "AVRO" else fields.of_json_schema)(json.loads(text))
    except (*UNUSABLE, LookupError, TypeError, AttributeError):
        return None
    if not _is_storable(json.loads(text)):
        return None
    return {"origin": Schema.Origin.REGISTRY, "is_avro": kind == "AVRO", "text": text, "flat": flat}


def follow_registry(cluster: Cluster) -> None:
    """For a worker. An owner's own schema wins over the registry's."""
    with try_lock("schemas", cluster.pk) as held:
        try:
            subjects = set(registry.subjects()) if held and (registry := registry_of(cluster)) else set()
            active = cluster.topics.filter(state=Topic.State.ACTIVE).exclude(schema__origin=Schema.Origin.OWNER)
            for topic in active.select_related("workspace") if subjects else ():
                found = f"{topic.name}-value" in subjects and _from_registry(topic)
                if found and Schema.of(topic).text != found["text"]:
                    with exclusive():
                        if active.filter(pk=topic.pk).exists():
                            _save(None, topic, found)
        except (errors.KafkaError, UnavailableError) as error:
            logger.warning("The Schema Registry of %s can't be read: %s", cluster, error)


def _save(actor: User | None, topic: Topic, changes: Mapping[str, Any]) -> Schema:
    schema = Schema.of(topic)
    old = schema.fields
    for name, value in changes.items():
        setattr(schema, name, value)
    schema.save()
    news = {kind: paths for kind, paths in fields.differences(old, schema.fields).items() if paths}
    record(actor, "topic.fields_set", topic, after={"origin": schema.origin, "example": bool(schema.example), **news})
    if old and news:
        wording = {"added": _("Added: %s."), "removed": _("Removed: %s."), "changed": _("Changed: %s.")}
        detail = " ".join(wording[kind] % ", ".join(paths) for kind, paths in news.items())
        holders = topic.grants.standing().exclude(kind=Grant.Kind.OWN).values_list("workspace", flat=True)
        notify(team_of(*holders), Event.FIELDS_CHANGED, topic, path_to("topic-fields", topic.pk), detail)
    return schema
