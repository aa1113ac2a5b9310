"""Programs for the two Python clients. Each runs as it stands."""

from collections.abc import Mapping

from topics.snippets.client import IDENTITY_FILE, Client


def librdkafka_settings(client: Client) -> dict[str, object]:
    settings: dict[str, object] = {
        "bootstrap.servers": client.servers,
        "security.protocol": client.protocol,
        "message.max.bytes": client.message_bytes,
    }
    if client.mechanism:
        settings |= {
            "sasl.mechanism": client.mechanism,
            "sasl.username": client.username,
            "sasl.password": client.password,
        }
    else:
        settings |= {"ssl.certificate.location": IDENTITY_FILE, "ssl.key.location": IDENTITY_FILE}
    return settings | ({"ssl.ca.pem": client.ca_certificate} if client.ca_certificate else {})


def _settings(values: Mapping[str, object]) -> str:
    return "settings = {\n" + "".join(f"    {key!r}: {value!r},\n" for key, value in values.items()) + "}\n"


def confluent_kafka(client: Client) -> str:
    names = ", ".join(["Consumer"] * client.consumes + ["Producer"] * client.produces)
    program = f"from confluent_kafka import {names}\n\n{_settings(librdkafka_settings(client))}"
    if client.produces:
        program += f"""
producer = Producer({{**settings, 'enable.idempotence': True, 'partitioner': 'murmur2_random'}})
producer.produce({client.topic!r}, b'hello', on_delivery=lambda error, _: print(error or 'sent'))
producer.flush(30)
"""
    if client.consumes:
        program += f"""
consumer = Consumer({{
    **settings,
    'group.id': {client.group!r},
    'auto.offset.reset': 'earliest',
    'enable.auto.offset.store': False,  # commit only what was handled
    'fetch.max.bytes': {max(client.message_bytes, 52_428_800)},
}})
consumer.subscribe([{client.topic!r}])
while (message := consumer.poll(5)) is not None:
    if message.error():
        raise SystemExit(message.error())
    print(message.value())
    consumer.store_offsets(message)
consumer.close()
"""
    return program


def kafka_python(client: Client) -> str:
    names = ", ".join(["KafkaConsumer"] * client.consumes + ["KafkaProducer"] * client.produces)
    settings = {"bootstrap_servers": client.servers, "security_protocol": client.protocol}
    if client.mechanism:
        account = {"sasl_plain_username": client.username, "sasl_plain_password": client.password}
        settings |= {"sasl_mechanism": client.mechanism, **account}
    program = f"from kafka import {names}\n\n{_settings(settings)}"
    if client.protocol.endswith("SSL"):
        trust = f"settings['ssl_context'] = ssl.create_default_context(cadata={client.ca_certificate or None!r})\n"
        identity = "" if client.mechanism else f"settings['ssl_context'].load_cert_chain({IDENTITY_FILE!r})\n"
        program = f"import ssl\n\n{program}{trust}{identity}"
    if client.produces:
        program += f"""
producer = KafkaProducer(**settings, max_request_size={client.message_bytes})
producer.send({client.topic!r}, b'hello').get(30)
print('sent')
producer.close()
"""
    if client.consumes:
        program += f"""
consumer = KafkaConsumer(
    {client.topic!r},
    **settings,
    group_id={client.group!r},
    auto_offset_reset='earliest',
    isolation_level='read_committed',
    max_partition_fetch_bytes={client.message_bytes},
    consumer_timeout_ms=5000,
)
for message in consumer:
    print(message.value)
consumer.close()
"""
    return program
