import pytest

ASKED = {
    "workspace": "orders",
    "name": "orders.events",
    "ips": "127.0.0.1; 10.1.2.*",
    "daily_volume": "20 GB",
    "peak_rate": "500/s",
    "owners": ["developer"],
    "description": "Placed orders",
}


@pytest.fixture
def strict(world):
    world.policy(needs_approval=["create", "expand", "configure", "delete"])
    return world


def test_a_requested_topic_is_made_only_once_approved_with_the_admins_partitions(strict, broker):
    made = strict.developer.post("topics/", 201, **ASKED)
    strict.sweep()
    assert (made["state"], broker.topics(), broker.users()) == ("requested", {}, set())
    assert "name" in strict.owner.post("topics/", 400, workspace="orders", name="orders_events")
    details = strict.admin.get(f"requests/{made['request']}/")["details"]
    assert (details["Producer IP list"], details["Owners"]) == ("127.0.0.1, 10.1.2.0/24", "developer")
    assert "partitions" in strict.admin.post(f"requests/{made['request']}/approve/", 400, partitions=21)
    assert "replicas" in strict.admin.post(f"requests/{made['request']}/approve/", 400, replicas=1)
    assert not strict.admin.submit(f"/requests/{made['request']}/approve/", cluster="local", partitions=4)
    strict.settle()
    assert len(broker.topics()["orders.events"].partitions) == 4
    assert strict.app("orders").can_write("orders.events")
    assert ("orders", "READ", "TOPIC", "orders.events") in broker.acls(), "the list binds only producers"
    assert ("orders", "WRITE", "TOPIC", "orders.events") not in broker.acls()
    assert 'hx-select="#settings"' in strict.developer.page(f"/requests/{made['request']}/")


def test_the_admin_sees_each_clusters_load_and_can_pick_another(strict, broker, old_broker):
    old_broker.create_topic("theirs", 5)
    strict.register(old_broker, "old")
    made = strict.developer.post("topics/", **ASKED)
    options = strict.admin.get(f"requests/{made['request']}/")["options"]
    assert options["cluster"]["choices"] == {
        "local": "Local: 0 topics, 0 partitions",
        "old": "Old: 1 topics, 5 partitions",
    }
    assert not strict.developer.get(f"requests/{made['request']}/")["options"]
    strict.approve(made["request"], cluster="old")
    assert (broker.topics(), "orders.events" in old_broker.topics()) == ({}, True)
    assert strict.app("orders", "cluster=old").can_write("orders.events")


@pytest.mark.parametrize("how", ["reject", "cancel", "delete"])
def test_a_request_that_comes_to_nothing_frees_the_name(strict, how):
    made = strict.owner.post("topics/", **ASKED)
    if how == "delete":
        strict.owner.delete(f"topics/{made['id']}/?confirm=orders.events")
    else:
        (strict.admin if how == "reject" else strict.owner).post(f"requests/{made['request']}/{how}/", comment="No")
    assert strict.owner.get(f"topics/{made['id']}/")["state"] == "rejected"
    strict.owner.post("topics/", 201, **ASKED)


def test_expanding_configuring_and_deleting_wait_for_approval(strict, broker):
    made = strict.owner.post("topics/", workspace="orders", name="orders.events")
    strict.approve(made["request"])
    path = f"topics/{made['id']}/"
    expansion = strict.owner.patch(path, {"partitions": 3})["request"]
    change = strict.owner.patch(f"{path}config/", {"flush.ms": 5}, 202)["request"]
    deletion = strict.owner.delete(f"{path}?confirm=orders.events")["request"]
    strict.settle()
    assert (len(broker.topics()["orders.events"].partitions), "flush.ms" in broker.overrides("orders.events")) == (
        1,
        False,
    )
    strict.admin.post("requests/approve/", ids=[expansion, change])
    strict.settle()
    assert (len(broker.topics()["orders.events"].partitions), broker.overrides("orders.events")["flush.ms"]) == (3, "5")
    late = strict.owner.patch(path, {"partitions": 4})["request"]
    results = strict.admin.post("requests/approve/", ids=[deletion, late])["results"]
    strict.settle()
    assert ([row["status"] for row in results], broker.topics()) == ([200, 409], {})
    assert strict.owner.get(f"requests/{late}/")["state"] == "cancelled"


def test_an_approval_checks_the_policy_as_it_is_by_then(strict):
    made = strict.owner.post("topics/", workspace="orders", name="orders.events", retention_hours=100)
    strict.policy(max_retention_hours=24)
    (result,) = strict.admin.post("requests/approve/", ids=[made["request"]])["results"]
    assert (result["ok"], "24 hours" in result["detail"]) == (False, True)
    assert strict.owner.get(f"requests/{made['request']}/")["state"] == "pending"


def test_a_workspace_cant_be_deleted_to_get_round_the_approval(strict):
    strict.approve(strict.owner.post("topics/", workspace="orders", name="orders.events")["request"])
    assert "needs approval" in strict.owner.delete("workspaces/orders/?confirm=orders", 409)["detail"]
