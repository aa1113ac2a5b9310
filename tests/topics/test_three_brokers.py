"""What shows only on three brokers: leaders that change, and a broker that is down."""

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


def test_while_leaders_change_a_forward_copies_each_record_once_and_in_order(relaying, broker):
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


def test_all_records_come_each_time_and_with_a_broker_down_the_rest_is_shown_as_partial(people, broker):
    people.register(broker)
    topic = people.topic(partitions=10, replicas=1)
    broker.fill("orders.events", [{"value": str(number), "partition": number} for number in range(10)])
    broker.commit("orders.g", "orders.events", dict.fromkeys(range(10), 0))
    messages = f"topics/{topic}/messages/"

    def values(page):
        return sorted(int(each["value"]) for each in page["results"])

    def progress():
        people.poll()
        return people.owner.get(f"topics/{topic}/progress/")

    for order in ("oldest", "newest") * 10:
        assert values(people.owner.get(f"{messages}?order={order}")) == list(range(10))
    assert (progress()["partial"], progress()["results"][0]["lag"]) == (False, 10)

    lost = sorted(number for number, each in broker.topics()["orders.events"].partitions.items() if each.leader == 3)
    broker.stop(3, gently=True)
    (row,) = eventually(
        lambda: (found := progress())["results"][0]["incomplete"] and found["partial"] and found["results"], 60
    )
    assert ([each["partition"] for each in row["partitions"] if each["lag"] is None], row["lag"]) == (
        lost,
        10 - len(lost),
    )
    page = people.owner.get(messages)
    assert (page["partial"], page["unavailable"], sorted(values(page) + lost)) == (True, lost, list(range(10)))
    for path in (f"/topics/{topic}/progress/", f"/topics/{topic}/messages/rows/"):
        assert "This is partial" in people.owner.page(path)

    broker.start()
    rest = page["next"].partition("/api/v1/")[2]
    assert values(eventually(lambda: not (found := people.owner.get(rest))["partial"] and found, 60)) == lost


def test_promise_6_live_means_on_all_of_them_and_one_may_be_down(people, broker):
    people.register(broker)
    topic = people.topic(partitions=3, sync_replication=True)
    assert broker.overrides("orders.events")["min.insync.replicas"] == "3"
    shipping = people.app("shipping")
    for round_ in range(6):
        if round_ == 4:
            people.owner.patch(f"topics/{topic}/config/", {"min.insync.replicas": 2})
            people.settle()
            broker.stop(3, gently=True)
        grant = people.share(topic, "produce")
        assert people.owner.get(f"grants/{grant}/")["sync"] == "live"
        shipping.write("orders.events", *"abcdef")
        people.owner.delete(f"grants/{grant}/")
        people.settle()
        assert not shipping.can_write("orders.events")
    people.sweep()
    assert not people.audited("credential.acls_repaired")
    assert not people.owner.get(f"topics/{topic}/")["missing"]
