import pytest


def forward(world, source, destination, status=None, workspace="orders", **fields):
    body = {
        "workspace": workspace,
        "name": f"r{source}-{destination}",
        "source": source,
        "routes": [{"destination": destination}],
    }
    return world.owners[workspace].post("forwards/", status, **body | fields)


def test_cycles_are_refused_whoever_owns_their_parts(world):
    a, b, c = (world.topic(f"orders.{name}") for name in "abc")
    for topic in (b, c):
        world.share(topic)
    assert "cycle" in forward(world, a, a, 400)["routes"][0]
    first = forward(world, a, b)
    assert "cycle" in forward(world, b, a, 400)["routes"][0]
    forward(world, b, c, workspace="shipping")
    assert "cycle" in forward(world, c, a, 400)["routes"][0]
    assert "cycle" in world.owner.patch(f"forwards/{first['id']}/", {"routes": [{"destination": a}]}, 400)["routes"][0]


def test_bad_input_is_refused_with_its_place_and_nothing_is_made(world):
    a, b, theirs = world.topic("orders.a"), world.topic("orders.b"), world.topic("shipping.a", "shipping")

    def routed(**condition):
        broken = {"field": "a", "op": "=", "values": "1"} | condition
        return {"routes": [{"destination": b}, {"destination": b, "conditions": [broken]}]}

    for field, words, fields in [
        *(("name", "", {"name": name}) for name in ("ab", "-ab", "a.b", "x" * 250)),
        ("routes", "1 to 200", {"routes": []}),
        ("routes", "Route 2: Choose one of", routed(op=">")),
        ("routes", "Route 2: Give a value", routed(values=" , ")),
        ("routes", "Route 2: “a..b”", routed(field="a..b")),
        ("routes", "Route 1: The workspace has no grant to produce", {"routes": [{"destination": theirs}]}),
        ("start_from", "year first", {"start_from": "1/2/2027"}),
        ("max_bytes", "", {"max_bytes": 0}),
    ]:
        assert words in str(forward(world, a, b, 400, **fields)[field])
    assert "no grant to consume" in forward(world, theirs, b, 400)["source"][0]
    assert world.owner.all("forwards/") == []


def test_the_form_makes_tries_and_edits_a_relay(world, broker):
    a, b = world.topic("orders.a"), world.topic("orders.b")
    broker.fill("orders.a", ['{"city": "Leeds"}', '{"city": "a,b"}', '{"city": "Lyon"}', "{broken"])
    typed = {
        "name": "cities",
        "source": a,
        "route-0-destination": b,
        "route-0-conditions": '\n city IN (Leeds，"a,b") ',
    }
    tried = world.developer.browser.post("/workspaces/orders/try-routes/", typed)
    assert [(each.targets, bool(each.problem)) for each, _ in tried.context["rows"]] == [
        ((), True),
        ((), False),
        (("orders.b",), False),
        (("orders.b",), False),
    ]
    broken = world.developer.submit(
        "/workspaces/orders/new-forward/", **typed | {"route-0-conditions": "a = 1\nb != 2"}
    )
    assert "Line 2" in broken["route-0-conditions"][0]
    assert world.developer.submit("/workspaces/orders/new-forward/", **typed) == {}
    (made,) = world.owner.all("forwards/")
    assert made["routes"] == [
        {"destination": b, "conditions": [{"field": "city", "op": "in", "values": ["Leeds", "a,b"]}]}
    ]
    form = world.developer.browser.get(f"/relays/{made['id']}/edit/").context["form"]
    assert world.developer.submit(f"/relays/{made['id']}/edit/", **{f.name: f.value() or "" for f in form}) == {}
    assert world.owner.all("forwards/") == [made]
    assert len(world.owner.post("forwards/try/", source=a, routes=made["routes"])["results"]) == 4
    assert len(world.audited("topic.rules_tried")) == 2
    assert world.developer.submit(f"/relays/{made['id']}/delete/") == {}
    assert world.owner.all("forwards/") == []


def test_a_host_is_asked_for_and_opens_for_that_workspace_alone(world):
    topic = world.topic()
    world.share(topic)
    body = {"name": "hook", "source": topic, "routes": [{"url": "https://Hooks.Example.com/a"}]}
    assert (
        "hooks.example.com are not allowed" in world.owner.post("pushes/", 400, workspace="orders", **body)["routes"][0]
    )
    asked = world.developer.post("push-hosts/", host=" HTTPS://hooks.example.com/path", workspace="orders")
    assert (asked["host"], asked["state"]) == ("hooks.example.com", "requested")
    world.owner.post(f"requests/{asked['request']}/approve/", 403)
    world.approve(asked["request"])
    world.owner.post("pushes/", 201, workspace="orders", **body)
    world.neighbour.post("pushes/", 400, workspace="shipping", **body)


@pytest.mark.parametrize("headers", [{"Host": "x"}, {"webhook-id": "x"}, {"a b": "x"}, {"a": "x\r\nb: y"}])
def test_a_header_that_would_change_the_request_is_refused(world, headers):
    body = {"workspace": "orders", "name": "hook", "source": world.topic()}
    assert (
        "header"
        in world.owner.post("pushes/", 400, routes=[{"url": "http://a/", "headers": headers}], **body)["routes"][0]
    )


def test_where_only_owners_see_messages_only_they_push(world):
    world.policy(owners_only=True)
    world.admin.post("push-hosts/", host="127.0.0.1")
    body = {"workspace": "orders", "name": "hook", "source": world.topic(), "routes": [{"url": "http://127.0.0.1:1"}]}
    world.developer.post("pushes/", 403, **body)
    world.developer.patch(f"pushes/{world.owner.post('pushes/', **body)['id']}/", {"name": "mine"}, 403)


def test_relays_go_with_their_workspace(world):
    forward(world, world.topic("orders.a"), world.topic("orders.b"))
    assert "relay" in str(world.owner.get("workspaces/orders/impact/"))
    world.owner.delete("workspaces/orders/?confirm=orders")
    assert world.admin.all("forwards/") == []
