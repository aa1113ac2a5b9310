import json

from tests.support.waiting import eventually


def test_a_workspaces_quota_wins_over_the_default_and_both_can_go(world, broker):
    world.topic()
    world.connection("billing")
    broker.set_quotas("billing", request_percentage=50)
    world.policy(produce_quota=2000, consume_quota=3000)
    world.admin.post("clusters/local/quotas/", workspace="orders", produce=9000)
    world.settle()
    assert broker.quotas() == {
        "orders": {"producer_byte_rate": 9000, "consumer_byte_rate": 3000},
        "billing": {"producer_byte_rate": 2000, "consumer_byte_rate": 3000, "request_percentage": 50},
    }
    assert world.viewer.all("clusters/local/quotas/") == [{"workspace": "orders", "produce": 9000, "consume": None}]
    world.policy(produce_quota=None, consume_quota=None)
    world.admin.post("clusters/local/quotas/", workspace="orders")
    world.settle()
    assert broker.quotas() == {"billing": {"request_percentage": 50}}
    assert not world.audited("credential.quota_repaired")


def test_kafka_throttles_a_producer_over_its_quota(world):
    world.topic()
    world.admin.post("clusters/local/quotas/", workspace="orders", produce=50_000)
    throttled = []
    producer = world.app("orders").producer(throttle_cb=lambda event: throttled.append(event.throttle_time))
    producer.produce("orders.events", json.dumps("x" * 600_000))
    assert eventually(lambda: producer.poll(0.1) is not None and throttled)[0] > 0


def test_a_quota_changed_by_hand_is_repaired(world, broker):
    world.policy(produce_quota=2000)
    world.topic()
    broker.set_quotas("orders", producer_byte_rate=1)
    world.sweep()
    assert broker.quotas() == {"orders": {"producer_byte_rate": 2000}}
    assert [entry["action"] for entry in world.owner.get("drift/")["history"]] == ["credential.quota_repaired"]
