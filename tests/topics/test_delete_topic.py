from contextlib import closing

from tests.support.clients import take


def test_deleting_takes_the_name_and_an_owner(world, broker):
    topic = world.topic()
    assert "confirm" in world.owner.delete(f"topics/{topic}/", 400)
    assert "confirm" in world.owner.delete(f"topics/{topic}/?confirm=orders.event", 400)
    world.developer.delete(f"topics/{topic}/?confirm=orders.events", 403)
    world.settle()
    assert "orders.events" in broker.topics()


def test_a_deleted_topic_takes_its_acls_along_and_its_name_is_free_again(world, broker):
    topic = world.topic()
    world.share(topic)
    assert world.owner.delete(f"topics/{topic}/?confirm=orders.events", 202)["state"] == "deleting"
    world.settle()
    assert world.owner.get(f"topics/{topic}/")["state"] == "deleted"
    assert (broker.topics(), broker.acls(), world.owner.all("topics/")) == ({}, set(), [])
    world.topic()
    assert not broker.acls("shipping")


def test_a_topic_deleted_before_it_was_made_never_appears(world, broker):
    topic = world.owner.post("topics/", workspace="orders", name="orders.a")["id"]
    world.owner.delete(f"topics/{topic}/?confirm=orders.a")
    world.settle()
    assert (world.owner.get(f"topics/{topic}/")["state"], broker.topics()) == ("deleted", {})


def test_a_topic_that_is_being_polled_stays_deleted_on_a_broker_that_auto_creates(world, broker):
    topic, app = world.topic(), world.app("orders")
    app.write("orders.events")
    eager = {"allow.auto.create.topics": True, "topic.metadata.refresh.interval.ms": 50}
    with closing(app.consumer("orders.poller", **eager)) as consumer:
        consumer.subscribe(["orders.events"])
        take(consumer)
        world.owner.delete(f"topics/{topic}/?confirm=orders.events")
        world.settle()
        for _ in range(10):
            consumer.poll(0.1)
            world.sweep()
    assert not broker.topics()
