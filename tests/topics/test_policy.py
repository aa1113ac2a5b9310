import pytest


@pytest.mark.parametrize(
    ("policy", "field", "bad", "good"),
    [
        ({"name_pattern": r"[a-z.]+\.v[0-9]+"}, "name", {"name": "orders.a.v1x"}, {"name": "orders.a.v1"}),
        ({"required_prefix": "{organization}-{workspace}."}, "name", {}, {"name": "retail-orders.a"}),
        ({"config_keys": ["flush.ms"]}, "config", {"config": {"segment.ms": 9}}, {"config": {"flush.ms": 9}}),
        ({"config_keys": ["preallocate"]}, "config", {"config": {"preallocate": 2}}, {"config": {"preallocate": True}}),
        ({"required_fields": ["description"]}, "description", {"description": " "}, {"description": "x"}),
        ({"required_fields": ["ips"]}, "ips", {"ips": [" "]}, {"ips": ["10.0.0.1"]}),
        ({"partition_budget": 4}, "partitions", {"partitions": 5}, {"partitions": 4}),
        ({"min_partitions": 3}, "partitions", {"partitions": 2}, {}),
        ({"max_message_bytes": 2000}, "config", {"config": {"max.message.bytes": 2001}}, {}),
        ({}, "partitions", {"ordered": True, "partitions": 2}, {"ordered": True}),
        ({}, "owners", {"owners": ["viewer"]}, {"owners": ["Developer"]}),
    ],
    ids=str,
)
def test_the_policy_refuses_by_field_and_lets_the_rest_through(world, policy, field, bad, good):
    world.policy(**policy)
    assert field in world.owner.post("topics/", 400, **{"workspace": "orders", "name": "orders.a"} | bad)
    assert world.owner.get(f"topics/{world.topic(**{'name': 'orders.a'} | good)}/")["sync"] == "live"


@pytest.mark.parametrize(
    "policy",
    [
        {"name_pattern": "("},
        {"required_prefix": "{user}"},
        {"config_keys": ["nope"]},
        {"max_partitions": 0},
        {"needs_approval": ["x"]},
    ],
    ids=str,
)
def test_a_bad_policy_is_refused_by_field(world, policy):
    assert set(world.admin.patch("clusters/local/", policy, 400)) == set(policy)


def test_the_admin_form_saves_a_policy_and_saving_it_again_changes_nothing(world):
    form = world.admin.browser.get(f"/admin/topics/cluster/{cluster_id(world)}/policy/").context["form"]
    fields = {field.name: field.value() for field in form if field.value() not in (None, False)}
    fields |= {"needs_approval": ["delete"], "organizations": ["retail"], "config_keys": "flush.ms；segment.ms"}
    for _ in range(2):
        assert not world.admin.submit(f"/admin/topics/cluster/{cluster_id(world)}/policy/", **fields)
    cluster = world.admin.get("clusters/local/")
    assert (cluster["organizations"], cluster["config_keys"]) == (["retail"], ["flush.ms", "segment.ms"])
    assert len(world.audited("cluster.edited")) == 2, "one for the organizations and one for the rest"


def cluster_id(world):
    return world.audited("cluster.registered")[0]["object_id"]


def test_the_budget_counts_all_of_a_workspaces_topics_and_binds_expansion(world):
    world.policy(partition_budget=5)
    topic = world.topic(partitions=2)
    world.topic("orders.b", partitions=2)
    world.topic("shipping.a", "shipping", partitions=5)
    assert "partitions" in world.owner.patch(f"topics/{topic}/", {"partitions": 4}, 400)
    world.owner.patch(f"topics/{topic}/", {"partitions": 3})


def test_removing_the_retention_override_is_no_way_round_the_range(world):
    world.policy(max_retention_hours=72)
    assert (
        "outside policy"
        in world.owner.patch(f"topics/{world.topic()}/config/", {"retention.ms": None}, 400)["retention.ms"][0]
    )


def test_a_cluster_can_be_kept_for_some_organizations(world):
    asset = world.listed()
    world.policy(organizations=["retail"])
    assert not world.subscriber.all("clusters/")
    assert "cluster" in world.subscriber.post("topics/", 400, workspace="billing", name="billing.a")
    assert "not open" in world.subscribe(asset, "consume", 400)["workspace"][0]
    world.subscriber.get("workspaces/billing/connection/", 400)
    world.topic("orders.more")


def test_secrets_can_be_kept_for_owners(world):
    world.topic()
    world.policy(owners_only=True)
    (grant,) = world.owner.ids("grants/")
    for path in ("workspaces/orders/connection/", f"grants/{grant}/connection/"):
        world.developer.get(path, 403)
        assert world.owner.get(path)["password"]
    assert "only a workspace" in world.developer.page(f"/grants/{grant}/")
    assert world.developer.browser.post(f"/grants/{grant}/", {"download": "1"}).status_code == 403


def test_copying_to_another_cluster_fills_the_form_in(world, broker, old_broker):
    world.register(old_broker, "old")
    topic = world.topic(
        partitions=3, retention_hours=5, sync_flush=True, description="x", config={"segment.ms": 600000}
    )
    assert "Copy to another cluster" in world.developer.page(f"/topics/{topic}/")
    form = world.developer.browser.get(f"/workspaces/orders/new-topic/?copy={topic}").context["form"]
    filled = {field.name: field.value() for field in form if field.value()}
    assert filled["cluster"] == "old"
    assert not world.developer.submit("/workspaces/orders/new-topic/", **filled)
    world.settle()
    assert old_broker.overrides("orders.events") == broker.overrides("orders.events")
    assert len(old_broker.topics()["orders.events"].partitions) == 3
    assert world.neighbour.browser.get(f"/workspaces/shipping/new-topic/?copy={topic}").status_code == 404
    assert "New topic" in world.developer.page(f"/workspaces/orders/new-topic/?copy={'9' * 5000}")
