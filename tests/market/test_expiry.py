from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from tests.support.clients import take
from tests.support.world import in_days
from topics.kafka import acls
from topics.services.expiry import expire_due


@pytest.fixture
def on_day(world, travel):
    def go(days):
        travel(days=days)
        expire_due()
        world.settle()

    return go


def days_left(row):
    return round((datetime.fromisoformat(row["expires_at"]) - timezone.now()) / timedelta(days=1))


def test_a_subscription_is_reminded_of_once_and_then_kafka_refuses_it(world, on_day):
    subscription = world.subscribed(world.listed(), expires_at=in_days(30))
    world.app("orders").write("orders.events")
    billing, reminders = world.app("billing"), []
    for day in (22, 24, 29):
        on_day(day)
        reminders.append(len(world.subscriber.told("expiring")))
    assert (reminders, billing.can_read("orders.events")) == ([0, 1, 1], True)
    assert "/renew/" in world.subscriber.page(world.subscriber.all("notifications/")[0]["url"])
    renewal = world.subscriber.post(f"subscriptions/{subscription['id']}/renew/")["renewal"]
    on_day(31)
    assert world.subscriber.get(f"subscriptions/{subscription['id']}/")["state"] == "expired"
    assert (billing.can_read("orders.events"), world.subscriber.told("access_ended")) == (False, ["It has expired."])
    world.curator.post(f"requests/{renewal}/approve/", 409)


@pytest.mark.parametrize("holder", ["billing", "shipping"])
def test_a_renewal_leaves_no_gap_for_a_running_consumer(world, broker, on_day, monkeypatch, holder):
    asset, delete, removed = world.listed(), acls.delete, []
    subscription = world.subscribed(asset, expires_at=in_days(10))
    world.share(asset["topic"], "consume", expires_at=in_days(10))
    monkeypatch.setattr(acls, "delete", lambda wire, doomed: removed.extend(doomed) or delete(wire, doomed))
    with world.reading(holder) as consumer:
        on_day(9)
        if holder == "billing":
            asked = world.subscriber.post(f"subscriptions/{subscription['id']}/renew/", expires_at=in_days(30))
            world.approve(asked["renewal"], world.curator)
        else:
            terms = {"workspace": holder, "permission": "consume", "expires_at": in_days(30)}
            world.approve(world.neighbour.post(f"topics/{asset['topic']}/request-access/", **terms)["id"], world.owner)
        on_day(11)
        broker.fill("orders.events", ["after the old date"])
        assert take(consumer) == ["after the old date"]
    assert {acl.principal for acl in removed} == {"User:billing", "User:shipping"} - {f"User:{holder}"}
    on_day(38)
    assert len(world.owners[holder].told("expiring")) == 2
    on_day(40)
    assert not broker.acls(holder)


def test_a_sources_longest_term_binds_subscriptions_and_renewals(world, travel):
    asset = world.listed(review_subscriptions=False)
    assert not world.curator.submit(f"/admin/market/assetsource/{world.commerce.pk}/term/", max_term_days="90")
    assert "up to 90 days" in world.subscribe(asset, "consume", 400, expires_at=in_days(92))["expires_at"][0]
    assert "passed" in world.subscribe(asset, "consume", 400, expires_at=in_days(-1))["expires_at"][0]
    subscription = world.subscribe(asset)
    path = f"subscriptions/{subscription['id']}/renew/"
    assert days_left(subscription) == 90
    travel(days=80)
    assert "already" in world.subscriber.post(path, 400, expires_at=in_days(5))["expires_at"][0]
    renewed = world.subscriber.post(path)
    assert (renewed["renewal"], days_left(renewed)) == (None, 90)
    assert days_left(world.subscriber.get(f"grants/{subscription['grant']}/")) == 90


def test_subscribing_again_is_no_way_to_hold_the_same_twice(world):
    asset = world.listed()
    world.curator.post("sources/commerce/term/", max_term_days=30)
    world.subscribed(asset, expires_at=in_days(5))
    world.subscribed(asset)
    assert list(map(days_left, world.subscriber.all("subscriptions/?state=active"))) == [30]
