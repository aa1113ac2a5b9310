import json
import random
import time

import pytest
from confluent_kafka import Consumer, TopicPartition
from kafka.partitioner.default import murmur2

from tests.support.brokers import QUIET
from tests.support.waiting import eventually
from topics.relays import letters
from topics.relays.running import books, runner


def values(broker, topic):
    return [each.value() and each.value().decode() for each in broker.records(topic)]


def test_a_record_goes_once_to_each_destination_with_a_matching_route(relaying, broker):
    source, a, b = (relaying.topic(f"orders.{name}") for name in ("in", "a", "b"))
    rows = [{"type": "INSERT", "data": [{"oid": 4}, {"oid": "5"}]}, {"type": "DELETE", "data": [{"oid": 5}]}, {"x": 1}]
    broker.fill("orders.in", map(json.dumps, rows))
    routes = (a, ("data.oid", "=", "5")), (a, ("type", "like", "SER")), (b, ("type", "not in", "DELETE, DROP"))
    path = relaying.forward(source, *routes, start=False)
    assert relaying.owner.get(path)["state"] == "stopped"
    relaying.owner.post(f"{path}start/")
    relaying.until(path, state="running", read=3, delivered=3, unmatched=1, dead_letters=0)
    assert [list(map(json.loads, values(broker, topic))) for topic in ("orders.a", "orders.b")] == [rows[:2], rows[:1]]
    eventually(lambda: relaying.poll() or relaying.owner.get(path)["lag"] == 0)
    assert "data.oid = 5" in relaying.viewer.page(f"/relays/{path.split('/')[1]}/")


def test_a_record_is_kept_whole_on_javas_partition_and_aborted_ones_are_left(relaying, broker):
    source, copy = relaying.topic("orders.in", partitions=3), relaying.topic("orders.copy", partitions=5)
    producer = broker.producer(**{"transactional.id": "writer"})
    producer.init_transactions(20)
    for ending in (producer.abort_transaction, producer.commit_transaction):
        producer.begin_transaction()
        for number in range(60):
            headers = [("h", b"\xff"), ("h", None)]
            value = None if number == 7 else f"{ending.__name__}{number}"
            producer.produce(
                "orders.in", value, "k" * (number % 20), headers=headers, timestamp=int(time.time()) * 1000 + number
            )
        producer.flush()
        ending(20)
    relaying.until(relaying.forward(source, copy), delivered=60)

    def by_key(records):
        return sorted(((r.key(), r.value(), r.headers(), r.timestamp()) for r in records), key=lambda each: each[0])

    copies = broker.records("orders.copy")
    assert by_key(copies) == by_key(broker.records("orders.in"))
    assert [each.partition() for each in copies] == [(murmur2(each.key()) & 0x7FFFFFFF) % 5 for each in copies]


def test_unusable_records_are_counted_seen_retried_and_discarded(relaying, broker):
    source, copy, everything = (relaying.topic(f"orders.{name}") for name in ("in", "copy", "all"))
    broker.fill("orders.in", ['{"a":1}', "{broken", "[1]", {"key": "k"}, '{"a":2}'])
    path = relaying.forward(source, (copy, ("a", "in", [1, 2])), everything)
    relaying.until(path, read=5, dead_letters=3)
    assert values(broker, "orders.copy") == ['{"a":1}', '{"a":2}']
    tombstone, array, broken = relaying.developer.all(f"{path}dead-letters/")
    assert (broken["preview"], "no JSON" in array["reason"], "no value" in tombstone["reason"]) == (
        "{broken",
        True,
        True,
    )
    assert relaying.developer.get(f"dead-letters/{tombstone['id']}/")["key"] == "k"
    assert [each["preview"] for each in relaying.viewer.all(f"{path}dead-letters/")] == [None] * 3
    assert "{broken" in relaying.owner.page(f"/relays/{broken['relay']}/dead-letters/")
    assert "{broken" not in relaying.viewer.page(f"/relays/{broken['relay']}/dead-letters/")
    assert "{broken" in relaying.owner.page(f"/dead-letters/{broken['id']}/")
    assert relaying.owner.submit(f"/dead-letters/{array['id']}/discard/") == {}
    relaying.owner.patch(path, {"routes": [{"destination": copy}, {"destination": everything}]})
    assert relaying.owner.post(f"{path}dead-letters/retry/") == {"count": 2}
    relaying.until(path, dead_letters=0)
    assert values(broker, "orders.copy") == ['{"a":1}', '{"a":2}', "{broken", None]
    assert values(broker, "orders.all") == ['{"a":1}', "{broken", "[1]", None, '{"a":2}']


@pytest.mark.parametrize("limited", ["relay", "destination", "destination by hand"])
def test_a_record_that_is_too_large_is_kept_and_the_rest_flow(relaying, broker, limited):
    config = {"max.message.bytes": 2000} if limited == "destination" else {}
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy", config=config)
    if limited == "destination by hand":
        broker.configure("orders.copy", "max.message.bytes", "2000")
    large, small = random.Random(1).randbytes(4000).hex(), list(map(str, range(9)))
    broker.fill("orders.in", [*small[:4], large, *small[4:]])
    path = relaying.forward(source, copy, max_bytes=2000 if limited == "relay" else None)
    relaying.until(path, read=10, delivered=9, dead_letters=1)
    assert values(broker, "orders.copy") == small
    relaying.owner.post(f"{path}dead-letters/retry/")
    eventually(lambda: not relaying.owner.all(f"{path}dead-letters/")[0]["retry"])
    relaying.owner.patch(f"topics/{copy}/config/", {"max.message.bytes": 50_000})
    relaying.settle()
    relaying.owner.patch(path, {"max_bytes": None})
    relaying.owner.post(f"{path}dead-letters/retry/")
    relaying.until(path, dead_letters=0)
    assert values(broker, "orders.copy") == [*small, large]


def test_a_retry_that_is_cut_off_after_its_commit_is_not_sent_again(relaying, broker, monkeypatch):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", ["too long"])
    path = relaying.forward(source, copy, max_bytes=2)
    relaying.until(path, read=1, dead_letters=1)
    keep = books.keep
    monkeypatch.setattr(books, "keep", lambda relay, found=(), delivered=(): 1 / 0 if delivered else keep(relay, found))
    relaying.owner.patch(path, {"max_bytes": None})
    relaying.owner.post(f"{path}dead-letters/retry/")
    assert "ZeroDivisionError" in eventually(
        lambda: (found := relaying.until(path, dead_letters=0)["last_error"]).startswith("It failed") and found
    )
    assert values(broker, "orders.copy") == ["too long"]


def test_at_the_limit_of_dead_letters_it_pauses_and_loses_nothing(relaying, broker):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", [*["{broken"] * 1200, '{"a":1}'])
    path = relaying.forward(source, (copy, ("a", "=", 1)))
    assert relaying.until(path, state="paused", read=1000, dead_letters=1000)["problem"] == letters.too_many()
    assert "relay_halted" in relaying.owner.notifications()
    relaying.owner.post(f"{path}start/", 409)
    relaying.owner.post(f"{path}dead-letters/discard/")
    relaying.until(path, state="running", read=1201, delivered=1, dead_letters=200)


def test_it_starts_where_it_was_told_and_goes_on_where_it_stopped(relaying, broker):
    source, copy, timed = (relaying.topic(f"orders.{name}") for name in ("in", "copy", "timed"))
    now = int(time.time()) * 1000
    broker.fill("orders.in", [{"value": "old", "timestamp": now - 60_000}, {"value": "recent", "timestamp": now}])
    relaying.end()
    path = relaying.forward(source, copy, start_from="Latest ")
    broker.fill("orders.in", ["first"])
    relaying.begin()
    relaying.until(path, delivered=1)
    relaying.owner.post(f"{path}stop/")
    broker.fill("orders.in", ["second"])
    relaying.owner.post(f"{path}start/")
    relaying.until(path, delivered=2)
    relaying.until(relaying.forward(source, timed, start_from=str(now - 1000)), delivered=3)
    assert values(broker, "orders.copy") == ["first", "second"]


def test_records_that_retention_took_first_are_reported(relaying, broker):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    relaying.end()
    path = relaying.forward(source, copy, start_from="latest")
    broker.fill("orders.in", "abcde")
    broker.truncate("orders.in", 3)
    relaying.begin()
    relaying.until(path, missed=3, delivered=2)
    assert "relay_missed" in relaying.developer.notifications()


def test_it_stops_saying_why_when_a_grant_ends_or_an_ip_list_excludes_it(relaying, broker):
    source, copy = relaying.topic("orders.in"), relaying.topic("shipping.copy", "shipping")
    share = relaying.share(source, "consume")
    broker.fill("orders.in", ["a"])
    path = relaying.forward(source, copy, workspace="shipping")
    relaying.until(path, delivered=1)
    relaying.owner.patch(f"grants/{share}/", {"ips": ["10.1.2.3"]})
    relaying.settle()
    assert "IP list on orders.in (10.1.2.3)" in relaying.until(path, state="stopped")["problem"]
    relaying.owner.patch(f"grants/{share}/", {"ips": ["127.0.0.1"]})
    relaying.settle()
    broker.fill("orders.in", ["b"])
    relaying.neighbour.post(f"{path}start/")
    relaying.until(path, delivered=2)
    relaying.owner.delete(f"grants/{share}/")
    assert "no grant to consume orders.in" in relaying.until(path, state="stopped")["problem"]
    assert relaying.neighbour.notifications().count("relay_halted") == 2
    relaying.neighbour.post(f"{path}start/", 409)


def test_it_outlasts_the_rotation_of_its_credential(relaying, broker):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", ["a"])
    relaying.until(path := relaying.forward(source, copy), delivered=1)
    relaying.owner.post(f"credentials/{relaying.owner.ids('credentials/')[0]}/rotate/", retire_now=True)
    relaying.settle()
    broker.fill("orders.in", ["b"])
    relaying.until(path, state="running", delivered=2)
    assert values(broker, "orders.copy") == ["a", "b"]


@pytest.mark.parametrize("what", ["reads", "writes"])
def test_it_waits_through_a_stop_and_carries_on_by_itself(relaying, broker, what):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", ["a"])
    relaying.until(path := relaying.forward(source, copy), delivered=1)
    stop = relaying.admin.post("clusters/local/stop/", what=what, reason="Repairs", confirm="local")
    relaying.settle()
    broker.fill("orders.in", ["b"])
    assert "stopped" in relaying.until(path, state="running", delivered=1)["waiting"]
    relaying.admin.post(f"stops/{stop['id']}/resume/")
    relaying.settle()
    relaying.until(path, state="running", delivered=2, waiting="")
    assert values(broker, "orders.copy") == ["a", "b"]


def test_it_goes_on_after_kafka_fails_it_while_it_takes_its_partitions(relaying, broker, monkeypatch):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", ["one"])
    take_over, stranger = books.take_over, Consumer({"group.id": "unused"}, logger=QUIET)

    def failing(*_):
        monkeypatch.setattr(books, "take_over", take_over)
        stranger.get_watermark_offsets(TopicPartition("orders.in", 0), 0.01)

    monkeypatch.setattr(books, "take_over", failing)
    found = relaying.until(relaying.forward(source, copy), delivered=1)
    assert (found["last_error"].startswith("Kafka can't do this just now"), found["state"]) == (True, "running")


def test_a_thread_that_ends_by_itself_is_replaced(relaying, broker, monkeypatch):
    source, copy = relaying.topic("orders.in"), relaying.topic("orders.copy")
    broker.fill("orders.in", ["one"])
    keep_running = runner.keep_running
    monkeypatch.setattr(runner, "keep_running", lambda job: monkeypatch.setattr(runner, "keep_running", keep_running))
    relaying.until(relaying.forward(source, copy), delivered=1)
    assert (runner.keep_running, values(broker, "orders.copy")) == (keep_running, ["one"])
