import csv
import io

import pytest

from tests.support.world import in_days


def held(person, query=""):
    return {each["workspace"]: each for each in person.all(f"access-review/?{query}")}


def test_it_shows_who_has_what_approved_by_whom_and_when_it_was_last_read(world, travel):
    asset = world.listed()
    world.subscribed(asset)
    world.share(asset["topic"], "consume")
    travel(days=40)
    world.poll()
    world.app("orders").write("orders.events")
    world.app("billing").read("orders.events", "billing.first")
    world.poll()
    assert {name: (each["approved_by"], bool(each["last_read_at"])) for name, each in held(world.owner).items()} == {
        "billing": ("curator", True),
        "shipping": ("owner", False),
    }
    assert (set(held(world.owner, "unused_days=30")), set(held(world.curator))) == ({"shipping"}, {"billing"})
    assert held(world.developer) == held(world.other_curator) == held(world.subscriber) == {}
    text = world.owner.browser.get("/access-review/?export=csv&search=BILL").getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["topic"], row["organization"], row["approved_by"]) == ("orders.events", "finance", "curator")


def test_many_are_revoked_at_once_after_a_preview_and_only_by_those_who_may(world, broker):
    assets = [world.listed(world.topic(f"orders.t{number}")) for number in range(3)]
    subscriptions = [world.subscribed(asset)["grant"] for asset in assets]
    share = world.share(assets[0]["topic"])
    assert (
        world.owner.ids(world.owner.get("access-review/?limit=3")["next"].partition("/api/v1/")[2]) == subscriptions[:1]
    )
    results = world.owner.post("access-review/revoke/", ids=[subscriptions[0], share, 999_999])["results"]
    assert [each["status"] for each in results] == [403, 200, 404]
    preview = world.curator.confirm("/access-review/revoke/", ids=subscriptions[:2], comment="Unused")
    world.settle()
    assert (len(preview), broker.acls("shipping"), world.subscriber.told("access_ended")) == (2, set(), ["Unused"] * 2)
    assert {name for *_, name in broker.acls("billing")} == {"orders.t2", "billing.*"}


@pytest.mark.own_sql
def test_an_asset_managers_overview(world, travel):
    popular, quiet = (world.listed(world.topic(f"orders.{name}")) for name in ("popular", "quiet"))
    world.approve(world.publish()["request"], world.retail_admin)
    slow = world.subscribe(popular, expires_at=in_days(20))
    world.subscribe(quiet)
    travel(hours=3)
    world.approve(slow["request"], world.curator)
    found = world.curator.get("overview/")
    assert [found[name] for name in ("awaiting_listing", "to_decide", "expiring", "decided")] == [1, 1, 1, 1]
    assert ([each["name"] for each in found["top"]], round(found["median_seconds"] / 3600)) == (["orders.popular"], 3)
    assert all(part in world.curator.page("/admin/") for part in ("orders.popular", "<b>3 h</b>"))
    assert not any(world.other_curator.get("overview/").values())
