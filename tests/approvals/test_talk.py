import pytest
from django.utils.html import escape

from approvals.kinds import KINDS
from approvals.models import Request
from approvals.talk import remind
from tests.support.world import Person, in_days


def events(person, request):
    return [(each["event"], each["user"], each["text"]) for each in person.get(f"requests/{request}/")["timeline"]]


def test_the_timeline_runs_from_the_first_request_through_its_resubmission(world):
    first = world.subscribe(world.listed(), "both")["request"]
    assert not world.curator.submit(f"/requests/{first}/comment/", comment="Why write?")
    world.subscriber.post(f"requests/{first}/comment/", comment="Habit")
    world.subscriber.post(f"requests/{first}/resubmit/", 409)
    world.curator.post(f"requests/{first}/reject/", comment="Only read")
    assert "colour" in world.subscriber.post(f"requests/{first}/resubmit/", 400, colour="red")
    second = world.subscriber.post(f"requests/{first}/resubmit/", permission="consume")
    world.approve(second["id"], world.curator)

    assert events(world.curator, second["id"]) == [
        ("opened", "subscriber", "Invoices"),
        ("commented", "curator", "Why write?"),
        ("commented", "subscriber", "Habit"),
        ("rejected", "curator", "Only read"),
        ("resubmitted", "subscriber", "Invoices"),
        ("approved", "curator", ""),
    ]
    assert [each["permission"] for each in world.subscriber.all("subscriptions/?state=active")] == ["consume"]
    assert (world.subscriber.told("commented"), world.curator.told("commented")) == (
        ["curator: Why write?"],
        ["subscriber: Habit"],
    )
    assert f"Resubmitted as request {second['id']}" in world.subscriber.page(f"/requests/{first}/")
    world.subscriber.post(f"requests/{first}/resubmit/", 409)


def one_of_each(world):
    """Gives each request with who asked and who decides."""
    topic, owner, admin = world.topic(), world.owner, world.admin
    asset, other = world.listed(topic), world.listed(world.topic("orders.other"))
    running = world.subscribed(other, expires_at=in_days(5))
    world.publish(world.topic("orders.third"), require_review=True, reason="Why not")
    world.policy(needs_approval=["create", "expand", "configure", "delete"])
    owner.post("topics/", workspace="orders", name="orders.new", ips=["10.0.0.1"], tags=["a b"], config={"flush.ms": 5})
    owner.patch(f"topics/{topic}/", {"partitions": 3})
    owner.patch(f"topics/{topic}/config/", {"retention.ms": 3_600_000, "max.message.bytes": None})
    owner.delete(f"topics/{topic}/?confirm=orders.events")
    owner.post(f"topics/{topic}/handover/", workspace="billing")
    owner.post("prefixes/", workspace="orders", prefix="orders.app-")
    owner.post("push-hosts/", workspace="orders", host="hooks.example.com")
    terms = {"permission": "consume", "ips": ["10.0.0.1", "10.0.0.2"], "expires_at": in_days(9)}
    world.neighbour.post(f"topics/{topic}/request-access/", workspace="shipping", groups=["g"], **terms)
    world.subscribe(asset, **terms)
    world.subscriber.post(f"subscriptions/{running['id']}/renew/", expires_at=in_days(30))
    for person in (world.neighbour, world.outsider):
        person.post("requests/join/", workspace="orders", role="viewer")
    world.outsider.post("requests/new-workspace/", slug="fresh", name="Fresh", organization="retail")
    people = {each.user.username: each for each in vars(world).values() if isinstance(each, Person)}
    found = [admin.get(f"requests/{pk}/") for pk in admin.ids("requests/?state=pending")]
    assert {each["kind"] for each in found} == set(KINDS) - {"reassignment"}  # it takes three brokers: test_moves.py
    return [(each, people[each["requester"]], people[each["deciders"][0]]) for each in found]


@pytest.mark.parametrize("through", ["page", "API"])
def test_each_kind_says_what_it_does_and_can_be_resubmitted_as_it_was(world, through):
    for request, asker, decider in one_of_each(world):
        pk, kind = request["id"], request["kind"]
        assert pk in decider.ids(f"requests/?box=pending&kind={kind}")
        effects = decider.get(f"requests/{pk}/")["effects"]
        assert escape(effects[0]) in decider.page(f"/requests/{pk}/approve/")
        decider.post(f"requests/{pk}/reject/", comment="No")
        typed = {"confirm": "orders.events"} if kind == "delete" else {}
        if through == "API":
            asker.post(f"requests/{pk}/resubmit/", 201, **typed)
        else:
            path = f"/requests/{pk}/resubmit/"
            shown = {field.name: field.value() for field in asker.browser.get(path).context["form"] if field.value()}
            assert asker.confirm(path, **shown) if kind == "configure" else not asker.submit(path, **shown | typed)
        again = asker.get(f"requests/{Request.objects.get(replaces=pk).pk}/")
        assert (kind, again["details"], again["reason"]) == (kind, request["details"], request["reason"])


def test_both_lists_filter_by_kind_and_state_and_keep_a_history(world):
    asset = world.listed()
    asked = world.subscribe(asset)["request"]
    joining = world.subscriber.post("requests/join/", workspace="orders")["id"]
    world.curator.post(f"requests/{asked}/reject/", comment="No")

    def listed(person, path):
        return [row.request.pk for row in person.browser.get(path).context["rows"]]

    assert listed(world.subscriber, "/requests/") == [joining, asked]
    assert (
        listed(world.subscriber, "/requests/?state=rejected")
        == listed(world.subscriber, "/requests/?kind=subscribe")
        == [asked]
    )
    assert listed(world.curator, "/approvals/") == listed(world.curator, "/approvals/?tab=history&state=approved") == []
    assert listed(world.curator, "/approvals/?tab=history") == world.curator.ids("requests/?box=history") == [asked]
    assert listed(world.retail_admin, "/approvals/?kind=join_organization") == [joining]
    in_admin = world.admin.browser.get("/admin/approvals/request/?kind__exact=subscribe").context["cl"]
    assert [each.pk for each in in_admin.result_list] == [asked]
    assert listed(world.retail_admin, "/approvals/?kind=publish") == listed(world.subscriber, "/requests/?kind=x") == []


def test_deciders_are_reminded_once_a_day_while_a_request_waits(people, travel):
    request = people.outsider.post("requests/join/", workspace="orders")["id"]

    def reminders(**later):
        travel(**later)
        remind()
        return people.retail_admin.notifications().count("reminder")

    assert [reminders(hours=hours) for hours in (23, 25, 26, 50)] == [0, 1, 1, 2]
    people.retail_admin.post(f"requests/{request}/reject/", comment="No")
    assert (reminders(days=9), people.retail_admin.all("notifications/?unread=true")) == (2, [])
