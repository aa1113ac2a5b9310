import random

from topics.kafka import acls
from topics.kafka.authorizer import Attempt, answer
from topics.kafka.values import Operation, Resource
from topics.kafka.wire import Wire


def why(world, query, person=None, workspace="shipping"):
    found = (person or world.neighbour).get(f"workspaces/{workspace}/why-denied/?topic=orders.events&{query}")
    return found["allowed"], " ".join(" ".join([each["reason"], *each["unmanaged"]]) for each in found["findings"])


def test_it_names_the_grant_that_allows_or_what_is_missing(world):
    topic = world.topic()
    assert why(world, "action=consume") == (False, "The workspace has no working credential on this cluster.")
    world.connection("shipping")
    assert why(world, "action=consume") == (False, "The workspace has no grant on this topic.")
    grant = world.share(topic, "consume", ips=["10.1.2.*"], groups=["named"])
    for query, allowed, words in (
        ("action=consume&address=10.1.2.9&group=named", True, f"Grant {grant} (Shared) allows it"),
        ("action=consume", True, "Only from: 10.1.2.0/24"),
        ("action=consume&address=10.1.3.9", False, "not in the grant's IP list"),
        ("action=consume&group=other", False, "must start with “shipping.”"),
        ("action=produce", False, "only for: Consume"),
    ):
        found = why(world, query)
        assert (found[0], words in found[1]) == (allowed, True), found
    assert "address" in world.neighbour.get("workspaces/shipping/why-denied/?topic=a&action=produce&address=x", 400)


def test_it_counts_acls_that_the_portal_doesnt_manage(world, broker):
    world.share(world.topic(), "consume")
    broker.allow("shipping", "ALL", "TOPIC", "orders.*")
    broker.allow("*", "READ", "TOPIC", "orders.events", verdict="DENY")
    assert why(world, "action=produce") == (
        True,
        "Only an ACL that the portal doesn't manage allows it. ALLOW User:shipping ALL on TOPIC orders.*",
    )
    allowed, text = why(world, "action=consume")
    assert (allowed, "DENY User:*" in text) == (False, True)


def test_the_page_offers_the_way_to_ask_for_it(world):
    asset = world.listed()
    query = "why-denied/?topic=orders.events&action=consume"
    assert f"/topics/{asset['topic']}/request-access/?workspace=shipping" in world.neighbour.page(
        f"/workspaces/shipping/{query}"
    )
    assert f"/marketplace/{asset['id']}/subscribe/?workspace=billing" in world.subscriber.page(
        f"/workspaces/billing/{query}"
    )


def test_revoking_says_so_while_another_acl_still_lets_the_client_in(world, broker):
    subscription = world.subscribed(world.listed(), "produce")
    broker.allow("billing", "WRITE", "TOPIC", "orders.*")
    assert "will still let it in" in world.curator.page(f"/admin/market/subscription/{subscription['id']}/revoke/")
    path = f"subscriptions/{subscription['id']}/"
    world.curator.post(f"{path}revoke/")
    world.settle()
    assert world.app("billing").can_write("orders.events")
    assert world.curator.get(path)["still_allowed_by"] == ["ALLOW User:billing WRITE on TOPIC orders.*"]
    assert "still_allowed" in world.owner.notifications()
    assert "Still allowed" in world.admin.page("/drift/")
    broker.remove_acls("billing")
    world.sweep()
    assert world.curator.get(path)["still_allowed_by"] == []


def test_the_model_of_the_authorizer_agrees_with_kafka(people, broker, old_broker):
    dice, outcomes = random.Random(7), set()
    for slug, kafka in (("new", broker), ("old", old_broker)):
        cidr = people.register(kafka, slug)["matches_cidr"]
        kafka.create_topic("a.b")
        app = people.app("orders", f"cluster={slug}")
        for _ in range(25):
            kafka.remove_acls()
            for verdict in ["ALLOW"] * 4 + ["DENY"]:
                host = dice.choice(["*", "*", "127.0.0.1", "127.0.0.2", "127.0.0.0/8", "127.0.0.*"])
                name = dice.choice(["a.b", "a.*", "*", "a", "b*"])
                kafka.allow(
                    dice.choice(["orders", "*", "other"]),
                    dice.choice(["WRITE", "ALL", "READ"]),
                    "TOPIC",
                    name,
                    host,
                    verdict,
                )
            with Wire(kafka.kafka.login()) as wire:
                attempt = Attempt("User:orders", Resource.TOPIC, "a.b", Operation.WRITE, "127.0.0.1")
                expected = answer(acls.read_all(wire), attempt, cidr=cidr).allowed
            assert app.can_write("a.b") == expected, kafka.acls()
            outcomes.add((cidr, expected))
    assert len(outcomes) == 4
