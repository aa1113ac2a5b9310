import pytest
from django.db import IntegrityError, transaction

from approvals.deciders import deciders_of
from approvals.models import Notification, Request
from market.services import subscriptions
from tests.support.world import Person
from workspaces.errors import ConflictError
from workspaces.models import AuditEntry, User


def queue(person):
    return person.ids("requests/?box=pending")


def test_a_request_shows_where_it_stands_and_who_can_decide(world):
    request = world.publish()["request"]
    (mine,) = world.owner.all("requests/?box=mine")
    assert (mine["id"], mine["kind"], mine["state"], mine["deciders"]) == (
        request,
        "publish",
        "pending",
        ["retail-admin"],
    )
    assert "Can decide: retail-admin" in world.owner.page("/requests/")
    assert world.retail_admin.notifications() == ["to_decide"]


def test_each_kind_is_in_the_queue_of_exactly_those_who_may_decide_it(world):
    second_admin = world.person("second-admin", world.retail, "admin")
    subscription = world.subscribe(world.listed())["request"]
    publication = world.publish(world.topic("orders.more"))["request"]
    assert queue(world.retail_admin) == queue(second_admin) == [publication]
    assert queue(world.curator) == [subscription]
    pending = list(Request.objects.filter(state="pending"))
    for user in User.objects.all():
        expected = {pk for pk, deciders in deciders_of(pending).items() if user.pk in deciders}
        assert set(Request.objects.awaiting(user).values_list("pk", flat=True)) == expected


def test_another_teams_approver_gets_a_404_and_a_bystander_a_403(world):
    request = world.publish()["request"]
    missing = world.finance_admin.post("requests/999999/approve/", 404)
    assert world.finance_admin.post(f"requests/{request}/approve/", 404) == missing
    for person in (world.developer, world.auditor, world.admin):
        person.post(f"requests/{request}/approve/", 403)


def test_nobody_decides_their_own_and_platform_admins_take_what_is_stranded(world):
    world.admin.post("workspaces/orders/members/", user="retail-admin", role="owner")
    request = world.retail_admin.post(f"topics/{world.topic()}/publish/", source="commerce", permission="consume")[
        "request"
    ]
    assert "their own" in world.retail_admin.post(f"requests/{request}/approve/", 403)["detail"]
    assert (queue(world.retail_admin), queue(world.admin)) == ([], [request])
    world.admin.post(f"requests/{request}/approve/", 200)


def test_a_request_whose_only_decider_is_deactivated_goes_to_the_platform_admins(world):
    request = world.publish()["request"]
    world.admin.patch(f"users/{world.retail_admin.user.pk}/", {"is_active": False})
    assert queue(world.admin) == [request]


def test_a_platform_admin_decides_their_own_only_when_nobody_else_can(world):
    world.admin.delete("organizations/retail/members/retail-admin/")
    world.admin.post("workspaces/orders/members/", user="admin", role="owner")
    request = world.admin.post(f"topics/{world.topic()}/publish/", source="commerce", permission="consume")["request"]
    assert queue(world.admin) == [request]
    colleague = Person("colleague", is_superuser=True)
    assert (queue(world.admin), queue(colleague)) == ([], [request])
    world.admin.post(f"requests/{request}/approve/", 403)


def test_a_rejection_needs_a_comment_which_the_requester_gets(world):
    request = world.publish()["request"]
    assert "comment" in world.retail_admin.post(f"requests/{request}/reject/", 400, comment=" ")
    assert not world.retail_admin.submit(f"/requests/{request}/reject/", comment="Has <b>names</b>")
    (told,) = world.owner.all("notifications/?unread=true")
    assert (told["event"], told["detail"]) == ("rejected", "Has <b>names</b>")
    assert "Has &lt;b&gt;names" in world.owner.page("/requests/")
    assert not world.retail_admin.all("notifications/?unread=true")


@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_a_decided_request_gives_409(world, verb):
    request = world.publish()["request"]
    world.owner.post(f"requests/{request}/cancel/")
    assert "Cancelled" in world.retail_admin.post(f"requests/{request}/{verb}/", 409, comment="x")["detail"]
    world.owner.post(f"requests/{request}/cancel/", 409)


def test_only_the_requester_or_an_owner_cancels(world):
    request = world.developer.post(f"topics/{world.topic()}/publish/", source="commerce", permission="consume")[
        "request"
    ]
    world.viewer.post(f"requests/{request}/cancel/", 403)
    world.retail_admin.post(f"requests/{request}/cancel/", 403)
    assert world.owner.post(f"requests/{request}/cancel/")["state"] == "cancelled"


def test_an_approval_checks_that_the_requester_still_has_the_role(world):
    request = world.developer.post(f"topics/{world.topic()}/publish/", source="commerce", permission="consume")[
        "request"
    ]
    world.owner.delete("workspaces/orders/members/developer/")
    assert "no longer" in world.retail_admin.post(f"requests/{request}/approve/", 409)["detail"]
    assert world.retail_admin.get(f"requests/{request}/")["state"] == "pending"


def test_approving_many_gives_a_result_for_each(world):
    good, decided = (world.publish(world.topic(name))["request"] for name in ("orders.a", "orders.b"))
    hidden = world.subscribe(world.listed())["request"]
    world.owner.post(f"requests/{decided}/cancel/")
    results = world.retail_admin.post("requests/approve/", ids=[decided, good, hidden, 999999, good])["results"]
    assert [(row["id"], row["status"]) for row in results] == [
        (decided, 409),
        (good, 200),
        (hidden, 404),
        (999999, 404),
    ]
    assert "ids" in world.retail_admin.post("requests/approve/", 400, ids=list(range(1, 502)))


def test_a_rows_own_button_approves_that_row_alone(world):
    first, second = (world.publish(world.topic(name))["request"] for name in ("orders.a", "orders.b"))
    world.retail_admin.browser.post("/approvals/approve/", {"ids": [first, second], "only": second})
    assert queue(world.retail_admin) == [first]


@pytest.mark.race
def test_the_database_allows_one_open_request_of_the_same_thing(world):
    twin = Request.objects.get(pk=world.publish()["request"])
    twin.pk = None
    with pytest.raises(IntegrityError), transaction.atomic():
        twin.save()


def test_notifications_are_read_one_by_one_or_all_at_once(world):
    for name in ("orders.a", "orders.b"):
        world.publish(world.topic(name))
    newest, _ = world.retail_admin.all("notifications/")
    assert world.retail_admin.browser.get(f"/notifications/{newest['id']}/").url == newest["url"]
    assert len(world.retail_admin.all("notifications/?unread=true")) == 1
    world.retail_admin.post("notifications/read/")
    assert not world.retail_admin.all("notifications/?unread=true")


def test_a_decision_that_is_refused_midway_leaves_no_audit_row_and_no_notification(world, monkeypatch):
    good, bad = (world.subscribe(world.listed(world.topic(f"orders.{name}"))) for name in ("good", "bad"))
    start_grant = subscriptions.start_grant

    def refusing(actor, topic, *arguments, **options):
        if topic.name == "orders.bad":
            raise ConflictError("No.")
        return start_grant(actor, topic, *arguments, **options)

    monkeypatch.setattr(subscriptions, "start_grant", refusing)
    world.curator.post("requests/approve/", ids=[good["request"], bad["request"]])
    approved = AuditEntry.objects.filter(action="request.approved", actor="curator")
    assert list(approved.values_list("object_id", flat=True)) == [good["request"]]
    told = set(Notification.objects.filter(event="approved").values_list("url", flat=True))
    assert [f"/requests/{each['request']}/" in told for each in (good, bad)] == [True, False]


@pytest.mark.own_sql
def test_the_navigation_counts_each_persons_queue_and_the_unread_that_they_have_not_muted(world):
    def counts(person):
        navigation = person.browser.get("/notifications/").context["navigation"]
        return {str(link.label): link.waiting for link in navigation.main if link.waiting}

    for name in ("orders.a", "orders.b"):
        world.publish(world.topic(name))
    assert counts(world.retail_admin) == {"Pending Approvals": 2, "Notifications": 2}
    assert counts(world.finance_admin) == counts(world.admin) == {}
    world.retail_admin.submit("/preferences/", muted=["to_decide"])
    assert counts(world.retail_admin) == {"Pending Approvals": 2}
