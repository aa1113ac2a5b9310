def state_of(broker):
    return broker.acls(), broker.users(), broker.quotas(), {name: broker.overrides(name) for name in broker.topics()}


def test_the_portal_writes_nothing_shows_what_it_would_and_catches_up_afterwards(world, broker):
    kept, doomed = world.topic(), world.topic("orders.doomed")
    share = world.share(kept, "consume")
    world.policy(observe_only=True, produce_quota=5000)
    broker.set_password("shipping", "by hand")
    before = state_of(broker)

    new = world.topic("billing.new", "billing")
    world.owner.patch(f"topics/{kept}/config/", {"flush.ms": 5})
    world.owner.patch(f"topics/{kept}/", {"partitions": 2})
    world.owner.delete(f"topics/{doomed}/?confirm=orders.doomed")
    world.owner.delete(f"grants/{share}/")
    world.sweep()
    world.sweep()
    assert state_of(broker) == before
    assert len(broker.topics()["orders.events"].partitions) == 1
    assert "observe-only" in world.subscriber.get(f"topics/{new}/")["sync_error"]
    assert world.admin.get("clusters/local/")["problem"] == ""
    assert set(world.admin.get("clusters/local/plan/")["writes"]) >= {
        "Create the user billing",
        "Create the topic billing.new with 1 partitions",
        "Add the ACL ALLOW User:billing WRITE on TOPIC billing.new",
        "Set flush.ms to 5 on orders.events",
        "Expand orders.events to 2 partitions",
        "Delete the topic orders.doomed",
        "Remove the ACL ALLOW User:shipping READ on TOPIC orders.events",
        "Set producer_byte_rate to 5000 on orders",
    }
    cluster = world.audited("cluster.registered")[0]["object_id"]
    assert "Delete the topic orders.doomed" in world.auditor.page(f"/admin/topics/cluster/{cluster}/change/")

    world.policy(observe_only=False)
    world.sweep()
    assert world.admin.get("clusters/local/plan/")["writes"] == []
    assert set(broker.topics()) == {"orders.events", "billing.new"}


def test_the_drift_page_shows_what_waits_and_what_was_repaired_to_those_it_concerns(world, broker):
    topic = world.topic()
    broker.configure("orders.events", "retention.ms", "1000000000")
    broker.remove_acls()
    world.sweep()
    drift = world.retail_admin.get("drift/")
    assert [each["id"] for each in drift["waiting"]] == [topic]
    assert {entry["action"] for entry in drift["history"]} == {"topic.drift_found", "credential.acls_repaired"}
    assert f"/topics/{topic}/revert-drift/" in world.admin.page("/drift/")
    assert not any(world.neighbour.get("drift/").values())
