import socket

import pytest

from portal.local import certificates
from tests.support.brokers import Broker
from topics.models import Cluster


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
@pytest.mark.parametrize("version", ["broker", "old_broker"], ids=["4.x", "3.9"])
def test_the_whole_job_works_on_a_registered_cluster(people, request, version, tls):
    kafka = request.getfixturevalue(version)
    assert "password" not in people.register(kafka, tls=tls)
    asset = people.listed()
    people.app("orders").write("orders.events", "first", transactional_id="orders.tx")
    subscription, billing = people.subscribed(asset), people.app("billing")
    assert billing.connection["security_protocol"] == ("SASL_SSL" if tls else "SASL_PLAINTEXT")
    assert billing.read("orders.events", "billing.a") == ["first"]
    people.curator.post(f"subscriptions/{subscription['id']}/revoke/")
    people.settle()
    assert not billing.can_read("orders.events")
    people.owner.delete(f"topics/{asset['topic']}/?confirm=orders.events")
    people.sweep()
    assert (kafka.topics(), kafka.acls()) == ({}, set())


def test_the_admin_registers_a_cluster_from_addresses_as_people_paste_them(people, broker):
    address = broker.kafka.address(1)
    pasted = f" SASL_PLAINTEXT://{address.replace(':', '：')}；\n{address} "
    fields = broker.connection(bootstrap_servers=pasted)
    assert not people.admin.submit("/admin/topics/cluster/add/", slug="main", name="Main", **fields)
    cluster = people.admin.get("clusters/main/")
    assert cluster["bootstrap_servers"] == cluster["endpoints"][0]["bootstrap_servers"] == address
    assert broker.kafka.password not in str(Cluster.objects.values()) + str(people.audited("cluster"))
    assert "username" not in people.owner.get("clusters/main/")


@pytest.mark.parametrize(
    ("tls", "changes", "field", "words"),
    [
        (False, {"password": "wrong"}, "password", "refused the user name or password"),
        (False, {"security_protocol": "SASL_SSL"}, "security_protocol", "does not speak TLS"),
        (True, {"security_protocol": "SASL_PLAINTEXT"}, "security_protocol", "choose SASL_SSL"),
        (True, {"ca_certificate": ""}, "ca_certificate", "not trusted"),
        (True, {"ca_certificate": certificates.issue()[0].decode()}, "ca_certificate", "not trusted"),
        (True, {"ca_certificate": "hello"}, "ca_certificate", "PEM"),
        (False, {"bootstrap_servers": "localhost"}, "bootstrap_servers", "a host and a port"),
        (False, {"security_protocol": "PLAINTEXT"}, "security_protocol", "SASL_SSL"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_connection_test_names_what_is_wrong(people, broker, tls, changes, field, words):
    answer = people.admin.post("clusters/", 400, slug="a", name="A", **broker.connection(tls=tls, **changes))
    assert words in answer[field][0]
    assert not Cluster.objects.exists()


@pytest.mark.parametrize(("listens", "words"), [(False, "Nothing accepts"), (True, "did not answer in time")])
def test_a_closed_or_silent_port_is_named(people, broker, listens, words):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        fields = broker.connection(bootstrap_servers=f"127.0.0.1:{silent.getsockname()[1]}")
        assert words in people.admin.post("clusters/", 400, slug="a", name="A", **fields)["bootstrap_servers"][0]


def test_a_listener_without_the_mechanism_is_named(people, broker):
    fields = broker.connection(bootstrap_servers=broker.kafka.address(1, "CONTROLLER"))
    assert "sasl_mechanism" in people.admin.post("clusters/", 400, slug="a", name="A", **fields)


def test_the_documented_rights_are_needed_and_enough(people, broker):
    broker.set_password("portal", "its password")
    fields = broker.connection(username="portal", password="its password")
    assert "ALTER" in people.admin.post("clusters/", 400, slug="a", name="A", **fields)["username"][0]
    for operation in ("ALTER", "ALTER_CONFIGS"):
        broker.allow("portal", operation, "BROKER", "kafka-cluster")
    for operation in ("CREATE", "DELETE", "ALTER", "ALTER_CONFIGS", "READ"):
        broker.allow("portal", operation, "TOPIC", "*")
    broker.allow("portal", "READ", "GROUP", "*")
    people.admin.post("clusters/", slug="a", name="A", **fields)
    topic = people.topic()
    assert people.app("orders").can_write("orders.events")
    people.owner.delete(f"topics/{topic}/?confirm=orders.events")
    people.sweep()
    assert not broker.topics()


def test_a_cluster_with_no_authorizer_is_refused(people, tmp_path):
    with Broker(tmp_path, overrides={"authorizer.class.name": ""}) as open_to_all:
        answer = people.admin.post("clusters/", 400, slug="a", name="A", **open_to_all.connection())
    assert "no authorizer" in answer["bootstrap_servers"][0]


def test_a_cluster_is_registered_once_and_cant_be_pointed_at_another(world, broker, old_broker):
    assert (
        "already"
        in world.admin.post("clusters/", 400, slug="b", name="B", **broker.connection(tls=True))["bootstrap_servers"][0]
    )
    assert (
        "another cluster" in world.admin.patch("clusters/local/", old_broker.connection(), 400)["bootstrap_servers"][0]
    )
    world.admin.post("clusters/local/test/", 200)


def test_a_key_pasted_with_the_certificate_is_not_kept(world, broker):
    fields = broker.connection(tls=True, ca_certificate=(broker.kafka.folder / "keystore.pem").read_text())
    del fields["username"], fields["password"]
    world.admin.call("PUT", "clusters/local/endpoints/external/", fields)
    assert "PRIVATE" not in str(world.owner.get("clusters/local/"))
    assert world.connection("orders", "endpoint=external")["security_protocol"] == "SASL_SSL"
    world.admin.delete("clusters/local/endpoints/external/")
    world.admin.delete("clusters/local/endpoints/default/", 409)


def test_a_cluster_in_use_cant_be_removed(world):
    world.topic()
    world.admin.delete("clusters/local/", 409)
