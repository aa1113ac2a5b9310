from contextlib import closing

from tests.support.clients import take


def test_a_share_gives_both_by_default(world):
    topic = world.topic()
    assert world.owner.post("grants/", 201, topic=topic, workspace="shipping")["permission"] == "both"
    shipping = world.app("shipping")
    assert shipping.can_write("orders.events")
    assert shipping.can_read("orders.events")


def test_only_owners_share_and_only_inside_their_organization(world):
    topic = world.topic()
    world.developer.post("grants/", 403, topic=topic, workspace="shipping")
    world.neighbour.post("grants/", 403, topic=topic, workspace="shipping")
    world.admin.post("workspaces/billing/members/", user="owner", role="owner")
    assert "another organization" in world.owner.post("grants/", 400, topic=topic, workspace="billing")["workspace"][0]
    assert "workspace" in world.owner.post("grants/", 400, topic=topic, workspace="orders")


def test_a_produce_right_is_enough_for_idempotent_and_transactional_producers(world):
    world.share(world.topic(), "produce")
    shipping = world.app("shipping")
    shipping.write("orders.events", "a", **{"enable.idempotence": True})
    shipping.write("orders.events", "b", transactional_id="shipping.tx")
    assert world.app("orders").read("orders.events", "orders.g", 2) == ["a", "b"]
    assert not shipping.can_read("orders.events")


def test_pay_and_payments_cant_use_each_others_groups_or_transactional_ids(world):
    for slug in ("pay", "payments"):
        world.workspace(slug)
        world.topic(f"{slug}.t", slug)
    for own, other in (("pay", "payments"), ("payments", "pay")):
        app = world.app(own)
        assert app.can_write(f"{own}.t", transactional_id=f"{own}.tx")
        assert not app.can_write(f"{own}.t", transactional_id=f"{other}.tx")
        assert not app.can_read(f"{own}.t", f"{other}.group")


def test_ending_one_right_never_pauses_another(world):
    a, b = world.topic("orders.a"), world.topic("orders.b")
    ending = [world.share(a, "consume"), world.share(b, "produce")]
    world.share(b, "consume")
    orders = world.app("orders")
    with closing(world.app("shipping").consumer("shipping.both")) as consumer:
        consumer.subscribe(["orders.b"])
        for number, grant in enumerate(ending):
            orders.write("orders.b", f"before {number}")
            assert take(consumer) == [f"before {number}"]
            world.owner.delete(f"grants/{grant}/")
            world.settle()
            orders.write("orders.b", f"after {number}")
            assert take(consumer) == [f"after {number}"]
            consumer.commit(asynchronous=False)


def test_revoking_leaves_the_owners_acls_as_they_were(world, broker):
    topic = world.topic()
    before = broker.acls()
    grant = world.share(topic)
    assert world.owner.delete(f"grants/{grant}/", 202)["sync"] == "pending"
    world.settle()
    assert (world.owner.get(f"grants/{grant}/")["sync"], broker.acls()) == ("live", before)


def test_the_owners_own_right_can_change_but_not_end(world, broker):
    world.topic()
    (own,) = world.owner.ids("grants/")
    world.owner.delete(f"grants/{own}/", 409)
    assert not world.owner.submit(f"/grants/{own}/change/", permission="consume")
    world.settle()
    assert broker.acls() == {("orders", "READ", "TOPIC", "orders.events"), ("orders", "READ", "GROUP", "orders.*")}


def test_a_wider_share_replaces_a_narrower_one_and_a_narrower_one_is_refused(world):
    topic = world.topic()
    world.share(topic, "consume")
    wider = world.share(topic, "both")
    assert world.neighbour.ids("grants/") == [wider]
    assert "workspace" in world.owner.post("grants/", 400, topic=topic, workspace="shipping", permission="produce")


def test_acls_changed_by_hand_beforehand_dont_make_a_grant_or_a_revocation_fail(world, broker):
    topic = world.topic()
    world.connection("shipping")
    broker.allow("shipping", "READ", "TOPIC", "orders.events")
    grant = world.share(topic, "consume")
    assert world.owner.get(f"grants/{grant}/")["sync"] == "live"
    broker.remove_acls("shipping")
    world.owner.delete(f"grants/{grant}/")
    world.settle()
    assert (world.owner.get(f"grants/{grant}/")["sync"], broker.acls("shipping")) == ("live", set())
