"""A Confluent-compatible Schema Registry, which is only read."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from typing import Any, cast

import httpx2
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.schema_registry.json_schema import JSONDeserializer

from topics.kafka.errors import Problem, UnavailableError
from topics.kafka.values import RegistryLogin

_NO_SUBJECTS = {"subject.name.strategy": lambda context, name: None}


class Registry:
    def __init__(self, login: RegistryLogin) -> None:
        account = {"basic.auth.user.info": f"{login.username}:{login.password}"} if login.username else {}
        self._client = SchemaRegistryClient({"url": login.url, "timeout": 2, "max.retries": 0, **account})
        self._kinds: dict[int, str] = {}
        self._avro = AvroDeserializer(self._client, conf=dict(_NO_SUBJECTS))
        # The text stays as it was written. Validating it would fetch whatever URL a schema refers to.
        self._json = JSONDeserializer(
            None, schema_registry_client=self._client, conf=_NO_SUBJECTS | {"validate": False}, json_decode=bytes.decode
        )

    def subjects(self) -> list[str]:
        with _translated():
            if not isinstance(found := self._client.get_subjects(), list):
                raise ValueError
            return found

    def kind_of(self, schema_id: int) -> str | None:
        """AVRO, JSON or PROTOBUF. None if there is no such schema."""
        if schema_id not in self._kinds:
            with _translated(missing_ok=True):
                self._kinds[schema_id] = self._client.get_schema(schema_id).schema_type or "AVRO"
        return self._kinds.get(schema_id)

    def latest(self, subject: str) -> tuple[str, str] | None:
        """The kind and the text of a subject's newest schema."""
        with _translated(missing_ok=True):
            self._client.clear_latest_caches()
            schema = self._client.get_latest_version(subject).schema
            return schema.schema_type or "AVRO", schema.schema_str or ""
        return None

    def to_json(self, kind: str, data: bytes) -> str | None:
        """None for a record that its schema doesn't describe."""
        try:
            if kind == "JSON":
                return cast(str, self._json(data))
            return json.dumps(_plain(self._avro(data)), ensure_ascii=False, separators=(",", ":"), default=str)
        except httpx2.HTTPError, SchemaRegistryError:
            raise UnavailableError(Problem.NO_REGISTRY, "a schema that another refers to can't be read") from None
        except Exception:  # arbitrary bytes fail in arbitrary ways
            return None


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def _translated(*, missing_ok: bool = False) -> Iterator[None]:
    try:
        yield
    except SchemaRegistryError as error:
        if not (missing_ok and error.http_status_code == 404):
            raise UnavailableError(Problem.NO_REGISTRY, f"HTTP {error.http_status_code}") from None
    except (httpx2.HTTPError, ValueError, KeyError, TypeError) as error:
        raise UnavailableError(Problem.NO_REGISTRY, type(error).__name__) from None


@lru_cache(maxsize=32)
def registry_at(login: RegistryLogin) -> Registry:
    """One for each process, so that a schema is fetched once."""
    return Registry(login)
