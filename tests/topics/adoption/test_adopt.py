from contextlib import closing

import pytest

from tests.support.clients import App, take
from topics.adoption.services import run_adoptions
from topics.models import Topic

RULES = {"topics": {"pay.*": "pay", "pay.audit": "billing"}, "users": {"svc-pay": "pay", "svc-fin": "billing"}}


@pytest.fixture
def legacy(world, broker):
    """A cluster as `kafka-acls` leaves it."""
    broker.create_topic("pay.events", 30, **{"retention.ms": "-1", "segment.ms": "600000"})
    for name in ("pay.audit", "unassigned"):
        broker.create_topic(name)
    for user in ("svc-pay", "svc-fin", "svc-other"):
        broker.set_password(user, "old secret")
    for acl in (
        ("svc-pay", "WRITE", "TOPIC", "pay.events"),
        ("svc-pay", "DESCRIBE", "TOPIC", "pay.events"),
        ("svc-pay", "WRITE", "TOPIC", "unassigned"),
        ("svc-fin", "READ", "TOPIC", "pay.events", "127.0.0.1"),
        ("svc-fin", "READ", "GROUP", "ledger", "127.0.0.1"),
        ("svc-other", "READ", "TOPIC", "pay.events"),
    ):
        broker.allow(*acl)
    return {user: App(broker.connection(username=user, password="old secret")) for user in ("svc-pay", "svc-fin")}


def preview(world, status=None, **rules):
    return world.admin.post(
        "adoptions/", status, **{"cluster": "local", "organization": "retail", "owners": ["owner"]} | rules
    )


def adopt(world, made):
    world.admin.post(f"adoptions/{made['id']}/adopt/", 202)
    run_adoptions()
    world.settle()
    return world.admin.get(f"adoptions/{made['id']}/")


def test_a_scan_shows_what_the_portal_doesnt_manage(world, legacy):
    world.topic()
    found = world.admin.get("clusters/local/scan/")
    assert found["topics"] == ["pay.audit", "pay.events", "unassigned"]
    assert (found["users"], found["groups"]) == (["svc-fin", "svc-other", "svc-pay"], ["ledger"])
    assert "ALLOW User:svc-fin READ on GROUP ledger from 127.0.0.1" in found["acls"]


def test_running_clients_notice_nothing_and_exactly_the_previewed_rights_are_added(world, broker, legacy):
    world.policy(produce_quota=1000)
    before, settings = broker.acls(), broker.overrides("pay.events")
    made = preview(world, 201, **RULES)
    shown = made["preview"]
    assert (shown["topics"], shown["groups"]) == ({"pay.audit": "billing", "pay.events": "pay"}, {"ledger": "billing"})
    assert shown["left_alone"] == [
        "ALLOW User:svc-other READ on TOPIC pay.events",
        "ALLOW User:svc-pay DESCRIBE on TOPIC pay.events",
        "ALLOW User:svc-pay WRITE on TOPIC unassigned",
    ]
    assert (broker.acls(), Topic.objects.count()) == (before, 0)
    with closing(legacy["svc-fin"].consumer("ledger")) as consumer:
        consumer.subscribe(["pay.events"])
        legacy["svc-pay"].write("pay.events", "before")
        take(consumer)
        done = adopt(world, made)
        world.sweep()
        legacy["svc-pay"].write("pay.events", "after")
        assert take(consumer) == ["after"]
        consumer.commit(asynchronous=False)
    assert (done["state"], done["progress"]) == ("done", {"step": None, "topics": 2, "checked": 2})
    assert before <= broker.acls()
    added = {
        f"ALLOW User:{who.partition('@')[0]} {op} on {kind} {name}" for who, op, kind, name in broker.acls() - before
    }
    assert added == {line.partition(" from ")[0] for line in shown["added"]}
    assert (broker.overrides("pay.events"), broker.quotas()) == (settings, {})
    assert broker.users() == {"svc-pay", "svc-fin", "svc-other"}
    (topic,) = world.owner.all("topics/?workspace=pay")
    assert (topic["partitions"], topic["retention_hours"], topic["sync"], topic["drift"]) == (30, -1, "live", {})
    assert not world.audited("credential.acls_repaired")


def test_adopted_rights_can_be_revoked_and_a_secret_comes_with_a_further_credential(world, broker, legacy):
    adopt(world, preview(world, **RULES))
    legacy["svc-pay"].write("pay.events")
    assert "The portal doesn" in world.subscriber.page("/workspaces/billing/connection/")
    further = world.app("billing")
    assert further.connection["username"] == "billing"
    assert further.can_read("pay.events", "ledger")
    (grant,) = world.owner.ids("grants/?workspace=billing")
    world.owner.patch(f"grants/{grant}/", {"permission": "both"}, 409)
    world.owner.delete(f"grants/{grant}/")
    world.settle()
    assert not legacy["svc-fin"].can_read("pay.events", "ledger")


def test_adoption_is_the_way_out_for_a_workspace_whose_name_was_refused(world, broker):
    broker.set_password("orders", "old secret")
    world.topic()
    assert adopt(world, preview(world, users={"orders": "orders"}))["state"] == "done"
    assert [grant["sync"] for grant in world.owner.all("grants/")] == ["live"]
    assert App(broker.connection(username="orders", password="old secret")).can_write("orders.events")
    assert world.connection("orders")["username"] == "orders.2"


def test_a_group_under_the_workspaces_prefix_must_be_assigned(world, broker, legacy):
    root = App(broker.connection())
    root.write("unassigned")
    root.read("unassigned", "orders.old")
    assert "orders.old" in preview(world, 400, topics={"unassigned": "orders"})["groups"][0]
    adopt(world, preview(world, topics={"unassigned": "orders"}, groups={"orders.*": "orders"}))
    assert world.app("orders").can_read("unassigned")


def test_nothing_is_adopted_if_the_cluster_changed_since_the_preview(world, broker, legacy):
    made = preview(world, **RULES)
    broker.allow("svc-pay", "READ", "TOPIC", "pay.audit")
    done = adopt(world, made)
    assert (done["state"], "changed" in done["problem"], Topic.objects.count()) == ("failed", True, 0)
    world.admin.get("workspaces/pay/", 404)


@pytest.mark.parametrize(
    ("rules", "field"),
    [
        ({"topics": {"nope*": "orders"}}, "topics"),
        ({"topics": {"pay.*": "Not valid"}}, "topics"),
        ({"users": {"topicmarket": "orders"}}, "users"),
        ({"topics": {"pay.*": "svc-pay"}}, "users"),
        ({}, "topics"),
    ],
    ids=str,
)
def test_a_bad_assignment_is_refused_by_field(world, legacy, rules, field):
    assert field in preview(world, 400, **rules)


def test_the_admin_takes_lines_as_pasted_and_shows_the_preview(world, legacy):
    path = f"/admin/topics/cluster/{world.audited('cluster.registered')[0]['object_id']}/adopt/"
    assert "svc-other" in world.admin.page(path)
    assert "Line 2" in world.admin.submit(path, topics="pay.* orders\npay.audit")["topics"][0]
    typed = {"topics": '\r\n"pay.*"\t"Orders"\r\n;\r\n unassigned，shipping ', "users": "svc-pay -> orders"}
    assert not world.admin.submit(path, **typed)
    (made,) = world.admin.ids("adoptions/")
    page = world.admin.page(f"/admin/topics/adoption/{made}/change/")
    assert "topic unassigned → shipping" in page
    assert "ALLOW User:svc-pay DESCRIBE on TOPIC pay.events" in page


def test_an_observe_only_cluster_can_be_adopted_without_a_write(world, broker, legacy):
    world.policy(observe_only=True)
    before = broker.acls(), broker.users()
    made = preview(world, **RULES)
    adopt(world, made)
    assert (broker.acls(), broker.users()) == before
    assert set(world.admin.get("clusters/local/plan/")["writes"]) == {
        f"Add the ACL {acl}" for acl in made["preview"]["added"]
    }
