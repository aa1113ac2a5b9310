def ask(world, topic, status=None, **fields):
    body = {"workspace": "shipping", "permission": "consume", "reason": "Labels"} | fields
    return world.neighbour.post(f"topics/{topic}/request-access/", status, **body)


def test_the_topics_owners_decide_and_kafka_follows(world):
    topic = world.topic(owners=["developer"])
    world.person("bystander", world.orders, "developer")
    world.app("orders").write("orders.events", "first")
    request = ask(world, topic, 201, groups=["label-printer"], ips=["127.0.0.*"])
    assert request["deciders"] == ["developer", "owner"]
    assert world.developer.ids("requests/?box=pending") == [request["id"]]
    assert not world.app("shipping").can_read("orders.events")
    world.approve(request["id"], world.developer)
    assert world.app("shipping").read("orders.events", "label-printer") == ["first"]


def test_a_named_owner_who_left_decides_no_more_and_a_developer_cant_name_themselves(world):
    topic = world.topic()
    world.developer.patch(f"topics/{topic}/", {"owners": ["developer"]}, 403)
    world.owner.patch(f"topics/{topic}/", {"owners": ["developer"]})
    world.owner.patch("workspaces/orders/members/developer/", {"role": "viewer"})
    assert ask(world, topic)["deciders"] == ["owner"]


def test_a_second_group_is_a_second_grant_and_leaves_the_first_running(world):
    topic = world.topic()
    for group in ("first", "second"):
        world.approve(ask(world, topic, groups=[group])["id"], world.owner)
    assert sorted(grant["groups"] for grant in world.neighbour.all("grants/")) == [["first"], ["second"]]
    assert "workspace" in ask(world, topic, 400, groups=["first"])


def test_the_page_asks_too_and_one_request_is_open_at_a_time(world):
    topic = world.topic()
    assert "Request access" in world.neighbour.page(f"/topics/{topic}/")
    assert not world.neighbour.submit(f"/topics/{topic}/request-access/", workspace="shipping", permission="consume")
    ask(world, topic, 409)
