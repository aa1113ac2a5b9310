"""Stock Kafka clients, as a team's application would use them."""

import time
from contextlib import closing

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer

from tests.support.brokers import QUIET, client_settings

_REFUSALS = {
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
    KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
    KafkaError._AUTHENTICATION,
}


class RefusedError(Exception):
    """Kafka said no. A timeout is never taken for that."""


def _raise(error):
    raise RefusedError(error) if error.code() in _REFUSALS else AssertionError(error)


class App:
    def __init__(self, connection):
        self.connection = connection
        self.settings = client_settings(connection)

    def _client(self, kind, settings):
        def on_error(error):
            if error.code() == KafkaError._AUTHENTICATION:
                raise RefusedError(error)

        return kind(self.settings | {"error_cb": on_error} | settings, logger=QUIET)

    def producer(self, **settings):
        return self._client(Producer, {"linger.ms": 0, "retry.backoff.ms": 20} | settings)

    def consumer(self, group, **settings):
        quick = {"fetch.wait.max.ms": 20, "auto.offset.reset": "earliest", "enable.auto.commit": False}
        quick |= {"session.timeout.ms": 6000, "heartbeat.interval.ms": 1000}
        return self._client(Consumer, {"group.id": group} | quick | settings)

    def write(self, topic, *values, transactional_id=None, **settings):
        errors = []
        producer = self.producer(**settings, **({"transactional.id": transactional_id} if transactional_id else {}))
        try:
            if transactional_id:
                producer.init_transactions(20)
                producer.begin_transaction()
            for value in values or ["hello"]:
                producer.produce(topic, value, on_delivery=lambda error, _: errors.append(error))
            if transactional_id:
                producer.commit_transaction(20)
            assert any(producer.flush(0.1) == 0 for _ in range(200))
        except KafkaException as error:
            _raise(error.args[0])
        for error in filter(None, errors):
            _raise(error)

    def read(self, topic, group, count=1):
        with closing(self.consumer(group)) as consumer:
            consumer.subscribe([topic])
            values = take(consumer, count)
            consumer.commit(asynchronous=False)
            return values

    def can_write(self, topic, **options):
        return _succeeds(lambda: self.write(topic, **options))

    def can_read(self, topic, group=None):
        """The topic must hold a record."""
        group = group or f"{self.connection['group_prefix']}{time.time_ns()}"
        return _succeeds(lambda: self.read(topic, group))


def take(consumer, count=1):
    values, deadline = [], time.monotonic() + 25
    while len(values) < count:
        assert time.monotonic() < deadline, f"only {values} arrived"
        if (message := consumer.poll(0.05)) is not None:
            if message.error():
                _raise(message.error())
            values.append(message.value().decode())
    return values


def _succeeds(attempt):
    try:
        attempt()
    except RefusedError:
        return False
    return True
