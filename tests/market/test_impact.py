"""Before a click: what changes on Kafka, and whom it hits."""

import re
import time

from tests.support.waiting import eventually

RUNNING = "The consumer group billing.reader is reading orders.events now."


def named(lines, verb):
    return {
        match.groups()
        for line in lines
        if (match := re.fullmatch(rf"{verb} the ACL ALLOW User:(\S+) (\S+) on (\S+) (\S+)", line))
    }


def test_the_acls_that_are_foretold_are_those_that_come_and_go(world, broker):
    world.subscribed(world.listed(world.topic("orders.other")))
    subscription = world.subscribe(world.listed(), "both")
    before = broker.acls("billing")
    effects = world.curator.get(f"requests/{subscription['request']}/")["effects"]
    assert world.subscriber.get(f"requests/{subscription['request']}/")["effects"] == []
    world.approve(subscription["request"], world.curator)
    gained = broker.acls("billing") - before
    assert (len(gained), named(effects, "Add")) == (3, gained)
    impact = world.curator.get(f"subscriptions/{subscription['id']}/impact/")["impact"]
    world.curator.post(f"subscriptions/{subscription['id']}/revoke/")
    world.settle()
    assert (named(impact, "Remove"), broker.acls("billing")) == (gained, before)


def test_each_way_of_ending_access_names_the_workspace_and_its_running_consumer(world):
    asset = world.listed()
    subscription, topic = world.subscribed(asset), asset["topic"]
    pages = [
        (world.curator, f"/admin/market/subscription/{subscription['id']}/revoke/"),
        (world.subscriber, f"/subscriptions/{subscription['id']}/unsubscribe/"),
        (world.owner, f"/marketplace/{asset['id']}/withdraw/"),
        (world.owner, f"/marketplace/{asset['id']}/deprecate/"),
        (world.owner, f"/topics/{topic}/delete/"),
        (world.owner, "/workspaces/orders/delete/"),
    ]
    with world.reading("billing"):
        assert [path for person, path in pages if RUNNING not in person.page(path)] == []
        for path in (f"assets/{asset['id']}/", f"topics/{topic}/", f"subscriptions/{subscription['id']}/"):
            assert RUNNING in world.owner.get(f"{path}impact/")["impact"]
    eventually(lambda: world.poll() or RUNNING not in world.owner.page(f"/topics/{topic}/delete/"))


def test_shortening_retention_is_confirmed_first_and_names_who_would_miss_records(world, broker):
    topic = world.topic()
    world.share(topic)
    broker.fill("orders.events", [{"value": "x", "timestamp": int(time.time() - 3 * 3600) * 1000}] * 4)
    broker.commit("shipping.slow", "orders.events", {0: 1})
    world.poll()
    path = f"/topics/{topic}/set-config/"
    assert not world.owner.submit(path, key="retention.ms", value=100 * 3_600_000)
    assert "shipping.slow" not in str(
        world.owner.post(f"topics/{topic}/config/impact/", **{"retention.ms": 5 * 3_600_000})
    )
    assert world.owner.browser.post(path, {"key": "retention.ms", "value": 3_600_000}).status_code == 200
    assert world.owner.get(f"topics/{topic}/")["retention_hours"] == 100
    assert world.owner.confirm(path, key="retention.ms", value=7_200_000) == [
        "Kafka will delete the records older than 2 hours, for good.",
        "These workspaces use it: orders, shipping.",
        "The consumer group shipping.slow has 3 unread records, and may lose some of them.",
    ]
    world.settle()
    assert broker.overrides("orders.events")["retention.ms"] == "7200000"
