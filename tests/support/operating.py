"""Looking at replicas and throttles through a second client library, and keeping clients busy meanwhile."""

import json
import threading
from contextlib import closing, contextmanager, suppress

from confluent_kafka import admin

from tests.support.waiting import eventually
from topics.models import Cluster
from topics.reassignment.tending import tend

NAME = "orders.events"
CRAWL = 50_000  # bytes a second. Kafka still lets a megabyte of each partition through every ten seconds
# With more in flight, librdkafka can write a record twice when a leader changes (its issue 4953).
ONCE = {"enable.idempotence": True, "max.in.flight": 1}


def plan(*replicas, name=NAME, first=0):
    entries = [{"topic": name, "partition": n, "replicas": each} for n, each in enumerate(replicas, first)]
    return {"version": 1, "partitions": entries}


def layout(broker, name=NAME):
    return [each.replicas for _, each in sorted(broker.topics()[name].partitions.items())]


def leaders(broker, name=NAME):
    return [each.leader for _, each in sorted(broker.topics()[name].partitions.items())]


def throttles(broker):
    """Every one that is set, by broker or topic and key."""
    resources = [("broker", str(node)) for node in broker.nodes] + [("topic", name) for name in broker.topics()]
    found = {}
    for kind, name in resources:
        (entries,) = broker.admin.describe_configs([admin.ConfigResource(kind, name)]).values()
        for key, entry in entries.result().items():
            if "replication.throttled" in key and entry.source in (1, 2):
                found[name, key.replace(".replication.throttled", "")] = entry.value
    return found


def set_rate(broker, node, rate):
    how = admin.AlterConfigOpType.DELETE if rate is None else admin.AlterConfigOpType.SET
    entry = admin.ConfigEntry("leader.replication.throttled.rate", rate, incremental_operation=how)
    resource = admin.ConfigResource("broker", str(node), incremental_configs=[entry])
    broker.admin.incremental_alter_configs([resource])[resource].result()
    eventually(lambda: throttles(broker).get((str(node), "leader.rate")) == rate)


def work(world):
    """A round of each worker."""
    tend(Cluster.objects.get().pk)
    world.settle()


def reach(world, move, condition):
    found = {}

    def look():
        work(world)
        found.update(world.admin.get(f"reassignments/{move['id']}/"))
        return condition(found) or found["ended_at"]

    with suppress(AssertionError):
        eventually(look, 60)
    assert condition(found), json.dumps(found, indent=1)
    return found


def finish(world, move, state="done"):
    return reach(world, move, lambda found: found["state"] == state)


def placed(world, broker, *replicas, name=NAME, **fields):
    """A new topic, with its partitions on these brokers."""
    topic = world.topic(name, partitions=len(replicas), replicas=len(replicas[0]), **fields)
    if eventually(lambda: name in broker.topics() and layout(broker, name)) != list(replicas):
        finish(world, world.admin.post(f"topics/{topic}/reassignments/", plan=plan(*replicas, name=name), throttle=0))
    eventually(lambda: layout(broker, name) == list(replicas))
    return topic


def load(broker, name=NAME, partition=0):
    """Too much to arrive at a crawl."""
    broker.fill(name, [{"value": b"x" * 100_000, "partition": partition}] * 200)


@contextmanager
def busy(app, broker, name=NAME):
    """A producer and a consumer run meanwhile. Afterwards each record is there once, and was read."""
    producer, stop, sent, errors, read = app.producer(**ONCE), threading.Event(), [], [], set()

    def run():
        with closing(app.consumer("orders.busy")) as consumer:
            consumer.subscribe([name])
            while not stop.is_set() or not read >= set(sent):
                if not stop.is_set():
                    sent.append(b"#%d" % len(sent))
                    producer.produce(name, sent[-1], sent[-1], on_delivery=lambda error, _: errors.append(error))
                producer.poll(0)
                for message in consumer.consume(500, 0.02):
                    errors.append(message.error())
                    read.add(message.value())
                if any(errors):
                    return

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        eventually(lambda: b"#0" in read, 60)
        yield
        later = len(sent) + 10
        eventually(lambda: len(sent) > later or not thread.is_alive())
    finally:
        stop.set()
        thread.join(60)
    assert (producer.flush(60), [each for each in errors if each], read >= set(sent)) == (0, [], True)
    assert sorted(each.value() for each in broker.records(name) if each.value().startswith(b"#")) == sorted(sent)


def java_settings(broker):
    """For Kafka's own tools."""
    login = broker.kafka.login()
    module = "org.apache.kafka.common.security.scram.ScramLoginModule"
    jaas = f'{module} required username="{login.username}" password="{login.password}";'
    return f"security.protocol=SASL_PLAINTEXT\nsasl.mechanism={login.mechanism}\nsasl.jaas.config={jaas}\n"
