import pytest

from tests.support.clients import App


def test_a_named_group_works_for_its_one_owner_and_ends_with_its_grant(world, broker):
    topic = world.topic()
    world.app("orders").write("orders.events")
    grant = world.share(topic, "consume", groups=["dc-1/labels"])
    world.share(world.topic("orders.other"), "consume")
    assert world.app("shipping").can_read("orders.events", "dc-1/labels")
    assert not world.app("orders").can_read("orders.events", "dc-1/labels")
    assert (
        "another workspace" in world.subscribe(world.listed(topic), "consume", 400, groups=["dc-1/labels"])["groups"][0]
    )
    world.owner.delete(f"grants/{grant}/")
    world.settle()
    assert ("shipping", "READ", "GROUP", "dc-1/labels") not in broker.acls()
    world.share(topic, "consume", groups=["dc-1/labels"])
    assert ("shipping", "READ", "GROUP", "dc-1/labels") in broker.acls()


def test_datahubs_form_works_under_the_owners_prefix_and_the_owner_cant_use_it(world):
    asset, orders = world.listed(), world.app("orders")
    orders.write("orders.events")
    assert world.subscribed(asset, groups=["orders.events:1570"])["sync"] == "live"
    assert not orders.can_read("orders.events", "orders.events:1570")
    assert world.app("billing").can_read("orders.events", "orders.events:1570")
    assert orders.can_read("orders.events", "orders.events")


@pytest.mark.parametrize(
    "name", ["*", "team-*", "orders.mine", "orders.other:1", "orders.events:", "billing.x", "x" * 250]
)
def test_a_name_that_is_not_the_workspaces_to_take_is_refused(world, name):
    assert "groups" in world.owner.post("grants/", 400, topic=world.topic(), workspace="shipping", groups=[name])


def test_a_strangers_group_is_refused_at_the_form_and_by_the_worker(world, broker):
    asset, root = world.listed(), App(broker.connection())
    root.write("orders.events")
    root.read("orders.events", "early")
    assert "adopt" in world.subscribe(asset, "consume", 400, groups=["early"])["groups"][0]
    subscription = world.subscribe(asset, groups=["late"])
    root.read("orders.events", "late")
    world.approve(subscription["request"], world.curator)
    found = world.subscriber.get(f"subscriptions/{subscription['id']}/")
    assert (found["sync"], "adopt" in found["sync_error"]) == ("failed", True)
    assert not world.app("billing").can_read("orders.events", "late")


def test_a_workspace_made_later_doesnt_get_a_group_that_its_prefix_covers(world):
    topic = world.topic()
    world.app("orders").write("orders.events")
    world.share(topic, "consume", groups=["legacy.reader"])
    assert world.app("shipping").can_read("orders.events", "legacy.reader")
    world.workspace("legacy")
    world.share(topic, "consume", "legacy")
    assert world.app("legacy").can_read("orders.events")
    assert not world.app("legacy").can_read("orders.events", "legacy.reader")
