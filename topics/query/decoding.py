"""From a record's bytes to text: Avro and JSON Schema by the registry, Thrift by uploaded definitions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, Self

from topics.kafka import errors
from topics.models import Topic
from topics.query.events import Structs
from topics.query.models import Definitions
from topics.services.registries import registry_of
from topics.sync.reasons import explain
from workspaces.prepared import prepared

if TYPE_CHECKING:
    from topics.kafka.registry import Registry

_ENCODINGS = {"AVRO": "avro", "JSON": "json-schema"}


class Text(NamedTuple):
    text: str
    encoding: str  # "utf-8", "hex", "avro", "json-schema" or "thrift"
    schema: str = ""  # its ID in the registry, or a Thrift event's class


def plain(data: bytes) -> Text:
    try:
        return Text(data.decode(), "utf-8")
    except UnicodeDecodeError:
        return Text(data.hex(), "hex")


_uploaded = prepared(lambda topic, workspaces: Definitions.objects.filter(topic=topic, workspace__in=workspaces))


class Decoder:
    def __init__(self, registry: Registry | None = None, structs: Structs | None = None) -> None:
        self.registry, self.structs = registry, structs
        self.problem = ""  # why some records are shown undecoded
        self._unknown = {0}

    @classmethod
    def of(cls, topic: Topic, workspace_ids: Iterable[int] = ()) -> Self:
        """With the Thrift definitions of the topic's own workspace, or else of one of these."""
        uploaded = _uploaded(topic.pk, {topic.workspace_id, *workspace_ids})
        structs: Structs = {}
        for each in sorted(uploaded, key=lambda each: each.workspace_id == topic.workspace_id):
            structs |= each.structs
        return cls(registry_of(topic.cluster), structs)

    @property
    def is_active(self) -> bool:
        """Whether a record's text can differ from its bytes."""
        return bool(self.registry or self.structs)

    def unwrap(self, data: bytes) -> Text | None:
        """As JSON, if a schema describes it. Raises if the registry can't be asked."""
        if self.registry and len(data) >= 5 and data[0] == 0:
            if (schema_id := int.from_bytes(data[1:5])) in self._unknown:
                return None
            if (kind := self.registry.kind_of(schema_id)) not in _ENCODINGS:
                self._unknown.add(schema_id)
            elif (text := self.registry.to_json(kind, data)) is not None:
                return Text(text, _ENCODINGS[kind], str(schema_id))
        elif self.structs:
            from topics.query import thrift  # most processes go without its memory

            if event := thrift.decode_event(self.structs, data):
                return Text(event[1], "thrift", event[0])
        return None

    def show(self, data: bytes | None) -> Text | None:
        if data is None:
            return None
        try:
            return (None if self.problem else self.unwrap(data)) or plain(data)
        except errors.UnavailableError as error:
            self.problem = explain(error)
            return plain(data)

    def json(self, data: bytes | None) -> bytes:
        """What should be JSON, if the record is any."""
        found = self.unwrap(data) if data else None
        return found.text.encode() if found else data or b""
