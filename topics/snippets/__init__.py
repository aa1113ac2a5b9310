"""Ready client settings, in each format that teams ask for."""

from collections.abc import Callable
from typing import NamedTuple

from topics.snippets import java, python
from topics.snippets.client import Client


class Format(NamedTuple):
    label: str
    filename: str
    write: Callable[[Client], str]


FORMATS = {
    "properties": Format("Properties", "client.properties", java.properties_file),
    "confluent-kafka": Format("Python: confluent-kafka", "confluent_client.py", python.confluent_kafka),
    "kafka-python": Format("Python: kafka-python", "kafka_python_client.py", python.kafka_python),
}
