def test_deleting_shows_what_goes_then_takes_it_all_and_the_id_stays_taken(world, broker):
    world.subscribed(world.listed(), groups=["orders.events:billing"])
    world.topic("billing.invoices", "billing")
    world.admin.post("clusters/local/quotas/", workspace="billing", produce=5000)
    pending = world.subscribe(world.listed(world.topic("orders.more")))["request"]
    billing = world.app("billing")
    shown = " ".join(world.subscriber.get("workspaces/billing/impact/")["impact"])
    assert all(words in shown for words in ("billing.invoices", "subscription to orders.events", "Kafka user billing"))
    assert "confirm" in world.subscriber.delete("workspaces/billing/?confirm=orders", 400)

    assert not world.subscriber.submit("/workspaces/billing/delete/", confirm="billing")
    world.sweep()
    assert (broker.acls("billing"), broker.users(), broker.quotas()) == (set(), {"orders"}, {})
    assert not [acl for acl in broker.acls() if "DENY" in acl[1]]
    assert "billing.invoices" not in broker.topics()
    assert not billing.can_write("orders.events")
    assert world.curator.get(f"requests/{pending}/")["state"] == "cancelled"
    world.admin.get("workspaces/billing/", 404)
    assert "slug" in world.admin.post("workspaces/", 400, slug="billing", name="x", organization="finance")
    for person, paths in (
        (world.subscriber, ["/", "/requests/", f"/requests/{pending}/"]),
        (world.owner, ["/topics/"]),
    ):
        assert all(person.browser.get(path).status_code in (200, 404) for path in paths)


def test_a_strangers_user_that_blocked_the_credential_survives_the_deletion(world, broker):
    broker.set_password("billing", "theirs")
    world.connection("billing")
    world.subscriber.delete("workspaces/billing/?confirm=billing")
    world.sweep()
    assert broker.users() == {"billing"}
