def test_inside_an_organization_the_old_owners_right_ends_and_the_rest_stays(world):
    world.workspace("third")
    asset = world.listed()
    topic = asset["topic"]
    world.subscribed(asset)
    world.share(topic, "consume", "third")
    world.app("orders").write("orders.events", "kept")
    request = world.owner.post(f"topics/{topic}/handover/", workspace="shipping")["request"]
    assert world.owner.get(f"topics/{topic}/")["workspace"] == "orders"
    world.retail_admin.post(f"requests/{request}/approve/", 403)
    world.approve(request, world.neighbour)
    assert world.neighbour.get(f"topics/{topic}/")["workspace"] == "shipping"
    assert not world.app("orders").can_write("orders.events")
    assert world.app("shipping").can_write("orders.events")
    assert all(world.app(slug).can_read("orders.events") for slug in ("third", "billing"))
    world.owner.delete(f"topics/{topic}/?confirm=orders.events", 403)


def test_across_organizations_the_shares_and_the_asset_end_too(world, broker):
    asset = world.listed()
    world.share(asset["topic"])
    world.subscribed(asset)
    assert "The share with shipping ends" in world.owner.page(f"/topics/{asset['topic']}/handover/")
    world.approve(
        world.owner.post(f"topics/{asset['topic']}/handover/", workspace="billing")["request"], world.subscriber
    )
    assert {user for user, *_ in broker.acls()} == {"billing"}
    assert world.curator.get(f"assets/{asset['id']}/")["state"] == "unavailable"
    world.owner.get(f"topics/{asset['topic']}/", 404)
    assert world.owner.all("audit/?action=topic.handed_over")


def test_without_consent_nothing_changes(world):
    topic = world.topic()
    request = world.owner.post(f"topics/{topic}/handover/", workspace="billing")["request"]
    assert "New owner" in world.subscriber.page(f"/requests/{request}/")
    world.subscriber.post(f"requests/{request}/reject/", comment="Not ours")
    assert world.owner.get(f"topics/{topic}/")["workspace"] == "orders"
    assert "workspace" in world.owner.post(f"topics/{topic}/handover/", 400, workspace="nobody")


def test_an_owner_of_both_needs_nobodys_consent(world):
    world.workspace("third")
    done = world.owner.post(f"topics/{world.topic()}/handover/", workspace="third")
    assert (done["workspace"], done["request"]) == ("third", None)
