"""An ordinary producer and consumer, for the demo's traffic."""

from collections import deque
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from typing import Any

from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError as ClientError

from topics.kafka.values import Login

__all__ = ["ClientError", "consume", "produce"]


def _settings(login: Login) -> dict[str, Any]:
    return {
        "bootstrap_servers": list(login.addresses),
        "security_protocol": "SASL_PLAINTEXT",
        "sasl_mechanism": login.mechanism,
        "sasl_plain_username": login.username,
        "sasl_plain_password": login.password,
    }


def produce(login: Login, topic: str, records: Iterable[tuple[bytes, bytes]]) -> None:
    with closing(KafkaProducer(**_settings(login), delivery_timeout_ms=40_000)) as producer:
        for key, value in records:
            producer.send(topic, value, key).get(45)


def consume(login: Login, topic: str, group: str, most: int | None) -> None:
    with closing(KafkaConsumer(topic, **_settings(login), group_id=group, auto_offset_reset="earliest")) as consumer:
        deque(islice(consumer, most), maxlen=0)
