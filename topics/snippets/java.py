"""Settings for clients on Kafka's Java library."""

import json

from topics.kafka import properties
from topics.snippets.client import Client


def login_module(client: Client) -> str:
    account = f"username={json.dumps(client.username)} password={json.dumps(client.password)}"
    return f"org.apache.kafka.common.security.scram.ScramLoginModule required {account};"


def security(client: Client) -> dict[str, object]:
    settings: dict[str, object] = {
        "security.protocol": client.protocol,
        "sasl.mechanism": client.mechanism,
        "sasl.jaas.config": login_module(client),
    }
    if client.ca_certificate:
        settings |= {"ssl.truststore.type": "PEM", "ssl.truststore.certificates": client.ca_certificate}
    return settings


def producing(client: Client) -> dict[str, object]:
    limits = {"max.request.size": client.message_bytes, "buffer.memory": max(2**25, 2 * client.message_bytes)}
    return dict(limits) if client.produces else {}


def consuming(client: Client) -> dict[str, object]:
    settings = {"group.id": client.group, "auto.offset.reset": "earliest", "isolation.level": "read_committed"}
    return {**settings, "max.partition.fetch.bytes": client.message_bytes} if client.consumes else {}


def everything(client: Client) -> dict[str, object]:
    return {"bootstrap.servers": client.servers} | security(client) | producing(client) | consuming(client)


def properties_file(client: Client) -> str:
    return properties.dumps(everything(client))
