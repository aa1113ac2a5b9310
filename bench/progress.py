"""One poll of 2,000 groups and 24,000 offsets, stored, beside Kafka's own ConsumerGroupCommand.

Before each poll every partition gets new records and every group commits, staying behind. So each row is written
again, and each needs a fetch for its lag in seconds, which the command doesn't give.
"""

import re
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from django.core.management import call_command

from bench.common import report, timed
from portal.celery import spare_the_collector
from tests.support.brokers import Broker
from tests.support.java import java
from tests.support.waiting import eventually
from topics.kafka import offsets, topics
from topics.kafka.layout import read_layout
from topics.kafka.values import NewTopic
from topics.kafka.wire import Wire
from topics.progress.models import Poll, Progress
from topics.progress.polling import poll
from topics.services.clusters import register_cluster
from workspaces.services.accounts import create_user

GROUPS, TOPICS, PARTITIONS, POLLS = 2000, 500, 6, 9
WARMING = 15  # rounds before those that count, in which Java compiles the broker's side
NAMES = [f"t{number}" for number in range(TOPICS)]
PER_ROUND = 4  # records on each partition


def advance(broker, names, groups):
    """Each group reads two topics, and stays one to three records behind."""
    places = [(name, number) for name in names for number in range(PARTITIONS)]
    producer = broker.producer(**{"linger.ms": 1000, "queue.buffering.max.messages": 0})
    for name, number in places * PER_ROUND:
        producer.produce(name, b"x" * 200, partition=number)
    assert not producer.flush(120)
    with Wire(broker.kafka.login(), 60) as wire:
        ends = offsets.look_up(wire, read_layout(wire), places, offsets.LATEST)
    broker.commit("g0", names[0], {0: 0})  # it waits while a new broker loads its coordinators
    waiting = []
    for group in range(groups):
        read = (names[group // 4], names[group // 4 ^ 1])
        at = [TopicPartition(name, n, ends[name, n] - 1 - group % 3) for name in read for n in range(PARTITIONS)]
        waiting += broker.admin.alter_consumer_group_offsets([ConsumerGroupTopicPartitions(f"g{group}", at)]).values()
    for each in waiting:
        each.result()


def created(broker, names):
    """Whether all of their partitions answer. A busy broker can let a creation time out."""
    with Wire(broker.kafka.login(), 60) as wire:
        topics.create(wire, [NewTopic(name, PARTITIONS, 1, {}) for name in names])
        layout = read_layout(wire, names)
        return len(offsets.look_up(wire, layout, dict(layout.places()), offsets.LATEST)) == len(names) * PARTITIONS


def polls(broker, cluster, groups):
    """Of a cluster with a topic for every four groups: all groups moving, the same with a sample, and none moving."""
    names = NAMES[: groups // 4]
    for start in range(0, len(names), 50):
        eventually(partial(created, broker, names[start:][:50]), 120)

    def one(*, moving=True, sampled=False):
        if moving:
            advance(broker, names, groups)
        Poll.objects.update(sampled_at=time.time() + (-30 if sampled else 60))
        return timed(lambda: poll(cluster.pk))

    for _ in range(WARMING):
        one()
    rounds = [(one(), one(sampled=True), one(moving=False)) for _ in range(POLLS)]
    stored = [each for row in Progress.objects.all() for each in row.standings]
    assert (len(stored), all(1 <= each.lag <= 3 for each in stored)) == (groups * 2 * PARTITIONS, True)
    assert all(each.unread_at for each in stored)
    return map(statistics.median, zip(*rounds, strict=True))


def command(broker, *arguments):
    """Gives its time and its output."""
    connection = broker.connection()
    account = f'username="{connection["username"]}" password="{connection["password"]}"'
    settings = broker.kafka.folder / "client.properties"
    settings.write_text(
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-512\n"
        f"sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required {account};\n"
    )
    where = ["--bootstrap-server", connection["bootstrap_servers"], "--command-config", settings, "--timeout", 60_000]
    tool = java("org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", *where, *arguments, quick_start=False)
    began = time.perf_counter()
    output = subprocess.run(tool, capture_output=True, text=True, check=True).stdout
    return (time.perf_counter() - began) * 1000, output


def main():
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder), tuned=False) as broker:
        admin = create_user(actor=None, username="poller", is_superuser=True)
        cluster = register_cluster(actor=admin, slug="stock", name="Stock", **broker.connection())
        spare_the_collector()  # as the worker does
        tenth, *_ = polls(broker, cluster, GROUPS // 10)
        moving, sampled, still = polls(broker, cluster, GROUPS)
        command(broker, "--describe", "--all-groups")  # its calls get to warm the broker too
        start_up = statistics.median(command(broker, "--describe", "--group", "g0")[0] for _ in range(3))
        whole, output = sorted(command(broker, "--describe", "--all-groups") for _ in range(3))[1]
    assert len(re.findall(r"^g\d+ +t\d+ ", output, re.MULTILINE)) == GROUPS * 2 * PARTITIONS
    peer = whole - start_up
    report("ConsumerGroupCommand, without Java's start-up", f"{peer / 1000:.1f} s, and {whole / 1000:.1f} s with it")
    for what, took in (
        ("One poll, stored, with every group moving and behind", moving),
        ("The same, with a sample for the history", sampled),
        ("One poll, with nothing changed", still),
    ):
        report(what, f"{took:.0f} ms = {peer / took:.1f} times as fast", "30")
    report("Ten times the groups and topics", f"{moving / tenth:.1f} times the {tenth:.0f} ms", "12")
