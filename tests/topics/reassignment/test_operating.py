"""Seeing, leaders and stops, on three brokers in two racks. The portal's own user is no super user here."""

import signal
from contextlib import closing
from datetime import datetime

import pytest

from tests.support import operating
from tests.support.brokers import Broker
from tests.support.operating import NAME, busy, finish, layout, leaders, placed
from tests.support.servers import Server
from tests.support.waiting import eventually
from topics.kafka import throttles
from topics.kafka.configs import BROKER
from topics.kafka.wire import Wire
from topics.models import Cluster
from topics.reassignment import seeing

RACKS = {1: "east", 2: "east", 3: "west"}


@pytest.fixture(scope="module")
def shared_trio(tmp_path_factory):
    broker = Broker(tmp_path_factory.mktemp("kafka-racks"), brokers=3)
    prepare = broker.kafka.prepare

    def in_its_rack(node):
        quick = {"broker.session.timeout.ms": "6000", "broker.heartbeat.interval.ms": "500"}
        broker.kafka.overrides = quick | {"broker.rack": RACKS[node]}
        return prepare(node)

    broker.kafka.prepare = in_its_rack
    with broker:
        yield broker


@pytest.fixture
def world(people, trio):
    trio.set_password("portal", "secret")
    for operation in ("ALTER", "ALTER_CONFIGS"):
        trio.allow("portal", operation, "BROKER", "kafka-cluster")
    for operation in ("CREATE", "DELETE", "ALTER", "ALTER_CONFIGS", "READ"):
        trio.allow("portal", operation, "TOPIC", "*")
    trio.allow("portal", "READ", "GROUP", "*")
    body = {"slug": "local", "name": "Local"} | trio.connection(username="portal", password="secret")
    eventually(lambda: people.admin.send("POST", "/api/v1/clusters/", body)[0] == 201)
    return people


def stop(world, where, what, confirm=NAME):
    made = world.admin.post(f"{where}/stop/", what=what, reason="Disk <b>repair</b>", confirm=confirm)
    world.settle()
    assert world.admin.get(f"stops/{made['id']}/")["sync"] == "live"
    return made["id"]


def resume(world, stop_id):
    world.admin.post(f"stops/{stop_id}/resume/")
    world.settle()
    assert world.admin.get(f"stops/{stop_id}/")["sync"] == "live"


def traffic(world, where):
    return {what: (each["set"], each["reported"]) for what, each in world.admin.get(f"{where}/traffic/").items()}


def test_brokers_and_partitions_are_shown_as_kafka_has_them(world, trio):
    topic = placed(world, trio, [1, 3], [3, 2], [1, 2], retention_hours=168)
    now = int(datetime.now().timestamp() - 1000) * 1000
    for n in range(5):
        trio.fill(NAME, [{"value": "x" * 100, "partition": 0, "timestamp": now + n * 1000}])
    trio.truncate(NAME, 2)
    producer = world.app("orders").producer(**{"transactional.id": "orders.t"})
    producer.init_transactions(30)
    producer.begin_transaction()
    producer.produce(NAME, "y", partition=1, timestamp=now)
    producer.commit_transaction(30)

    path = f"topics/{topic}/partitions/"
    rows = eventually(lambda: (found := world.viewer.all(path))[1]["end"] == 2 and found)
    assert [(r["leader"], r["replicas"], r["start"], r["end"], r["writes"]) for r in rows] == [
        (1, [1, 3], 2, 5, "yes"),
        (3, [3, 2], 0, 2, "yes"),
        (1, [1, 2], 0, 0, "yes"),
    ]
    times = [
        [r[key] and datetime.fromisoformat(r[key]).timestamp() * 1000 for r in rows]
        for key in ("first_record_at", "last_record_at")
    ]
    assert times == [[now + 2000, now, None], [now + 4000, now, None]]
    assert (rows[0]["size"] > 500, rows[2]["size"]) == (True, 0)
    first = world.auditor.get("clusters/local/partitions/?search=ORDERS&broker=2&limit=1")
    rest = world.auditor.get(first["next"].partition("/api/v1/")[2])
    assert ([r["partition"] for r in first["results"] + rest["results"]], rest["next"]) == ([1, 2], None)

    seen, theirs = world.admin.get("clusters/local/brokers/"), trio.admin.list_topics(timeout=10).topics
    everything = [each for found in theirs.values() for each in found.partitions.values()]
    assert (seen["topics"], seen["partitions"], seen["offline"], seen["partial"]) == (
        len(theirs),
        len(everything),
        0,
        False,
    )
    for node, row in enumerate(seen["results"], 1):
        assert (row["address"], row["rack"]) == (trio.kafka.address(node), RACKS[node])
        assert row["partitions"] == sum(node in each.replicas for each in everything)
        assert row["leaders"] == sum(node == each.leader for each in everything)
        assert row["size"] > 0 < row["disk_free"] < row["disk_total"]
    page = world.viewer.page("/clusters/local/")
    assert ("Kafka 4.4" in page, trio.kafka.address(1) in page, "east" in page) == (True, True, False)
    assert "east" in world.admin.page("/clusters/local/")


def test_on_a_large_cluster_the_sizes_follow_the_page(world, trio, monkeypatch):
    world.topic()
    monkeypatch.setattr(seeing, "_QUICKLY_SIZED", 0)
    first, second = (world.admin.browser.get(f"/clusters/local/{query}") for query in ("", "?sizes"))
    assert ('hx-get="?sizes"' in first.text, 'hx-get="?sizes"' in second.text) == (True, False)
    assert [page.context["found"].partial for page in (first, second)] == [False, False]
    assert [page.context["found"].brokers[0].disk_total is None for page in (first, second)] == [True, False]


def test_a_generated_plan_spreads_replicas_over_the_racks(world, trio):
    topic = placed(world, trio, *[[1, 2]] * 4)
    draft = world.admin.post(f"topics/{topic}/reassignments/generate/")
    assert (draft["copies"], draft["warnings"]) == (4, [])
    move = finish(world, world.admin.post(f"topics/{topic}/reassignments/", plan=draft["plan"]))
    eventually(lambda: sorted(map(sorted, layout(trio))) == [[1, 3], [1, 3], [2, 3], [2, 3]])
    preview = world.admin.browser.post(f"/reassignments/{move['id']}/rollback/", {"throttle": "0"})
    assert "fewer racks than they could" in preview.text


def test_a_move_that_can_not_be_throttled_fails_before_anything_moves(world, trio, monkeypatch):
    topic, read, write, stale = placed(world, trio, [1]), throttles.read, throttles.write, []

    def write_and_lag_for_one_reading(wire, values):
        stale.append(read(wire, values))
        return write(wire, values)

    monkeypatch.setattr(throttles, "write", write_and_lag_for_one_reading)
    monkeypatch.setattr(
        throttles,
        "read",
        lambda wire, knobs: read(wire, knobs) | {k: v for k, v in (stale.pop() if stale else {}).items() if k in knobs},
    )
    trio.allow("portal", "ALTER_CONFIGS", "TOPIC", NAME, verdict="DENY")
    move = world.admin.post(f"topics/{topic}/reassignments/", plan=operating.plan([2]))
    assert "throttle could not be set" in finish(world, move, "failed")["failure"]
    assert (layout(trio), operating.throttles(trio)) == ([[1]], {})
    assert "throttle could not be set" in world.owner.page(f"/reassignments/{move['id']}/")


def test_with_kafka_out_of_reach_the_pages_say_so_and_a_move_and_a_stop_wait_for_it(world, trio):
    topic, address = placed(world, trio, [1]), trio.connection()["bootstrap_servers"]
    move = world.admin.post(f"topics/{topic}/reassignments/", plan=operating.plan([2]))
    Cluster.objects.update(bootstrap_servers=Server().url.removeprefix("http://"))
    made = world.admin.post(f"topics/{topic}/stop/", what="writes", reason="x", confirm=NAME)
    operating.work(world)
    assert traffic(world, f"topics/{topic}")["writes"] == ("stopped", "unknown")
    pages = ["clusters/local", "clusters/local/partitions", f"topics/{topic}/partitions", f"topics/{topic}/reassign"]
    for path in (*pages, f"reassignments/{move['id']}", f"reassignments/{move['id']}/verify"):
        assert "Kafka is not answering" in world.admin.page(f"/{path}/")
    world.admin.post(f"topics/{topic}/reassignments/generate/", 503)

    Cluster.objects.update(bootstrap_servers=address)
    finish(world, move)
    assert world.admin.get(f"stops/{made['id']}/")["sync"] == "live"


def test_leaders_are_switched_moved_off_a_broker_and_restored_while_clients_run(world, trio):
    before = [[1, 2], [1, 3], [2, 1], [3, 2]]
    topic = placed(world, trio, *before)
    placed(world, trio, [1], name="orders.lonely")
    switch = f"topics/{topic}/leaders/switch/"
    for body, named in (
        ({"broker": 3}, "not one of its in-sync"),
        ({"broker": 1}, "already"),
        ({"partition": 9}, "no such"),
    ):
        assert named in str(world.admin.post(switch, 400, **{"partition": 0, "broker": 2} | body))
    with busy(world.app("orders"), trio):
        finish(world, world.admin.post(switch, partition=2, broker=1))
        eventually(lambda: leaders(trio) == [1, 1, 1, 3])
        assert "orders.lonely-0" in finish(world, world.admin.post("clusters/local/leaders/vacate/", broker=1))["note"]
        eventually(lambda: leaders(trio) == [2, 3, 2, 3])
        eventually(lambda: world.admin.all("clusters/local/brokers/")[0]["leaders"] == 1)
        finish(world, world.admin.post("clusters/local/leaders/restore/"))
        eventually(lambda: (layout(trio), leaders(trio)) == (before, [1, 1, 2, 3]))
    world.admin.post(f"topics/{topic}/leaders/restore/", 409)


def test_stopping_writes_leaves_reads_and_grants_alone_and_resuming_restores_what_was_there(world, trio):
    topic = world.topic()
    world.subscribed(world.listed(topic))
    world.topic("orders.other")
    app, where = world.app("orders"), f"topics/{topic}"
    app.write(NAME, "before")
    acls, grants = trio.acls(), world.owner.all("grants/")
    assert "restart" in str(world.admin.post(f"{where}/stop/", 400, what="writes", reason="x"))
    world.admin.post(f"{where}/stop/", 400, what="writes", reason=" ", confirm=NAME)
    assert "restart" in world.admin.page(f"/{where}/stop/")

    made = stop(world, where, "writes")
    world.admin.post(f"{where}/stop/", 409, what="writes", reason="x", confirm=NAME)
    assert (app.can_write(NAME), app.can_read(NAME), app.can_write("orders.other")) == (False, True, True)
    assert traffic(world, where) == {"reads": ("open", "open"), "writes": ("stopped", "stopped")}
    assert world.owner.all(f"{where}/partitions/")[0]["writes"] == "stopped"
    assert trio.acls() - acls == {("*", "DENY WRITE", "TOPIC", NAME)}
    assert "Disk &lt;b&gt;repair" in world.subscriber.page(f"/{where}/")
    (finding,) = world.owner.get(f"workspaces/orders/why-denied/?topic={NAME}&action=produce")["findings"]
    assert (finding["allowed"], "stopped writes to this topic: Disk" in finding["reason"], finding["unmanaged"]) == (
        False,
        True,
        [],
    )

    resume(world, made)
    app.write(NAME, "after")
    assert (trio.acls(), world.owner.all("grants/")) == (acls, grants)
    assert [each.value() for each in trio.records(NAME)] == [b"before", b"after"]
    for told in (world.owner, world.subscriber):
        assert told.notifications()[:2] == ["resumed", "stopped"]
    assert "stopped" not in world.neighbour.notifications()


def test_while_reads_are_stopped_writing_replication_and_polling_go_on_and_a_consumer_recovers(world, trio):
    topic, values = placed(world, trio, [1, 2]), []
    app = world.app("orders")
    app.write(NAME, "0")
    with closing(app.consumer("orders.g")) as consumer:

        def poll():
            if (message := consumer.poll(0.1)) is not None:
                values.append("refused" if message.error() else message.value().decode())
            return values

        consumer.subscribe([NAME])
        eventually(poll, 60)
        consumer.commit(asynchronous=False)
        made = stop(world, f"topics/{topic}", "reads")
        eventually(lambda: "refused" in poll())
        app.write(NAME, "1", "2")
        assert "stopped" in str(world.owner.get(f"topics/{topic}/messages/", 403))
        world.poll()
        assert world.owner.all(f"topics/{topic}/progress/")[0]["lag"] == 2
        finish(world, world.admin.post(f"topics/{topic}/reassignments/", plan=operating.plan([3, 2])))
        assert set(poll()) == {"0", "refused"}
        resume(world, made)
        eventually(lambda: "2" in poll(), 60)
    assert [each for each in values if each != "refused"] == ["0", "1", "2"]
    assert len(world.owner.all(f"topics/{topic}/messages/")) == 3


def test_a_stop_of_the_cluster_covers_new_topics_and_prefixes_but_no_strangers_and_no_other_stop_ends_with_it(
    world, trio
):
    topic, doomed = world.topic(), world.topic("orders.doomed")
    world.topic("orders.by-hand")
    trio.create_topic("strangers")
    trio.allow("*", "WRITE", "TOPIC", "orders.by-hand", verdict="DENY")
    own = stop(world, f"topics/{topic}", "writes")
    stop(world, f"topics/{doomed}", "reads", "orders.doomed")
    assert traffic(world, "clusters/local")["writes"] == ("open", "partly")

    whole = stop(world, "clusters/local", "writes", "local")
    world.topic("billing.new", "billing")
    world.approve(world.owner.post("prefixes/", workspace="orders", prefix="orders.app-")["request"])
    world.owner.delete(f"topics/{doomed}/?confirm=orders.doomed")
    world.settle()
    assert not world.app("billing").can_write("billing.new")
    assert traffic(world, "clusters/local") == {"reads": ("open", "open"), "writes": ("stopped", "stopped")}
    assert {acl[3] for acl in trio.acls("*")} == {NAME, "orders.by-hand", "billing.new", "orders.app-*"}

    resume(world, whole)
    assert {acl[3] for acl in trio.acls("*")} == {NAME, "orders.by-hand"}
    resume(world, own)
    world.sweep()
    assert {acl[3] for acl in trio.acls("*")} == {"orders.by-hand"}
    assert world.admin.all("stops/?standing=true") == []


def test_a_stop_that_is_lifted_by_hand_shows_and_is_repaired(world, trio):
    where = f"topics/{world.topic()}"
    made = stop(world, where, "writes")
    world.sweep()
    assert world.audited("stop.repaired") == []
    trio.remove_acls("*")
    eventually(lambda: traffic(world, where)["writes"] == ("stopped", "open"))
    world.sweep()
    assert (traffic(world, where)["writes"], len(world.audited("stop.repaired"))) == (("stopped", "stopped"), 1)

    world.policy(observe_only=True)
    world.admin.post(f"{where}/stop/", 409, what="reads", reason="x", confirm=NAME)
    world.admin.post(f"stops/{made}/resume/")
    world.sweep()
    assert traffic(world, where)["writes"] == ("open", "stopped")
    assert world.admin.get("clusters/local/plan/")["writes"] == [f"Remove the ACL DENY User:* WRITE on TOPIC {NAME}"]


def test_a_stop_hides_no_acl_that_outlives_a_grant(world, trio):
    topic = world.topic()
    share = world.share(topic, "consume")
    trio.allow("shipping", "READ", "TOPIC", "orders.*")
    stop(world, f"topics/{topic}", "reads")
    world.owner.delete(f"grants/{share}/")
    world.settle()
    assert world.owner.get(f"grants/{share}/")["still_allowed_by"] == ["ALLOW User:shipping READ on TOPIC orders.*"]


def test_with_a_broker_silent_and_then_down_the_pages_show_the_rest_and_say_so(world, trio):
    topic = placed(world, trio, [1], [2])
    placed(world, trio, [1, 2], name="orders.pair")
    placed(world, trio, [2, 1], name="orders.strict", sync_replication=True)
    trio.nodes[1].process.send_signal(signal.SIGSTOP)
    try:
        found = eventually(
            lambda: (got := world.admin.send("GET", f"/api/v1/topics/{topic}/partitions/", None))[0] == 200 and got[1]
        )
        assert (found["partial"], [row["end"] for row in found["results"]]) == (True, [None, 0])
    finally:
        trio.stop(1)

    seen = eventually(lambda: (got := world.admin.get("clusters/local/brokers/"))["offline"] == 1 and got, 60)
    assert (seen["partial"], seen["short"] >= 2) == (True, True)
    assert [(row["running"], row["rack"], row["size"] is None) for row in seen["results"]][:2] == [
        (False, "east", True),
        (True, "east", False),
    ]
    expected = ["no_leader", "yes", "yes", "too_few_in_sync"]
    eventually(
        lambda: [row["writes"] for row in world.admin.all("clusters/local/partitions/?search=orders")] == expected
    )
    assert [row["topic"] for row in world.admin.all("clusters/local/partitions/?only=offline")] == [NAME]
    for path in ("/clusters/local/", "/clusters/local/partitions/", f"/topics/{topic}/partitions/"):
        assert "This is partial" in world.admin.page(path)

    trio.start()
    eventually(lambda: world.admin.get("clusters/local/brokers/")["short"] == 0, 90)
    finish(world, world.admin.post("clusters/local/leaders/restore/"))
    eventually(lambda: leaders(trio, "orders.pair") == [1])


def test_kafka_3_9_is_named_and_its_throttles_can_be_read_back(people, old_broker):
    assert people.register(old_broker)["version"] == "3.9"
    assert people.admin.all("clusters/local/brokers/")[0]["running"]
    assert people.admin.all(f"topics/{people.topic()}/partitions/")[0]["end"] == 0
    knob = throttles.Knob(BROKER, "1", throttles.RATES[0])
    with Wire(old_broker.kafka.login()) as wire:
        assert throttles.read(wire, [knob]) == {knob: {None}}
        for value in ("5000", None):
            assert not throttles.write(wire, {knob: value})
            eventually(lambda: throttles.read(wire, [knob]) == {knob: {value}})  # noqa: B023
