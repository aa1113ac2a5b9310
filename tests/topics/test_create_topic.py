import pytest

from topics.models import Topic

DEFAULTS = {"retention.ms": str(72 * 3_600_000), "max.message.bytes": str(10 * 1024 * 1024)}


def test_a_topic_gets_the_defaults_and_is_live_only_once_it_is_on_kafka(world, broker):
    made = world.developer.post("topics/", 201, workspace="orders", name="orders.events")
    assert (made["state"], made["sync"]) == ("creating", "pending")
    assert not broker.topics(), "no web request changes Kafka"
    world.settle()
    topic = world.developer.get(f"topics/{made['id']}/")
    assert (topic["state"], topic["sync"], topic["retention_hours"]) == ("active", "live", 72)
    assert len(broker.topics()["orders.events"].partitions) == 1
    assert broker.overrides("orders.events") == DEFAULTS
    world.app("orders").write("orders.events", "x" * 9_000_000, **{"message.max.bytes": 10_000_000})


def test_the_form_sets_compaction_synchronous_replication_and_flush(world, broker):
    fields = {
        "name": " orders．state ",
        "cluster": "local",
        "permission": "produce",
        "partitions": 3,
        "compacted": "yes",
    }
    switches = {"sync_replication": "on", "sync_flush": "on", "retention_hours": 72}
    assert "takes no writes" in world.developer.page("/workspaces/orders/new-topic/")
    assert not world.developer.submit("/workspaces/orders/new-topic/", **fields, **switches)
    world.settle()
    assert broker.overrides("orders.state") == {
        "cleanup.policy": "compact",
        "min.insync.replicas": "1",
        "flush.messages": "1",
        "max.message.bytes": DEFAULTS["max.message.bytes"],
    }
    assert {operation for _, operation, *_ in broker.acls("orders")} == {"WRITE"}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("name", name) for name in ("*", "a b", "", ".", "..", "x" * 250, "订单", "__consumer_offsets", "a\0")),
        *(("name", name) for name in ("billing.events", "Billing.events")),
        *(("partitions", value) for value in (0, 21, -1, "many", 1.5, 10**30)),
        *(("replicas", value) for value in (0, 2, 10**30)),
        *(("retention_hours", value) for value in (0, 169, -1, 10**30)),
        ("permission", "admin"),
        ("cluster", "nowhere"),
        ("workspace", "billing"),
        ("description", "x" * 4001),
        ("partitons", 3),
        *(("config", config) for config in ([], {"nope": 1}, {"retention.ms": -1}, {"min.insync.replicas": 2})),
        *(("config", config) for config in ({"segment.bytes": 100}, {"flush.ms": ""}, {"flush.ms": [1]})),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_the_field_and_changes_nothing(world, field, value):
    assert field in world.owner.post("topics/", 400, **{"workspace": "orders", "name": "orders.a", field: value})
    assert not Topic.objects.exists()


@pytest.mark.parametrize("whose", ["requested", "ours", "a stranger's"])
@pytest.mark.parametrize("name", ["pay.events", "pay_events"])
def test_a_name_that_is_taken_or_collides_is_refused_at_the_form(world, broker, whose, name):
    if whose == "a stranger's":
        broker.create_topic("pay.events")
    else:
        world.neighbour.post("topics/", workspace="shipping", name="pay.events")
    if whose == "ours":
        world.settle()
    assert "name" in world.owner.submit("/workspaces/orders/new-topic/", name=name, cluster="local", permission="both")


def test_thirty_days_are_stored_whole_where_policy_allows(world, broker):
    world.admin.patch("clusters/local/", {"max_retention_hours": 720})
    world.topic(retention_hours=720)
    assert broker.overrides("orders.events")["retention.ms"] == "2592000000"


def test_a_neighbour_sees_the_name_and_description_and_no_more(world):
    topic = world.topic(description="Placed orders")
    seen = world.neighbour.get(f"topics/{topic}/")
    assert seen["description"] == "Placed orders"
    assert "config" not in seen
    world.neighbour.get(f"topics/{topic}/config/", 403)
    assert not world.neighbour.all("grants/")
    assert not world.subscriber.all("topics/")
