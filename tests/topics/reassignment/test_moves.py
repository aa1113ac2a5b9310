"""Moving replicas on three brokers."""

import json
import subprocess

import pytest

from tests.support.java import java
from tests.support.operating import (
    CRAWL,
    NAME,
    busy,
    finish,
    java_settings,
    layout,
    leaders,
    load,
    placed,
    plan,
    reach,
    set_rate,
    throttles,
    work,
)
from tests.support.stack import Stack
from tests.support.waiting import eventually
from topics.kafka import moves
from topics.kafka import throttles as kafka_throttles
from topics.kafka.configs import BROKER
from topics.kafka.throttles import Knob
from topics.kafka.wire import Wire
from topics.reassignment import tending
from topics.reassignment.models import Throttles

OTHER = "orders.other"


def crawl(world, topic, *replicas, name=NAME, throttle=CRAWL):
    move = world.admin.post(f"topics/{topic}/reassignments/", plan=plan(*replicas, name=name), throttle=throttle)
    return reach(world, move, lambda found: found["state"] == "running" and not found["problem"])


def hurry(world, move):
    world.admin.post(f"reassignments/{move['id']}/throttle/", throttle="1 GB/s")
    return finish(world, move)


def by_hand(broker, replicas):
    with Wire(broker.kafka.login()) as wire:
        assert moves.reassign(wire, {(NAME, 0): replicas}) == {}


def test_a_generated_plan_is_executed_watched_verified_and_rolled_back_and_no_record_is_lost(world, trio, tmp_path):
    before = [[1, 2], [2, 1]] * 3
    topic = placed(world, trio, *before)
    for number in range(6):
        load(trio, partition=number)
    draft = world.admin.post(f"topics/{topic}/reassignments/generate/")
    assert (draft["current"], draft["copies"]) == (plan(*before), 4)
    assert [(each["replicas_after"], each["leaders_after"]) for each in draft["brokers"]] == [(4, 2)] * 3
    after = [each["replicas"] for each in draft["plan"]["partitions"]]

    with busy(world.app("orders"), trio):
        move = reach(world, crawl(world, topic, *after), lambda found: found["bytes_moved"])
        assert 0 < move["bytes_moved"] < move["bytes_total"] == pytest.approx(80_000_000, rel=0.01)
        assert move["seconds_left"] > 500
        assert {value for (_, key), value in throttles(trio).items() if key.endswith("rate")} == {str(CRAWL)}
        found = world.owner.get(f"reassignments/{move['id']}/verify/")
        assert (found["complete"], len(found["throttles"])) == (False, 2)
        assert hurry(world, move)["bytes_moved"] >= move["bytes_total"]
        eventually(lambda: (layout(trio), leaders(trio)) == (after, [each[0] for each in after]))
        eventually(lambda: world.admin.get(f"reassignments/{move['id']}/verify/")["complete"])
        assert throttles(trio) == {}

        (tmp_path / "plan").write_bytes(world.owner.browser.get(f"/reassignments/{move['id']}/plan.json").content)
        (tmp_path / "login").write_text(java_settings(trio))
        tool = java("org.apache.kafka.tools.reassign.ReassignPartitionsCommand", "--verify", "--preserve-throttles")
        where = ["--bootstrap-server", trio.connection()["bootstrap_servers"], "--command-config", tmp_path / "login"]
        said = subprocess.run([*tool, *where, "--reassignment-json-file", tmp_path / "plan"], capture_output=True)
        assert said.stdout.count(b"is completed") == move["partitions"], said

        back = world.admin.post(f"reassignments/{move['id']}/rollback/")
        assert (back["throttle"], back["undoes"]) == (50 << 20, move["id"])
        finish(world, back)
    eventually(lambda: layout(trio) == before)
    assert (len([each for each in trio.records(NAME) if not each.key()]), throttles(trio)) == (1200, {})
    assert world.developer.notifications().count("move_ended") >= 2
    world.admin.post(f"reassignments/{move['id']}/rollback/", 409)


def test_a_bad_plan_is_refused_by_its_entry_before_anything_moves(world, trio):
    topic = placed(world, trio, [1, 2, 3], [2, 3, 1], config={"min.insync.replicas": 2})
    trio.create_topic("strangers")
    good = plan([3, 2, 1])["partitions"]
    for body, named in [
        (
            {"plan": {"partitions": good + plan([1, 9], first=1)["partitions"]}},
            f"{NAME}-1: There is no running broker 9",
        ),
        ({"plan": {"partitions": good + plan([1, 2], first=2)["partitions"]}}, f"{NAME}-2: The topic has the"),
        ({"plan": {"partitions": good + plan([1], name="nothing")["partitions"]}}, "nothing-0: The cluster has no"),
        ({"plan": plan([3, 2, 1], [1, 1, 2])}, f"{NAME}-1: Broker 1 is repeated"),
        ({"plan": plan([3, 2, 1]), "current": plan([2, 1, 3])}, f"{NAME}-0: Its replicas have changed"),
        ({"plan": plan([1], [2])}, f"{NAME}-0: With min.insync.replicas at 2"),
        ({"plan": plan([1, 2, 3])}, "changes nothing"),
    ]:
        assert named in world.admin.post("clusters/local/reassignments/", 400, **body)["plan"][0]
    for name in ("strangers", "nothing"):
        (said,) = world.owner.post(f"topics/{topic}/reassignments/", 400, plan=plan([1], name=name))["plan"]
        assert said == f"Partition {name}-0: This plan is for the topic {NAME} alone."
    for body in ({"replicas": 4}, {"brokers": [1, 2, 9]}, {"without": [1]}, {"replicas": 1}):
        world.admin.post(f"topics/{topic}/reassignments/generate/", 400, **body)
    world.policy(min_replicas=3)
    assert "policy" in str(world.admin.post(f"topics/{topic}/reassignments/", 400, plan=plan([1, 2])))
    world.policy(observe_only=True)
    assert "observe-only" in str(world.admin.post(f"topics/{topic}/reassignments/", 409, plan=plan([3, 2, 1])))
    work(world)
    assert (layout(trio), world.admin.all("reassignments/?state=queued")) == ([[1, 2, 3], [2, 3, 1]], [])


def test_a_sweep_an_edit_or_more_partitions_during_a_move_disturb_nothing(world, trio):
    topic = placed(world, trio, [1, 2], sync_replication=True)
    load(trio)
    move = crawl(world, topic, [1, 3])
    in_force = throttles(trio)
    assert (in_force[NAME, "leader.replicas"], in_force[NAME, "follower.replicas"]) == ("0:1,0:2", "0:3")

    eventually(lambda: len(world.admin.all(f"topics/{topic}/partitions/")[0]["replicas"]) == 3)
    assert world.admin.all("clusters/local/partitions/?only=short&search=orders") == []

    world.sweep()
    world.owner.patch(f"topics/{topic}/config/", {"flush.ms": 5})
    world.owner.patch(f"topics/{topic}/config/", {"min.insync.replicas": 3}, 400)
    world.sweep()
    world.owner.patch(f"topics/{topic}/", {"partitions": 2})
    world.sweep()
    found = world.owner.get(f"topics/{topic}/")
    assert (found["replicas"], found["drift"], "being moved" in found["sync_error"]) == (2, {}, True)
    eventually(lambda: trio.overrides(NAME).get("flush.ms") == "5")
    assert throttles(trio) == in_force
    assert "being moved already" in str(world.admin.post(f"topics/{topic}/reassignments/", 400, plan=plan([2, 1])))

    hurry(world, move)
    eventually(lambda: list(map(len, layout(trio))) == [2, 2])
    assert (world.owner.get(f"topics/{topic}/")["sync"], world.audited("topic.layout_found")) == ("live", [])


def test_of_two_moves_on_one_broker_the_other_stays_throttled_and_earlier_settings_return_after_the_last(world, trio):
    first, second = placed(world, trio, [1]), placed(world, trio, [1], name=OTHER)
    load(trio), load(trio, OTHER)
    set_rate(trio, 1, "123456789")
    trio.configure(OTHER, "follower.replication.throttled.replicas", "7:7")
    earlier = throttles(trio)
    try:
        one, two = crawl(world, first, [2]), crawl(world, second, [3], name=OTHER, throttle=2 * CRAWL)
        assert throttles(trio)["1", "leader.rate"] == str(CRAWL)
        world.admin.post(f"reassignments/{one['id']}/cancel/")
        finish(world, one, "cancelled")
        rates = {(node, f"{side}.rate"): str(2 * CRAWL) for node in "13" for side in ("leader", "follower")}
        assert throttles(trio) == rates | {(OTHER, "leader.replicas"): "0:1", (OTHER, "follower.replicas"): "0:3,7:7"}
        hurry(world, two)
        assert throttles(trio) == earlier
    finally:
        set_rate(trio, 1, None)


def test_cancelling_puts_back_what_is_on_its_way_and_rolling_back_what_has_arrived(world, trio):
    topic = placed(world, trio, [1, 2], [1, 2])
    load(trio)
    with busy(world.app("orders"), trio):
        move = crawl(world, topic, [2, 3], [2, 1])
        world.admin.post(f"reassignments/{move['id']}/cancel/")
        assert finish(world, move, "cancelled")["partitions_done"] == 1
        eventually(lambda: layout(trio) == [[1, 2], [2, 1]])
        assert throttles(trio) == {}
        finish(world, world.admin.post(f"reassignments/{move['id']}/rollback/"))
    eventually(lambda: (layout(trio), leaders(trio)) == ([[1, 2], [1, 2]], [1, 1]))
    world.admin.post(f"reassignments/{move['id']}/cancel/", 409)


def test_deleting_the_topic_ends_its_move_and_spares_a_new_topic_of_that_name(world, trio):
    topic = placed(world, trio, [1])
    load(trio)
    move = crawl(world, topic, [2])
    assert f"Reassignment {move['id']} is moving" in str(world.owner.get(f"topics/{topic}/impact/"))
    world.owner.delete(f"topics/{topic}/?confirm={NAME}")
    world.settle()
    trio.create_topic(NAME)
    successor = layout(trio)
    assert "deleted" in finish(world, move, "cancelled")["note"]
    assert (throttles(trio), layout(trio)) == ({}, successor)


def test_a_move_that_is_cancelled_by_hand_fails_and_leaves_no_throttle(world, trio, monkeypatch):
    topic = placed(world, trio, [1])
    load(trio)
    move = crawl(world, topic, [2])
    by_hand(trio, None)
    monkeypatch.setattr(tending, "DOUBT_SECONDS", 0)
    assert f"{NAME}-0: Kafka is not moving it" in finish(world, move, "failed")["failure"]
    assert throttles(trio) == {}


def test_a_broker_that_drops_out_while_throttles_are_written_does_not_hide_those_already_set(trio):
    rates = {Knob(BROKER, name, kafka_throttles.RATES[0]): "7000" for name in ("1", "9", "2")}
    try:
        with Wire(trio.kafka.login()) as wire:
            wire.metadata()
            assert set(kafka_throttles.write(wire, rates)) == {(BROKER, "9"), (BROKER, "2")}
        assert eventually(lambda: throttles(trio)) == {("1", "leader.rate"): "7000"}
    finally:
        set_rate(trio, 1, None)


class KilledError(Exception):
    pass


def test_a_worker_that_dies_after_any_write_is_followed_by_one_that_finishes(world, trio, monkeypatch):
    topic, deaths = placed(world, trio, [1, 2]), []
    trio.fill(NAME, ["x"] * 100)

    def fatal(write):
        def once(wire, changes):
            outcome = write(wire, changes)
            if changes:
                deaths.append(write.__name__)
                raise KilledError
            return outcome

        return once

    monkeypatch.setattr(kafka_throttles, "write", fatal(kafka_throttles.write))
    monkeypatch.setattr(moves, "reassign", fatal(moves.reassign))
    move = world.admin.post(f"topics/{topic}/reassignments/", plan=plan([3, 2]))

    def survives():
        try:
            return finish(world, move)
        except KilledError:
            return False

    eventually(survives, 90)
    assert (set(deaths), deaths.count("write") >= 2) == ({"write", "reassign"}, True)
    assert (throttles(trio), len(trio.records(NAME)), Throttles.objects.count()) == ({}, 100, 0)


def test_real_workers_carry_a_move_through_being_killed(db, trio, tmp_path):
    trio.create_topic("by.hand")
    with Stack(tmp_path / "data", "up", "--no-kafka") as stack:
        admin = stack.api("admin")
        admin.post("clusters/", slug="local", name="Local", **trio.connection())

        def reaches(path, condition):
            return eventually(lambda: condition(admin.get(path)), 90)

        def execute(replicas, **fields):
            made = admin.post("clusters/local/reassignments/", plan=plan(replicas, name="by.hand"), **fields)
            return f"reassignments/{made['id']}/"

        reaches(execute([1]), lambda found: found["state"] == "done")
        load(trio, "by.hand")
        path = execute([2], throttle=CRAWL)
        reaches(path, lambda found: found["bytes_moved"])
        stack.child("--queues background").kill()
        admin.post(f"{path}throttle/", throttle=0)
        reaches(path, lambda found: found["state"] == "done")
    assert (throttles(trio), len(trio.records("by.hand"))) == ({}, 200)
    eventually(lambda: layout(trio, "by.hand") == [[2]])


def test_synchronous_replication_follows_the_replica_count_while_clients_write(world, trio):
    topic = placed(world, trio, [1, 2, 3], [2, 3, 1], [3, 1, 2], sync_replication=True)
    assert "no write" in str(world.admin.post(f"topics/{topic}/reassignments/", 400, plan=plan([1, 2])))
    with busy(world.app("orders"), trio):
        for count in (2, 3):
            draft = world.admin.post("clusters/local/reassignments/generate/", topics=["orders.*"], replicas=count)
            assert f"min.insync.replicas becomes {count}" in draft["warnings"][0]
            finish(
                world, world.admin.post("clusters/local/reassignments/", plan=draft["plan"], current=draft["current"])
            )
            world.sweep()
            found = world.owner.get(f"topics/{topic}/")
            assert (found["replicas"], found["sync_replication"], found["drift"]) == (count, True, {})
            eventually(lambda: trio.overrides(NAME)["min.insync.replicas"] == str(count))  # noqa: B023


def test_a_minimum_that_was_lowered_for_a_move_returns_when_that_is_cancelled(world, trio):
    topic = placed(world, trio, [1, 2], sync_replication=True)
    load(trio)
    move = crawl(world, topic, [3])
    assert trio.overrides(NAME)["min.insync.replicas"] == "1"
    world.sweep()
    world.owner.patch(f"topics/{topic}/config/", {"min.insync.replicas": 2}, 400)
    world.admin.post(f"reassignments/{move['id']}/cancel/")
    finish(world, move, "cancelled")
    found = world.owner.get(f"topics/{topic}/")
    assert (found["replicas"], found["sync_replication"], found["sync"]) == (2, True, "live")
    eventually(lambda: (trio.overrides(NAME)["min.insync.replicas"], layout(trio)) == ("2", [[1, 2]]))


def test_an_owners_plan_is_a_request_and_is_checked_again_when_it_starts(world, trio):
    topic = placed(world, trio, [1])
    path = f"topics/{topic}/reassignments/"
    move = world.owner.post(path, plan=plan([2]), throttle=0)
    world.owner.post(path, 409, plan=plan([3]))
    work(world)
    assert (move["state"], layout(trio)) == ("requested", [[1]])
    assert "0: [1] → [2]" in world.admin.page(f"/requests/{move['request']}/approve/")
    world.owner.post(f"requests/{move['request']}/approve/", 403)
    world.admin.post(f"requests/{move['request']}/reject/", comment="Not now")
    assert world.owner.get(f"reassignments/{move['id']}/")["state"] == "rejected"

    again = world.owner.post(f"requests/{move['request']}/resubmit/")
    world.approve(again["id"], throttle="2 MB/s")
    assert finish(world, world.owner.all("reassignments/")[0])["throttle"] == 2 << 20

    stale = world.owner.post(path, plan=plan([3]))
    by_hand(trio, [1])
    eventually(lambda: all(layout(trio) == [[1]] for _ in range(10)))
    world.approve(stale["request"])
    assert f"{NAME}-0: Its replicas have changed from [2] to [1]" in finish(world, stale, "failed")["failure"]

    waiting = world.owner.post(path, plan=plan([3]))
    world.owner.delete(f"topics/{topic}/?confirm={NAME}")
    assert world.owner.get(f"requests/{waiting['request']}/")["state"] == "cancelled"


def test_on_the_page_a_plan_is_generated_edited_previewed_and_confirmed(world, trio):
    topic = placed(world, trio, [1], [1], [1])
    path, browser = f"/topics/{topic}/reassign/", world.admin.browser
    assert browser.get(path, {"generate": 1, "brokers": "1 x"}).context["form"].generator.errors.keys() == {"brokers"}
    shown = browser.get(path, {"generate": 1, "brokers": "1，2"}).context["form"]
    assert sorted(each["replicas"] for each in json.loads(shown["plan"].value())["partitions"]) == [[1], [1], [2]]
    fields = {
        "plan": shown["plan"].value().replace("[2]", "[3]"),
        "current": shown["current"].value(),
        "throttle": "9M",
    }
    preview = browser.post(path, fields)
    assert "[1] → [3]" in preview.text
    assert world.admin.all("reassignments/?state=queued") == []
    assert world.admin.submit(path, **fields, confirmed=preview.context["form"].seal) == {}
    finish(world, world.admin.all("reassignments/")[0])
    eventually(lambda: sorted(layout(trio)) == [[1], [1], [3]])
    assert "have changed" in world.admin.submit(path, **fields)["plan"][0]


def test_a_dead_broker_is_emptied_only_when_named_and_its_throttle_goes_when_it_returns(world, trio):
    topic = placed(world, trio, [1, 2], [2, 3], [3, 1])
    load(trio)
    move = crawl(world, topic, [1, 3])
    trio.stop(3)
    reach(world, move, lambda found: "broker 3" in found["problem"] and "waits" in found["problem"])
    world.admin.post(f"reassignments/{move['id']}/cancel/")
    finish(world, move, "cancelled")
    assert throttles(trio) == {}

    generate = "clusters/local/reassignments/generate/"
    assert "Broker 3 is down" in str(world.admin.post(generate, 400, topics=[NAME]))
    draft = world.admin.post(generate, topics=[NAME], without=[3])
    assert draft["copies"] == 2
    finish(world, world.admin.post("clusters/local/reassignments/", plan=draft["plan"]))
    trio.start()
    eventually(lambda: work(world) or not Throttles.objects.exists(), 60)
    assert (throttles(trio), list(map(sorted, layout(trio))), len(trio.records(NAME))) == ({}, [[1, 2]] * 3, 200)
