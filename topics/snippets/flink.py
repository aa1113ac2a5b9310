"""A table for Flink SQL."""

import re

from topics.snippets import java
from topics.snippets.client import Client

_SHADED = "org.apache.flink.kafka.shaded."


def table(client: Client, form: str) -> str:
    settings = java.everything(client)
    if client.mechanism:
        settings["sasl.jaas.config"] = java.login_module(client, _SHADED)
    options = {"connector": "kafka", "topic": client.topic, "format": form} | {
        f"properties.{key}": value for key, value in settings.items()
    }
    options |= {"scan.startup.mode": "group-offsets"} if client.consumes else {}
    if client.produces:  # for exactly-once, where Flink's own timeout of an hour is more than a stock broker allows
        options |= {
            "sink.transactional-id-prefix": f"{client.prefix}flink",
            "properties.transaction.timeout.ms": 900_000,
        }
    lines = ",\n".join(f"  '{key}' = '{_escaped(value)}'" for key, value in options.items())
    return (
        f"-- For flink-sql-connector-kafka. With the plain connector, take “{_SHADED}” out.\n"
        f"CREATE TABLE `{re.sub(r'[^A-Za-z0-9]', '_', client.topic)}` (\n"
        "  id BIGINT,\n  name STRING -- put the records' own fields here\n"
        f") WITH (\n{lines}\n);\n"
    )


def _escaped(value: object) -> str:
    return str(value).replace("'", "''")
