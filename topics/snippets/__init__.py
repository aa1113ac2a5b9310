"""Ready client settings, in each format that teams ask for."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from topics.snippets import flink, java, kcat, python
from topics.snippets.client import Client


class Format(NamedTuple):
    label: str
    filename: str
    write: Callable[[Client], str]


FORMATS = {
    "properties": Format("Properties", "client.properties", java.properties_file),
    "console": Format("Kafka's console commands", "console.sh", java.console_commands),
    "jaas": Format("JAAS file", "kafka_client_jaas.conf", java.jaas_file),
    "java": Format("Java", "Client.java", java.program),
    "spring-boot": Format("Spring Boot", "application.properties", java.spring_boot),
    "streams": Format("Kafka Streams", "streams.properties", java.streams),
    "confluent-kafka": Format("Python: confluent-kafka", "confluent_client.py", python.confluent_kafka),
    "kafka-python": Format("Python: kafka-python", "kafka_python_client.py", python.kafka_python),
    "kcat": Format("kcat", "kcat.sh", kcat.script),
    "flink-json": Format("Flink SQL: JSON", "table.sql", partial(flink.table, form="json")),
    "flink-canal-json": Format("Flink SQL: canal-json", "table.sql", partial(flink.table, form="canal-json")),
    "canal": Format("Canal", "canal.properties", java.canal),
}
