import subprocess
from contextlib import closing

import pytest
from confluent_kafka import KafkaException, admin

from tests.support.brokers import QUIET
from tests.support.java import java
from tests.support.waiting import eventually


def approved(world, prefix):
    made = world.developer.post("prefixes/", 201, workspace="orders", prefix=prefix)
    world.approve(made["request"])
    return world.developer.get(f"prefixes/{made['id']}/")


def succeeds(futures):
    try:
        for future in futures.values():
            future.result()
    except KafkaException:
        return False
    return True


def test_a_stateful_exactly_once_streams_job_runs_on_the_settings_as_given(world, tmp_path):
    for name in ("streams-plaintext-input", "streams-wordcount-output"):
        world.topic(name)
    prefix = approved(world, "word-count-")
    app = world.app("orders")
    app.write("streams-plaintext-input", "to be or not to be")
    settings = app.connection["snippets"]["streams"]
    assert "application.id=word-count\n" in settings
    assert "exactly_once_v2" in settings
    local = f"state.dir={tmp_path}\nconsumer.session.timeout.ms=6000\nconsumer.heartbeat.interval.ms=1000\n"
    (tmp_path / "job.properties").write_text(settings + local)
    counts = {}
    command = java("org.apache.kafka.streams.examples.wordcount.WordCountDemo", tmp_path / "job.properties")
    with subprocess.Popen(command) as job, closing(app.consumer("orders.check")) as consumer:
        consumer.subscribe(["streams-wordcount-output"])

        def counted():
            if (message := consumer.poll(0.1)) is not None:
                counts[message.key()] = int.from_bytes(message.value())
            return counts == {b"to": 2, b"be": 2, b"or": 1, b"not": 1}

        try:
            eventually(counted, 90)
        finally:
            job.terminate()
    world.sweep()
    made = world.viewer.get(f"prefixes/{prefix['id']}/")["topics"]
    assert sorted(name.rpartition("-")[2] for name in made) == ["changelog", "repartition"]
    assert "Managed by the application" in world.viewer.page("/workspaces/orders/applications/")


def test_the_rights_reach_no_further_than_the_prefix_and_end_with_it(world, broker):
    world.topic()
    prefix = approved(world, "orders.app-*")
    client = admin.AdminClient(world.app("orders").settings, logger=QUIET)
    assert succeeds(client.create_topics([admin.NewTopic("orders.app-state")]))
    assert not succeeds(client.create_topics([admin.NewTopic("orders.outside")]))
    assert not succeeds(client.delete_topics(["orders.events"]))
    assert "application" in world.owner.post("topics/", 400, workspace="orders", name="orders.app-x")["name"][0]
    world.sweep()
    world.owner.post(f"prefixes/{prefix['id']}/end/")
    world.settle()
    assert not succeeds(client.delete_topics(["orders.app-state"]))
    assert approved(world, "orders.app-")["state"] == "active", "what it left behind is its own"


@pytest.mark.parametrize(
    "prefix", ["orders.", "ord", "orders.ev", "their", "bill", "billing.x-", "taken-more-", "tak", "__c", "a b", "x"]
)
def test_a_prefix_that_covers_what_is_not_the_applications_is_refused(world, broker, prefix):
    world.topic()
    broker.create_topic("theirs")
    world.neighbour.post("prefixes/", workspace="shipping", prefix="taken-")
    assert "prefix" in world.owner.post("prefixes/", 400, workspace="orders", prefix=prefix)


def test_a_topic_that_appears_before_the_approval_is_not_handed_out(world, broker):
    made = world.owner.post("prefixes/", workspace="orders", prefix="app-")
    broker.create_topic("app-theirs")
    world.approve(made["request"])
    assert (world.owner.get(f"prefixes/{made['id']}/")["state"], broker.acls()) == ("failed", set())


def test_no_later_workspace_falls_under_a_prefix(world):
    approved(world, "app-")
    assert "slug" in world.admin.post("workspaces/", 400, slug="app-two", name="x", organization="retail")
