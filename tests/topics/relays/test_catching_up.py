"""A forward that is far behind reads through `Backlog`. Nothing in what it delivers may show that."""

import json
import os
import threading
import time
from copy import copy as copy_of

import psutil
import pytest

from tests.support.waiting import eventually
from topics.kafka import backlog, sending
from topics.kafka import relaying as clients
from topics.kafka.layout import read_layout
from topics.kafka.wire import Wire


@pytest.fixture
def hurried(monkeypatch):
    """Gives the sizes of the stretches that were read that way. Small fetches stand in for a long backlog."""
    sizes, verdicts = [], backlog._Stretch.verdicts
    monkeypatch.setattr(clients, "FAR_BEHIND", 1000)
    monkeypatch.setattr(backlog, "_FETCH_BYTES", 1)
    monkeypatch.setattr(backlog, "_FEWEST_LEFT", 500)
    monkeypatch.setattr(
        backlog._Stretch, "verdicts", lambda self, route: sizes.append(len(self)) or verdicts(self, route)
    )
    return sizes


def helpers():
    found = psutil.process_iter(["ppid", "cmdline"])
    return [
        each
        for each in found
        if each.info["ppid"] == os.getpid() and "topics.kafka.sifting" in (each.info["cmdline"] or ())
    ]


def numbered(numbers):
    return ({"key": str(n % 50), "value": json.dumps({"n": n, "odd": n % 2})} for n in numbers)


def numbers(broker, name="copy"):
    return [json.loads(each.value())["n"] for each in broker.records(f"orders.{name}")]


def test_every_kind_of_batch_is_copied_whole_and_in_order_and_live_records_follow(relaying, broker, hurried):
    source, copy = relaying.topic("orders.in", partitions=3), relaying.topic("orders.copy")
    now = int(time.time()) * 1000
    for codec in ("none", "gzip", "snappy", "lz4", "zstd"):
        producer = broker.producer(**{"transactional.id": codec, "compression.type": codec, "batch.num.messages": 700})
        producer.init_transactions(20)
        for ending in (producer.commit_transaction, producer.abort_transaction):
            producer.begin_transaction()
            for n in range(3000):
                headers = [("p", str(n % 3)), ("é", b"\xff"), ("é", None)][: 1 + n % 4]
                key, value = [None, "", f"k{n}"][n % 7 % 3], [None, "", f"{codec} {ending.__name__} {n}"][n % 5 % 3]
                producer.produce("orders.in", value, key, n % 3, headers=headers, timestamp=now - n * 997)
            producer.flush()
            ending(20)
    path = relaying.forward(source, copy)
    relaying.until(path, read=15_000, delivered=15_000)
    assert sum(hurried) > 10_000
    broker.fill("orders.in", ({"value": "live", "partition": n, "headers": [("p", str(n))]} for n in range(3)))
    relaying.until(path, read=15_003, delivered=15_003)

    def by_partition(topic):
        found = [(r.headers(), r.key(), r.value(), r.timestamp()) for r in broker.records(topic)]
        return sorted(found, key=lambda each: each[0][0])

    assert by_partition("orders.copy") == by_partition("orders.in")
    eventually(lambda: relaying.poll() or relaying.owner.get(path)["lag"] == 0)


def test_the_brokers_stamps_are_kept(relaying, broker, hurried):
    source = relaying.topic("orders.in", config={"message.timestamp.type": "LogAppendTime"})
    broker.fill("orders.in", ({"value": "x", "timestamp": 5} for _ in range(5000)), **{"batch.num.messages": 300})
    relaying.until(relaying.forward(source, relaying.topic("orders.copy")), delivered=5000)
    assert sum(hurried) > 3000
    stamps = [[each.timestamp()[1] for each in broker.records(f"orders.{name}")] for name in ("in", "copy")]
    assert stamps[0] == stamps[1]


@pytest.mark.parametrize("obstacle", ["small batches", "a header's name"])
def test_the_consumer_takes_over_where_the_backlog_gives_up(relaying, broker, hurried, obstacle):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", numbered(range(6000)), **{"batch.num.messages": 300})
    if obstacle == "small batches":
        broker.fill("orders.in", numbered(range(6000, 9000)), **{"batch.num.messages": 1})
    else:
        name = type("NotUtf8", (str,), {"encode": lambda *_: b"\xff"})("x")
        with Wire(broker.kafka.login()) as wire:
            sending.send(wire, read_layout(wire), ("orders.in", 0), None, b'{"odd": 1}', [(name, b"")])
        broker.fill("orders.in", numbered(range(6000, 9000)))
    relaying.until(relaying.forward(source, (copy, ("odd", "=", "1"))), delivered=4500, dead_letters=obstacle[0] == "a")
    assert 3000 < sum(hurried) < 7000
    assert numbers(broker) == list(range(1, 9000, 2))


@pytest.mark.parametrize(
    ("config", "odd_one", "reason"),
    [
        ({"max.message.bytes": "100000"}, {"key": "k", "value": "x" * 200_000}, "too large for orders.copy"),
        ({"cleanup.policy": "compact"}, {"value": "x"}, "has no key"),
    ],
)
def test_a_record_that_the_destination_cannot_take_becomes_a_dead_letter(
    relaying, broker, hurried, config, odd_one, reason
):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy", config=config)
    broker.fill(
        "orders.in", [*numbered(range(4000)), odd_one, *numbered(range(4000, 8000))], **{"batch.num.messages": 300}
    )
    path = relaying.forward(source, copy)
    relaying.until(path, delivered=8000, dead_letters=1)
    (letter,) = relaying.owner.all(f"{path}dead-letters/")
    assert (sum(hurried) > 6000, reason in letter["reason"], numbers(broker)) == (True, True, list(range(8000)))


def test_a_failure_in_the_middle_repeats_and_skips_nothing(relaying, broker, hurried, monkeypatch):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", numbered(range(9000)), **{"batch.num.messages": 300})
    fetch, calls = backlog.fetch, []

    def failing(wire, *arguments):
        calls.append(wire)
        if len(calls) == 3:
            wire._brokers.clear()  # as if the leader had gone
        return fetch(wire, *arguments)

    monkeypatch.setattr(backlog, "fetch", failing)
    relaying.until(relaying.forward(source, copy), delivered=9000)
    assert (len(calls), sum(hurried) > 1000, numbers(broker)) == (3, True, list(range(9000)))


def test_helpers_that_die_cost_no_record_and_the_next_backlog_gets_new_ones(relaying, broker, hurried, monkeypatch):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", numbered(range(60_000)), **{"batch.num.messages": 300})
    take, killed = backlog.Backlog.take, []

    def after_a_killing(self, seconds):
        if hurried and not killed:
            killed.extend(helpers())
            for each in killed:
                each.kill()
        return take(self, seconds)

    monkeypatch.setattr(backlog.Backlog, "take", after_a_killing)
    monkeypatch.setattr(clients, "_SECONDS_BETWEEN_BACKLOGS", 0)
    relaying.until(relaying.forward(source, copy), delivered=60_000)
    assert (bool(killed), sum(hurried) > 40_000, numbers(broker)) == (True, True, list(range(60_000)))
    eventually(lambda: not helpers() and not any(each.is_running() for each in killed))


def test_forwards_that_share_the_helpers_each_go_by_their_own_routes(relaying, broker, hurried):
    source, copy, even, every = (relaying.topic(f"orders.{name}") for name in ("in", "copy", "even", "every"))
    broker.fill("orders.in", numbered(range(20_000)), **{"batch.num.messages": 300})
    one = relaying.forward(source, (copy, ("odd", "=", "1")))
    other = relaying.forward(source, (even, ("odd", "=", "0")), every, name="other")
    relaying.until(one, delivered=10_000)
    relaying.until(other, delivered=30_000)
    assert sum(hurried) > 30_000
    found = [numbers(broker, name) for name in ("copy", "even", "every")]
    assert found == [list(range(1, 20_000, 2)), list(range(0, 20_000, 2)), list(range(20_000))]


def test_it_pauses_at_the_record_for_which_there_is_no_room(relaying, broker, hurried):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    records = list(numbered(range(6000)))
    records[3001:3001] = ["{broken"] * 1001
    broker.fill("orders.in", records)
    path = relaying.forward(source, (copy, ("odd", "=", "1")))
    relaying.until(path, state="paused", dead_letters=1000, read=4001)
    assert (bool(hurried), numbers(broker)) == (True, list(range(1, 3001, 2)))
    relaying.owner.post(f"{path}dead-letters/discard/")
    relaying.until(path, delivered=3000, dead_letters=1)
    assert numbers(broker) == list(range(1, 6000, 2))


def test_a_second_process_that_joins_meanwhile_takes_its_share(relaying, broker, hurried, monkeypatch):
    source, copy = relaying.topic("orders.in", partitions=4), relaying.topic("orders.copy")
    broker.fill("orders.in", numbered(range(40_000)), **{"batch.num.messages": 100})
    take, readers = backlog.Backlog.take, set()

    def slowly(self, seconds):
        readers.add(threading.get_ident())
        time.sleep(0.5 * (len(readers) < 2))
        return take(self, seconds)

    monkeypatch.setattr(backlog.Backlog, "take", slowly)
    path = relaying.forward(source, copy)
    eventually(lambda: hurried)
    second = copy_of(relaying)
    second.begin()
    try:
        relaying.until(path, delivered=40_000)
    finally:
        second.end()
    assert (len(readers), sorted(numbers(broker))) == (2, list(range(40_000)))
