import pytest


def test_kafka_follows_a_subscription_from_request_to_revocation(world):
    asset = world.listed()
    world.app("orders").write("orders.events", "first")
    subscription, billing = world.subscribe(asset), world.app("billing")
    assert not billing.can_read("orders.events")

    world.curator.post(f"requests/{subscription['request']}/approve/")
    path = f"subscriptions/{subscription['id']}/"
    assert [world.subscriber.get(path)[key] for key in ("state", "sync")] == ["active", "pending"]
    world.settle()
    assert world.subscriber.get(path)["sync"] == "live"
    assert billing.read("orders.events", "billing.invoices") == ["first"]
    assert not billing.can_write("orders.events")

    assert world.curator.post(f"{path}revoke/", comment="Done")["state"] == "revoked"
    world.settle()
    assert not billing.can_read("orders.events")
    world.curator.post(f"{path}revoke/", 409)


def test_with_no_review_consumers_are_let_in_at_once_but_producers_are_not(world, broker):
    asset = world.listed(review_subscriptions=False)
    consuming, producing = world.subscribe(asset), world.subscribe(asset, "produce")
    world.settle()
    assert (consuming["state"], consuming["request"], producing["state"]) == ("active", None, "pending")
    assert {operation for _, operation, *_ in broker.acls("billing")} == {"READ"}


def test_the_permission_is_within_the_assets(world):
    asset = world.listed(permission="consume")
    assert "permission" in world.subscribe(asset, "both", 400)
    assert "reason" in world.subscribe(asset, "consume", 400, reason=" ")
    assert "workspace" in world.subscribe(asset, "consume", 400, workspace="shipping")
    assert not world.subscriber.all("subscriptions/")


def test_the_same_subscription_is_not_made_twice(world):
    asset = world.listed()
    first = world.subscribe(asset)
    world.subscribe(asset, "consume", 409)
    world.curator.post(f"requests/{first['request']}/approve/")
    world.subscribe(asset, "consume", 409)


def test_a_wider_subscription_replaces_the_narrower_so_one_revocation_ends_all(world, broker):
    asset = world.listed()
    narrow, wide = world.subscribed(asset), world.subscribed(asset, "both")
    assert world.subscriber.get(f"subscriptions/{narrow['id']}/")["state"] == "ended"
    assert not world.curator.submit(f"/admin/market/subscription/{wide['id']}/revoke/")
    world.settle()
    assert not broker.acls("billing")


@pytest.mark.parametrize(("approved", "state"), [(True, "ended"), (False, "cancelled")])
def test_unsubscribing(world, broker, approved, state):
    asset = world.listed()
    subscription = (world.subscribed if approved else world.subscribe)(asset)
    assert world.subscriber.post(f"subscriptions/{subscription['id']}/unsubscribe/")["state"] == state
    world.settle()
    assert not broker.acls("billing")
    assert world.subscribe(asset)["state"] == "pending"


def test_a_rejected_subscription_shows_why(world):
    subscription = world.subscribe(world.listed())
    world.curator.post(f"requests/{subscription['request']}/reject/", comment="Too broad")
    assert world.subscriber.get(f"subscriptions/{subscription['id']}/")["state"] == "rejected"
    assert "Too broad" in world.subscriber.page("/subscriptions/")


def test_a_subscriptions_grant_changes_only_through_the_subscription(world):
    grant = world.subscribed(world.listed())["grant"]
    world.owner.delete(f"grants/{grant}/", 409)
    world.owner.patch(f"grants/{grant}/", {"permission": "both"}, 409)
    world.subscriber.patch(f"grants/{grant}/", {"permission": "both"}, 403)


def test_no_approval_for_a_topic_that_has_vanished(world, broker):
    subscription = world.subscribe(world.listed())
    broker.delete_topics("orders.events")
    world.sweep()
    assert "no longer on Kafka" in world.curator.post(f"requests/{subscription['request']}/approve/", 409)["detail"]


@pytest.mark.own_sql
def test_each_of_many_that_are_approved_at_once_replaces_and_tells_only_its_own(world):
    first, second = (world.listed(world.topic(f"orders.{name}")) for name in ("first", "second"))
    world.owner.patch(f"topics/{first['topic']}/", {"owners": ["developer"]})
    narrow, kept = world.subscribed(first), world.subscribed(second)
    wider, beside = world.subscribe(first, "both", reason="Wider"), world.subscribe(second, "produce", reason="Beside")
    world.curator.post("requests/approve/", ids=[wider["request"], beside["request"]])
    states = [world.subscriber.get(f"subscriptions/{each['id']}/")["state"] for each in (narrow, kept, wider, beside)]
    assert states == ["ended", "active", "active", "active"]
    assert world.owner.told("subscribed") == ["Beside", "Wider", "Invoices", "Invoices"]
    assert (world.developer.told("subscribed"), world.viewer.told("subscribed")) == (["Wider", "Invoices"], [])
    assert len(world.subscriber.all("credentials/")) == 1
