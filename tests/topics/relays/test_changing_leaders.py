"""Forwarding on three brokers, while the leaders of its source and its destination change."""

import time

import pytest

from tests.support.operating import ONCE, layout, leaders
from tests.support.waiting import eventually
from topics.kafka import moves
from topics.kafka.wire import Wire

NAMES = ("orders.in", "orders.copy")


@pytest.fixture
def broker(trio):
    return trio


def test_each_record_is_copied_once_and_in_order(relaying, broker):
    source, copy = (relaying.topic(name, partitions=4, replicas=2) for name in NAMES)
    eventually(lambda: broker.topics().keys() >= set(NAMES))
    replicas = {(name, number): each for name in NAMES for number, each in enumerate(layout(broker, name))}
    path, producer, sent, seen = relaying.forward(source, copy), broker.producer(**ONCE), 0, set()
    relaying.until(path, state="running")
    with Wire(broker.kafka.login()) as wire:
        for _ in range(30):
            replicas = {place: each[::-1] for place, each in replicas.items()}
            assert not moves.reassign(wire, replicas)
            for step in range(40):
                producer.produce("orders.in", str(sent), str(sent % 20))
                sent += 1
                time.sleep(0.005)
                if step == 30:
                    moves.elect(wire, replicas)
            seen.add(tuple(leaders(broker, "orders.copy")))
    assert (producer.flush(60), len(seen) > 1) == (0, True)
    eventually(lambda: len(broker.records("orders.copy")) >= sent, 90)
    copies = [int(each.value()) for each in broker.records("orders.copy")]
    assert sorted(copies, key=lambda n: n % 20) == sorted(range(sent), key=lambda n: n % 20)
    relaying.until(path, state="running", delivered=sent, dead_letters=0)
