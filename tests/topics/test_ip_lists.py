from contextlib import closing
from ipaddress import ip_address, ip_network

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from tests.support.clients import take
from topics import ip_lists


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("10.1.2.3;10.1.2.4, 10.1.2.3\r\n\r\n10.1.2.5 ", ["10.1.2.3", "10.1.2.4", "10.1.2.5"]),
        ("１０．１．２．３；10。1。2。*", ["10.1.2.3", "10.1.2.0/24"]),
        ("10.1.* 10.2.*.* 10.1.2.3/32 10.3.0.0/255.255.0.0", ["10.1.0.0/16", "10.2.0.0/16", "10.1.2.3", "10.3.0.0/16"]),
        ("2001:DB8:0::1 ::ffff:10.0.0.1", ["2001:db8::1", "10.0.0.1"]),
    ],
)
def test_a_list_is_read_as_people_type_it(typed, stored):
    assert ip_lists.parse([typed], cidr=True) == stored


@pytest.mark.parametrize(
    "typed",
    [
        "*",
        "*.*.*.*",
        "0.0.0.0/0",
        "0.0.0.0",
        "10.*.2.3",
        "10.1.2.1*",
        "10.1.2.*.*",
        "10.1.2",
        "10.1.2.256",
        "010.1.2.3",
        "10.1.2.3/24",
        "10.1.2.3-9",
        "10.1.2.3:9092",
        "localhost",
        "224.0.0.1",
        "fe80::1%eth0",
    ],
)
def test_what_kafka_would_never_match_is_refused_by_name(typed):
    with pytest.raises(ValidationError) as refusal:
        ip_lists.parse([f"10.0.0.1 {typed}"], cidr=True)
    assert typed in refusal.value.messages[0]


@given(st.lists(st.tuples(st.ip_addresses(v=4, network="10.0.0.0/22"), st.integers(27, 32)), min_size=1, max_size=6))
def test_expanding_gives_exactly_the_addresses_of_the_ranges(parts):
    networks = [ip_network(part, strict=False) for part in parts]
    stored = ip_lists.parse(map(str, networks), cidr=False)
    assert set(map(ip_address, ip_lists.hosts(tuple(stored), cidr=False))) == {a for each in networks for a in each}
    assert ip_lists.covers(stored, stored[:1])
    assert not ip_lists.covers(stored, [])


def test_an_ipv6_address_is_spelled_as_java_does():
    assert ip_lists.hosts(("2001:db8::1",), cidr=True) == ("2001:db8:0:0:0:0:0:1",)


@pytest.mark.parametrize("version", ["broker", "old_broker"], ids=["4.x", "3.9"])
def test_kafka_enforces_addresses_ranges_and_wildcards(people, request, version):
    people.register(request.getfixturevalue(version))
    grant, shipping = people.share(people.topic(), ips=["127.0.0.2"]), people.app("shipping")
    for ips, allowed in (("127.0.0.2", False), ("127.0.0.*", True), ("127.0.1.0/24", False), ("127.0.0.0/30", True)):
        people.owner.patch(f"grants/{grant}/", {"ips": ips})
        people.settle()
        assert (ips, shipping.can_write("orders.events")) == (ips, allowed)
    assert shipping.can_write("orders.events", transactional_id="shipping.tx")
    assert shipping.can_read("orders.events")


def test_without_cidr_more_than_256_addresses_are_refused_saying_why(people, old_broker):
    people.register(old_broker)
    answer = people.owner.post("grants/", 400, topic=people.topic(), workspace="shipping", ips=["10.0.0.0/23"])
    assert "can't match ranges" in answer["ips"][0]


def test_a_reading_consumer_sees_no_error_when_its_list_changes(world):
    grant, orders = world.share(world.topic(), "consume", ips=["127.0.0.1"]), world.app("orders")
    with closing(world.app("shipping").consumer("shipping.g")) as consumer:
        consumer.subscribe(["orders.events"])
        for ips in (["127.0.0.1", "10.0.0.9"], ["127.0.0.*"], []):
            orders.write("orders.events", "before")
            take(consumer)
            world.owner.patch(f"grants/{grant}/", {"ips": ips})
            world.settle()
            orders.write("orders.events", "after")
            assert take(consumer) == ["after"]
            consumer.commit(asynchronous=False)


def test_a_subscription_carries_its_list(world):
    asset = world.listed(permission="both")
    assert "ips" in world.subscribe(asset, "produce", 400, ips=["nope"])
    world.subscribed(asset, "produce", ips=["10.9.9.9"])
    assert not world.app("billing").can_write("orders.events")
