"""The promises of docs/promises.md, by number. The races of number 6 are in test_races.py."""

import json
import logging
import re
from contextlib import closing

import pytest

from tests.support.brokers import Broker
from tests.support.clients import App, take
from tests.support.waiting import eventually
from topics.kafka import acls
from topics.models import Cluster, Credential, Grant, Topic
from topics.sync import creation


class CrashError(Exception):
    pass


def crash(*args, **kwargs):
    raise CrashError


def test_1_new_acls_are_added_before_old_ones_go(world, broker, monkeypatch):
    grant = world.share(world.topic(), "produce")
    at_deletion, delete = [], acls.delete
    monkeypatch.setattr(acls, "delete", lambda *args: at_deletion.append(eventually(both)) or delete(*args))

    def both():
        return {operation for _, operation, *_ in broker.acls("shipping")} == {"READ", "WRITE"}

    world.owner.patch(f"grants/{grant}/", {"permission": "consume"})
    world.settle()
    assert at_deletion == [True]
    assert {operation for _, operation, *_ in broker.acls("shipping")} == {"READ"}


def test_1_a_group_reading_two_topics_goes_on_with_one_when_the_other_is_revoked(world):
    revoked = world.share(world.topic("orders.a"), "consume")
    world.share(world.topic("orders.b"), "consume")
    orders = world.app("orders")
    with closing(world.app("shipping").consumer("shipping.g")) as consumer:
        consumer.subscribe(["orders.a", "orders.b"])
        orders.write("orders.b", "before")
        take(consumer)
        world.owner.delete(f"grants/{revoked}/")
        world.settle()
        orders.write("orders.b", "after")
        assert (
            eventually(lambda: (got := consumer.poll(0.1)) is not None and not got.error() and got.value()) == b"after"
        )


def test_2_strangers_users_topics_and_acls_are_left_alone(world, broker):
    broker.create_topic("theirs")
    broker.set_password("stranger", "secret")
    topic = world.topic()
    foreign = {("stranger", "READ", "TOPIC", "orders.events"), ("orders", "READ", "TOPIC", "theirs")}
    for acl in foreign:
        broker.allow(*acl)
    world.sweep()
    world.owner.delete(f"topics/{topic}/?confirm=orders.events")
    world.sweep()
    assert (broker.acls(), set(broker.topics()), broker.users()) == (foreign, {"theirs"}, {"stranger", "orders"})


@pytest.mark.parametrize("clash", ["user", "acl", "group"])
def test_2_a_name_that_is_in_use_on_the_cluster_is_refused_and_points_to_adoption(world, broker, clash):
    broker.create_topic("theirs")
    root = App(broker.connection())
    root.write("theirs")
    if clash == "user":
        broker.set_password("orders", "theirs")
    elif clash == "acl":
        broker.allow("orders", "READ", "TOPIC", "theirs")
    else:
        root.read("theirs", "orders.legacy")
    before = broker.acls(), broker.users()
    world.topic()
    world.sweep()
    connection = world.connection("orders")
    assert (connection["sync"], "password" in connection) == ("failed", False)
    assert "adopt" in connection["sync_error"]
    assert [grant["sync"] for grant in world.owner.all("grants/")] == ["failed"]
    assert (broker.acls(), broker.users()) == before
    assert "sync_failed" in world.owner.notifications()
    if clash == "user":
        App(broker.connection(username="orders", password="theirs")).producer().list_topics(timeout=10)


def test_2_a_refused_credential_can_be_tried_again_once_the_cause_is_gone(world, broker):
    broker.set_password("orders", "theirs")
    world.topic()
    broker.remove_user("orders")
    world.owner.post(f"credentials/{world.owner.ids('credentials/')[0]}/retry/")
    assert world.app("orders").can_write("orders.events")


def test_2_a_topic_that_a_stranger_made_meanwhile_is_never_taken_for_ours(world, broker):
    topic = world.owner.post("topics/", workspace="orders", name="orders.events")["id"]
    asset = world.publish(topic)
    broker.create_topic("orders.events", **world.owner.get(f"topics/{topic}/")["config"])
    world.settle()
    found = world.owner.get(f"topics/{topic}/")
    assert (found["state"], found["sync"], "adopt" in found["sync_error"]) == ("failed", "failed", True)
    assert world.owner.get(f"assets/{asset['id']}/")["state"] == "unavailable"
    world.owner.delete(f"topics/{topic}/?confirm=orders.events")
    world.sweep()
    assert (set(broker.topics()), broker.acls()) == ({"orders.events"}, set())


def test_2_our_own_topic_and_user_are_recognized_after_a_crash(world, broker, monkeypatch):
    topic = world.owner.post("topics/", workspace="orders", name="orders.events")["id"]
    for place in ("topics.sync.credentials._prove", "topics.sync.creation._record_creation"):
        with monkeypatch.context() as patch, pytest.raises(CrashError):
            patch.setattr(place, crash)
            world.settle()
    world.settle()
    assert world.owner.get(f"topics/{topic}/")["sync"] == "live"
    assert creation.MARKER_KEY not in broker.overrides("orders.events")
    assert world.app("orders").can_write("orders.events")


def test_3_an_empty_database_deletes_nothing(world, broker):
    world.topic()
    before = broker.acls()
    for model in (Grant, Topic, Credential):
        model.objects.all().delete()
    world.sweep()
    assert (set(broker.topics()), broker.acls(), broker.users()) == ({"orders.events"}, before, {"orders"})


def test_3_deleting_spares_another_topic_that_took_the_name(world, broker):
    topic = world.topic()
    broker.delete_topics("orders.events")
    broker.create_topic("orders.events")
    world.owner.delete(f"topics/{topic}/?confirm=orders.events")
    world.settle()
    assert (world.owner.get(f"topics/{topic}/")["state"], set(broker.topics())) == ("deleted", {"orders.events"})


def test_3_a_read_that_is_refused_never_means_absent(people, broker):
    broker.set_password("portal", "its password")
    for resource, name in (("BROKER", "kafka-cluster"), ("TOPIC", "*"), ("GROUP", "*")):
        broker.allow("portal", "ALL", resource, name)
    people.register(broker, username="portal", password="its password")
    topic = people.topic()
    broker.allow("portal", "ALL", "TOPIC", "orders.events", verdict="DENY")
    people.sweep()
    people.owner.patch(f"topics/{topic}/config/", {"flush.ms": 5})
    people.sweep()
    found = people.owner.get(f"topics/{topic}/")
    assert (found["state"], found["missing"], found["sync"]) == ("active", False, "failed")
    assert "lacks a right" in found["sync_error"]
    assert people.app("orders").can_write("orders.events")


def test_4_a_key_set_by_hand_stays_when_another_is_changed_here(world, broker):
    topic = world.topic()
    broker.configure("orders.events", "segment.ms", "600000")
    broker.configure("orders.events", "max.message.bytes", "2000000")
    world.owner.patch(f"topics/{topic}/config/", {"retention.ms": 3_600_000})
    world.sweep()
    assert broker.overrides("orders.events") == {
        "segment.ms": "600000",
        "max.message.bytes": "2000000",
        "retention.ms": "3600000",
    }
    assert "This topic, by hand" in world.viewer.page(f"/topics/{topic}/config/")


def test_5_acls_changed_by_hand_are_repaired_and_audited(world, broker):
    grant = world.share(world.topic(), "consume")
    world.owner.delete(f"grants/{grant}/")
    world.settle()
    before = broker.acls()
    broker.remove_acls("orders")
    broker.allow("shipping", "READ", "TOPIC", "orders.events")
    world.sweep()
    assert broker.acls() == before
    assert {entry["object_name"] for entry in world.audited("credential.acls_repaired")} == {"orders", "shipping"}


@pytest.mark.parametrize("meddling", ["removed", "new password", "new password, same iterations"])
def test_5_a_credential_changed_by_hand_is_repaired_and_audited(world, broker, meddling):
    world.topic()
    app = world.app("orders")
    if meddling == "removed":
        broker.remove_user("orders")
    else:
        broker.set_password("orders", "by hand", 4099 if "same" in meddling else 4096)
    eventually(lambda: not app.can_write("orders.events"))
    world.sweep()
    assert app.can_write("orders.events")
    assert len(world.audited("credential.repaired")) == 1


@pytest.mark.parametrize(("choice", "hours"), [("accept", 9000), ("revert", 72)])
def test_5_a_config_changed_by_hand_waits_for_a_person(world, broker, choice, hours):
    topic, by_hand = world.topic(), str(9000 * 3_600_000)
    broker.configure("orders.events", "retention.ms", by_hand)
    world.sweep()
    world.sweep()
    assert broker.overrides("orders.events")["retention.ms"] == by_hand
    assert world.owner.get(f"topics/{topic}/")["drift"] == {"retention.ms": by_hand}
    assert world.owner.notifications() == ["drift"]
    assert not world.owner.submit(f"/topics/{topic}/{choice}-drift/")
    world.sweep()
    found = world.owner.get(f"topics/{topic}/")
    assert (found["drift"], found["retention_hours"], found["sync"]) == ({}, hours, "live")
    assert broker.overrides("orders.events")["retention.ms"] == str(hours * 3_600_000)


@pytest.mark.parametrize(("choice", "state"), [("accept", "deleted"), ("revert", "active")])
def test_5_a_vanished_topic_waits_for_a_person(world, broker, choice, state):
    topic = world.topic()
    broker.delete_topics("orders.events")
    world.sweep()
    assert (world.owner.get(f"topics/{topic}/")["missing"], broker.topics()) == (True, {})
    world.admin.post(f"topics/{topic}/{choice}-drift/")
    world.settle()
    assert world.owner.get(f"topics/{topic}/")["state"] == state
    assert world.app("orders").can_write("orders.events") == (choice == "revert")


def test_5_a_strangers_topic_under_our_name_is_not_opened_by_our_acls(world, broker):
    world.topic()
    broker.delete_topics("orders.events")
    broker.create_topic("orders.events")
    world.sweep()
    assert not world.app("orders").can_write("orders.events")


def test_5_a_sweep_that_finds_nothing_writes_nothing(world, django_assert_max_num_queries):
    world.subscribed(world.listed())
    with django_assert_max_num_queries(40) as queries:
        world.sweep()
    assert not [query["sql"] for query in queries if not re.match(r"(QUERY = .)?SELECT", query["sql"])]


def test_6_an_acl_written_just_before_a_crash_is_still_removed_on_revocation(world, broker, monkeypatch):
    topic = world.topic()
    world.connection("shipping")
    grant = world.owner.post("grants/", topic=topic, workspace="shipping")["id"]
    with monkeypatch.context() as patch, pytest.raises(CrashError):
        patch.setattr(acls, "read", crash)
        world.settle()
    eventually(lambda: broker.acls("shipping"))
    world.owner.delete(f"grants/{grant}/")
    world.settle()
    assert not broker.acls("shipping")


def test_6_a_bad_topic_delays_no_other(world, broker):
    bad, good = (world.owner.post("topics/", workspace="orders", name=name)["id"] for name in ("orders.a", "orders.b"))
    Topic.objects.filter(pk=bad).update(replicas=3)
    world.settle()
    assert [world.owner.get(f"topics/{pk}/")["sync"] for pk in (bad, good)] == ["failed", "live"]


def test_6_another_cluster_at_the_same_address_is_not_written_to(world, broker, caplog):
    caplog.set_level(logging.DEBUG)
    Cluster.objects.update(kafka_id="the-one-that-was-here")
    topic = world.topic()
    assert (broker.topics(), broker.users()) == ({}, set())
    assert world.owner.get(f"topics/{topic}/")["sync"] == "pending"
    assert "another cluster" in world.admin.get("clusters/local/")["problem"]
    assert broker.kafka.password not in caplog.text + json.dumps(world.auditor.all("audit/"))


def test_6_an_approval_while_kafka_is_down_goes_live_when_it_returns(people, tmp_path):
    with Broker(tmp_path) as broker:
        people.register(broker)
        subscription = people.subscribe(people.listed())
        people.settle()
        broker.stop(gently=True)
        people.curator.post(f"requests/{subscription['request']}/approve/")
        people.sweep()
        found = people.subscriber.get(f"subscriptions/{subscription['id']}/")
        assert (found["state"], found["sync"], "not answering" in found["sync_error"]) == ("active", "pending", True)
        assert people.admin.notifications() == ["cluster_down"]
        assert "not answering" in people.owner.page(f"/topics/{found['topic']}/config/")
        people.owner.post("topics/", 201, workspace="orders", name="orders.meanwhile")
        broker.start()
        people.settle()
        assert people.subscriber.get(f"subscriptions/{subscription['id']}/")["sync"] == "live"
        assert ("billing", "READ", "TOPIC", "orders.events") in broker.acls()
        assert "orders.meanwhile" in broker.topics()
        assert people.admin.get("clusters/local/")["problem"] == ""


@pytest.mark.parametrize("cause", ["super user", "everyone may describe"])
def test_7_a_credential_with_rights_beyond_its_acls_is_removed_and_never_shown(world, broker, cause):
    slug = "root" if cause == "super user" else "plain"
    if cause != "super user":
        broker.allow("*", "READ", "TOPIC", "*")
    world.workspace(slug)
    connection = world.connection(slug)
    world.sweep()
    assert (connection["sync"], "password" in connection) == ("failed", False)
    assert "super user" in connection["sync_error"]
    eventually(lambda: not broker.users())
