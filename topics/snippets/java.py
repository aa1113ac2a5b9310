"""Settings for clients on Kafka's Java library."""

import json
from shlex import quote

from topics.kafka import properties
from topics.snippets.client import IDENTITY_FILE, Client


def login_module(client: Client, package: str = "") -> str:
    module = "plain.PlainLoginModule" if client.mechanism == "PLAIN" else "scram.ScramLoginModule"
    account = f"username={_quoted(client.username)} password={_quoted(client.password)}"
    return f"{package}org.apache.kafka.common.security.{module} required {account};"


def _quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def security(client: Client) -> dict[str, object]:
    settings: dict[str, object] = {"security.protocol": client.protocol}
    if client.mechanism:
        settings |= {"sasl.mechanism": client.mechanism, "sasl.jaas.config": login_module(client)}
    else:
        settings |= {"ssl.keystore.type": "PEM", "ssl.keystore.location": IDENTITY_FILE}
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


def console_commands(client: Client) -> str:
    where = f"--bootstrap-server {quote(client.servers)} --topic={quote(client.topic)}"
    lines = ["# Save the properties as client.properties first."]
    if client.produces:
        lines.append(f"kafka-console-producer.sh {where} --producer.config client.properties")
    if client.consumes:
        lines.append(f"kafka-console-consumer.sh {where} --consumer.config client.properties --from-beginning")
    return "\n".join(lines) + "\n"


def jaas_file(client: Client) -> str:
    if not client.mechanism:
        return "// A client with a certificate needs no JAAS file.\n"
    return (
        "// Start Java with -Djava.security.auth.login.config=kafka_client_jaas.conf,\n"
        "// and leave sasl.jaas.config out of the client's properties.\n"
        f"KafkaClient {{\n  {login_module(client)}\n}};\n"
    )


def program(client: Client) -> str:
    codec = "org.apache.kafka.common.serialization"
    body = [f"settings.put({_literal(key)}, {_literal(value)});" for key, value in everything(client).items()]
    if client.produces:
        body += [
            "try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {",
            f'    producer.send(new ProducerRecord<>({_literal(client.topic)}, "hello")).get();',
            '    System.out.println("sent");',
            "}",
        ]
    if client.consumes:
        body += [
            "try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {",
            f"    consumer.subscribe(List.of({_literal(client.topic)}));",
            "    consumer.poll(Duration.ofSeconds(10)).forEach(record -> System.out.println(record.value()));",
            "}",
        ]
    packages = (
        "java.time.*",
        "java.util.*",
        "org.apache.kafka.clients.consumer.*",
        "org.apache.kafka.clients.producer.*",
        f"{codec}.*",
    )
    return "".join(f"import {package};\n" for package in packages) + (
        "\npublic class Client {\n"
        "    public static void main(String[] arguments) throws Exception {\n"
        "        var settings = new Properties();\n" + "".join(f"        {line}\n" for line in body) + "    }\n}\n"
    )


def _literal(value: object) -> str:
    return json.dumps(str(value))


def spring_boot(client: Client) -> str:
    sections = {
        "properties": security(client),
        "producer.properties": producing(client),
        "consumer.properties": consuming(client),
    }
    settings: dict[str, object] = {"spring.kafka.bootstrap-servers": client.servers}
    for section, values in sections.items():
        # Spring would expand a placeholder in a group's name.
        settings |= {
            f"spring.kafka.{section}[{key}]": str(value).replace("${", "\\${") for key, value in values.items()
        }
    return properties.dumps(settings | {"spring.kafka.template.default-topic": client.topic})


def streams(client: Client) -> str:
    name = client.application_id or f"{client.prefix}app"
    advice = f"# A job with state makes its own topics. Ask for the application prefix {name}- first.\n"
    settings = {"application.id": name, "bootstrap.servers": client.servers, "processing.guarantee": "exactly_once_v2"}
    limits = {
        "producer.max.request.size": client.message_bytes,
        "consumer.max.partition.fetch.bytes": client.message_bytes,
    }
    return ("" if client.application_id else advice) + properties.dumps(settings | security(client) | limits)


def canal(client: Client) -> str:
    settings = {"bootstrap.servers": client.servers, "acks": "all"} | security(client) | producing(client)
    server = properties.dumps(
        {"canal.serverMode": "kafka"} | {f"kafka.{key}": value for key, value in settings.items()}
    )
    instance = properties.dumps({"canal.mq.topic": client.topic, "canal.mq.partition": 0})
    return f"# canal.properties\ncanal.mq.flatMessage=true\n{server}\n# instance.properties\n{instance}"
