def flows(person, path):
    graph = person.get(f"{path}/lineage/")
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    return {(names[start], names[end]) for start, end in graph["edges"]}


def test_it_shows_who_produces_and_consumes_as_far_as_the_viewer_may_see(world):
    topic, copy = world.topic(), world.topic("orders.copy", permission="produce")
    world.share(topic, "produce")
    world.subscribed(world.listed(topic))
    world.owner.post("forwards/", workspace="orders", name="copier", source=topic, routes=[{"destination": copy}])
    relayed = {("orders.events", "copier"), ("copier", "orders.copy")}
    granted = {
        ("orders", "orders.events"),
        ("shipping", "orders.events"),
        ("orders.events", "orders"),
        ("orders.events", "billing"),
    }
    assert flows(world.viewer, f"topics/{topic}") == granted | relayed
    assert flows(world.viewer, f"topics/{copy}") == {("orders", "orders.copy")} | relayed
    assert flows(world.viewer, "workspaces/orders") == {("orders", "orders.copy")} | granted | relayed
    for path in (f"topics/{topic}", "workspaces/billing"):
        assert flows(world.subscriber, path) == {("orders.events", "billing")}
        assert "shipping" not in world.subscriber.page(f"/{path}/lineage/")
    assert "copier" in world.viewer.page("/workspaces/orders/lineage/")
