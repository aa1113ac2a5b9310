import re

import pytest


def state(world, asset):
    return world.owner.get(f"assets/{asset['id']}/")["state"]


def test_an_asset_becomes_visible_step_by_step(world):
    asset = world.publish(world.topic(description="Placed orders"))
    assert "In review" in world.owner.page("/workspaces/orders/topics/")
    assert not world.curator.all("assets/")
    world.retail_admin.post(f"requests/{asset['request']}/approve/")
    assert world.curator.get(f"assets/{asset['id']}/")["state"] == "awaiting_listing"
    world.outsider.get(f"assets/{asset['id']}/", 404)
    world.curator.post(f"assets/{asset['id']}/list/")
    assert world.outsider.ids("assets/?search=placed+EVENTS") == [asset["id"]]
    assert not world.outsider.all("assets/?search=refunds")
    world.outsider.get(f"topics/{asset['topic']}/", 404)


@pytest.mark.parametrize(("permission", "status"), [("consume", 201), ("produce", 403), ("both", 403)])
def test_only_an_owner_publishes_for_produce(world, permission, status):
    world.developer.post(f"topics/{world.topic()}/publish/", status, source="commerce", permission=permission)


@pytest.mark.parametrize("verb", ["reject", "cancel", "withdraw"])
def test_a_topic_can_be_published_again_once_its_asset_is_unavailable(world, verb):
    asset = world.publish()
    world.owner.post(f"topics/{asset['topic']}/publish/", 409, source="commerce", permission="consume")
    person = world.retail_admin if verb == "reject" else world.owner
    person.post(
        f"assets/{asset['id']}/withdraw/" if verb == "withdraw" else f"requests/{asset['request']}/{verb}/",
        comment="No",
    )
    assert state(world, asset) == "unavailable"
    assert not world.retail_admin.all("requests/?box=pending")
    assert not world.curator.all("assets/"), "the organization never agreed to show it"
    assert world.publish(asset["topic"])["state"] == "in_review"


def test_the_admin_counts_each_state_of_the_managers_own_assets(world):
    _, delisted, withdrawn = (world.listed(world.topic(f"orders.t{n}")) for n in range(3))
    world.curator.post(f"assets/{delisted['id']}/delist/")
    world.owner.post(f"assets/{withdrawn['id']}/withdraw/")
    for name in ("orders.a", "orders.b"):
        world.retail_admin.post(f"requests/{world.publish(world.topic(name))['request']}/approve/")

    def counts(person):
        return dict(re.findall(r'>([A-Za-z ]+) <span class="tm-badge[^>]*>(\d+)<', person.page("/admin/market/asset/")))

    assert counts(world.curator) == {
        "Awaiting listing": "2",
        "Listed": "1",
        "Delisted": "1",
        "Unavailable": "1",
        "All": "5",
    }
    assert set(counts(world.other_curator).values()) == {"0"}


def test_a_manager_lists_only_into_a_source_of_their_own(world):
    asset = world.publish()
    world.retail_admin.post(f"requests/{asset['request']}/approve/")
    assert "source" in world.curator.post(f"assets/{asset['id']}/list/", 400, source="other")
    assert "source" in world.curator.submit(f"/admin/market/asset/{asset['id']}/list/", source="other")
    world.admin.post("sources/other/members/", user="curator")
    assert not world.curator.submit(
        f"/admin/market/asset/{asset['id']}/list/", source="other", review_subscriptions="on"
    )
    assert world.other_curator.get(f"assets/{asset['id']}/")["source"] == "other"


@pytest.mark.parametrize("terms", [{"permission": "produce"}, {"permission": "consume", "require_review": True}])
def test_review_stays_on_for_produce_and_where_the_publisher_asked(world, terms):
    asset = world.publish(**terms)
    world.retail_admin.post(f"requests/{asset['request']}/approve/")
    assert "review_subscriptions" in world.curator.post(f"assets/{asset['id']}/list/", 400, review_subscriptions=False)
    assert not world.curator.submit(f"/admin/market/asset/{asset['id']}/list/", source="commerce")
    assert world.curator.get(f"assets/{asset['id']}/")["review_subscriptions"] is True


def test_delisting_keeps_running_subscriptions_and_cancels_waiting_ones(world, broker):
    asset = world.listed()
    running, waiting = world.subscribed(asset), world.subscribe(asset, "produce")
    world.curator.post(f"assets/{asset['id']}/delist/")
    world.settle()
    assert {row["id"]: row["state"] for row in world.subscriber.all("subscriptions/")} == {
        running["id"]: "active",
        waiting["id"]: "cancelled",
    }
    assert ("billing", "READ", "TOPIC", "orders.events") in broker.acls()
    world.subscribe(asset, "produce", 409)
    world.curator.post(f"assets/{asset['id']}/delist/", 409)
    world.curator.post(f"assets/{asset['id']}/list/")
    assert world.subscribe(asset, "produce")["state"] == "pending"


@pytest.mark.parametrize("how", ["withdraw", "delete"])
def test_withdrawing_or_deleting_says_whose_subscriptions_end_and_ends_them(world, broker, how):
    asset = world.listed()
    world.subscribed(asset)
    world.subscribe(asset, "produce")
    page = f"/marketplace/{asset['id']}/withdraw/" if how == "withdraw" else f"/topics/{asset['topic']}/delete/"
    assert "The subscription of billing ends" in world.owner.page(page)
    assert not world.owner.submit(page, confirm="orders.events")
    world.settle()
    assert state(world, asset) == "unavailable"
    assert [row["state"] for row in world.subscriber.all("subscriptions/")] == ["cancelled", "ended"]
    assert "access_ended" in world.subscriber.notifications()
    assert not broker.acls("billing")
    world.curator.post(f"assets/{asset['id']}/list/", 409)


def test_a_manager_describes_an_asset_and_the_text_stays_text(world):
    asset = world.listed()
    assert not world.curator.submit(f"/admin/market/asset/{asset['id']}/describe/", description="<script>x</script>")
    for page in (
        world.outsider.page("/marketplace/"),
        world.curator.page(f"/admin/market/asset/{asset['id']}/change/"),
    ):
        assert "&lt;script&gt;x" in page
