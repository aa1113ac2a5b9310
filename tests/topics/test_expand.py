def test_adding_partitions_warns_that_keys_move_and_keeps_the_records(world, broker):
    topic, app = world.topic(partitions=2), world.app("orders")
    app.write("orders.events", "kept")
    assert "Keys will move" in world.developer.page(f"/topics/{topic}/expand/")
    assert not world.developer.submit(f"/topics/{topic}/expand/", partitions=6)
    world.settle()
    assert (world.owner.get(f"topics/{topic}/")["sync"], len(broker.topics()["orders.events"].partitions)) == (
        "live",
        6,
    )
    assert app.read("orders.events", "orders.g") == ["kept"]
    assert not world.audited("topic.layout_found")


def test_six_partitions_cant_become_three(world):
    assert (
        "only add" in world.owner.patch(f"topics/{world.topic(partitions=6)}/", {"partitions": 3}, 400)["partitions"][0]
    )


def test_an_ordered_topic_is_never_expanded(world):
    assert (
        "for good" in world.owner.patch(f"topics/{world.topic(ordered=True)}/", {"partitions": 2}, 400)["partitions"][0]
    )
