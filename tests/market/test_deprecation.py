from market.services.deprecation import end_due
from tests.support.world import in_days


def test_subscribers_are_told_new_ones_are_refused_and_access_ends_on_the_date(world, broker, travel):
    old, new = world.listed(), world.listed(world.topic("orders.events.v2"))
    running, waiting = world.subscribed(old), world.subscribe(old, "produce")
    form = {"ends_at": in_days(30), "successor": "orders.events.v2", "comment": "Please move"}
    assert not world.owner.submit(f"/marketplace/{old['id']}/deprecate/", **form)
    (news,) = world.subscriber.told("deprecated")
    assert news.endswith("Its successor is orders.events.v2. Please move")
    assert f'href="/marketplace/{new["id"]}/"' in world.outsider.page(f"/marketplace/{old['id']}/")
    assert world.subscriber.get(f"subscriptions/{waiting['id']}/")["state"] == "cancelled"
    assert "deprecated" in world.subscribe(old, "produce", 409)["detail"]

    def on_day(days):
        travel(days=days)
        end_due()
        world.settle()
        return len(world.subscriber.told("deprecated")), bool(broker.acls("billing"))

    assert [on_day(days) for days in (22, 24, 29, 31)] == [(1, True), (2, True), (2, True), (2, False)]
    assert world.subscriber.get(f"subscriptions/{running['id']}/")["state"] == "ended"
    assert world.outsider.ids("assets/") == [new["id"]]
    assert "orders.events" in broker.topics()


def test_a_bad_date_or_successor_is_refused_and_a_deprecation_can_be_undone(world, travel):
    asset, unlisted = world.listed(), world.publish(world.topic("orders.unlisted"))
    path = f"assets/{asset['id']}/deprecate/"
    assert "ends_at" in world.curator.post(path, 400, ends_at=in_days(-1))
    for successor in (asset, unlisted):
        assert "successor" in world.owner.post(path, 400, ends_at=in_days(1), successor=successor["id"])
    world.curator.post(path, ends_at=in_days(1))
    world.curator.post(f"assets/{asset['id']}/reprieve/")
    travel(days=2)
    end_due()
    assert (world.subscribe(asset)["state"], world.owner.notifications()[0]) == ("pending", "reprieved")
