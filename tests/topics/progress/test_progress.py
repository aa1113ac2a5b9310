import random
import re
import subprocess
import time
from contextlib import closing

import pytest
from confluent_kafka import Consumer
from prometheus_client.parser import text_string_to_metric_families

from tests.support.java import java
from tests.support.servers import Server
from tests.support.waiting import eventually
from topics.kafka.wire import Wire
from topics.models import Cluster
from topics.progress.models import Log, Sample

NAME = "orders.events"


def rows(world, topic, person=None):
    world.poll()
    return {row["group"]: row for row in (person or world.owner).all(f"topics/{topic}/progress/")}


def test_lag_is_what_kafkas_own_command_reports(world, broker, tmp_path):
    topic, dice = world.topic(partitions=5), random.Random(2)
    broker.fill(NAME, [{"value": "x", "partition": n % 5} for n in range(500)])
    for number in range(6):
        broker.commit(f"orders.g{number}", NAME, {n: dice.randrange(101) for n in range(5) if n != number})
    (tmp_path / "p").write_text(world.connection("orders")["snippets"]["properties"])
    tool = java("org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", "--describe", "--all-groups")
    where = ["--bootstrap-server", broker.connection()["bootstrap_servers"], "--command-config", tmp_path / "p"]
    lines = subprocess.run([*tool, *where], capture_output=True, text=True, check=True).stdout.splitlines()
    theirs = {(cells[0], *map(int, cells[2:6])) for cells in map(str.split, lines) if NAME in cells}
    ours = {
        (group, each["partition"], each["committed"], each["end"], each["lag"])
        for group, row in rows(world, topic).items()
        for each in row["partitions"]
    }
    assert (len(ours), ours) == (25, theirs)


def test_a_group_that_has_only_a_marker_left_is_caught_up(world, broker):
    topic = world.topic()
    world.app("orders").write(NAME, "a", "b", "c", transactional_id="orders.t")
    broker.commit("orders.g", NAME, {0: 3})
    eventually(lambda: rows(world, topic)["orders.g"]["partitions"][0]["end"] == 4)
    row = rows(world, topic)["orders.g"]
    assert (row["status"], row["lag"], row["lag_seconds"]) == ("caught_up", 0, 0)


def test_lag_is_never_negative_when_a_consumer_commits_between_the_reads(world, broker, monkeypatch):
    from topics.progress import observing

    topic, read_groups = world.topic(), observing.read_groups

    def after_a_quick_consumer(wire, listed):
        broker.fill(NAME, ["x"] * 5)
        broker.commit("orders.g", NAME, {0: 5})
        return read_groups(wire, listed)

    broker.commit("orders.g", NAME, {0: 0})
    monkeypatch.setattr(observing, "read_groups", after_a_quick_consumer)
    (found,) = rows(world, topic)["orders.g"]["partitions"]
    assert (found["committed"], found["end"], found["lag"]) == (5, 5, 0)


def test_nothing_of_a_deleted_topic_shows_on_its_successor(world, broker):
    old = world.topic(partitions=4)
    broker.commit("orders.g", NAME, dict.fromkeys(range(4), 0))
    assert rows(world, old)
    world.owner.delete(f"topics/{old}/?confirm={NAME}")
    world.settle()
    world.poll()
    assert broker.topics() == {}
    new = world.topic(partitions=2)
    assert world.owner.all("progress/") == []
    assert rows(world, new) == {}


@pytest.mark.own_sql
def test_a_group_that_leaves_a_topic_without_an_offset_loses_that_row_alone(world, broker):
    topic, other = world.topic(), world.topic("orders.other")
    broker.commit("orders.g", "orders.other", {0: 0})
    with closing(world.app("orders").consumer("orders.g")) as consumer:
        consumer.subscribe([NAME])
        eventually(lambda: consumer.poll(0.1) or "orders.g" in rows(world, topic))
    eventually(lambda: not rows(world, topic))
    assert list(rows(world, other)) == ["orders.g"]


@pytest.mark.own_sql
def test_groups_with_odd_names_have_pages(world, broker):
    topic, names = world.topic(), {"dc-1/billing", "a#b", "svc@prod", "<b>", "NULL", '{"%s",\\n\n组}'}
    for name in names:
        broker.commit(name, NAME, {0: 0})
    found = rows(world, topic)
    assert found.keys() == names
    for row in found.values():
        assert "<b></" not in world.owner.page(f"/groups/{row['group_id']}/")
        assert NAME in world.owner.page(f"/progress/{row['id']}/")


def test_a_topic_that_i_may_not_see_stays_out_of_a_groups_page_and_totals(world, broker):
    topic = world.topic()
    world.topic("billing.secret", "billing")
    for name in (NAME, "billing.secret"):
        broker.fill(name, ["x"] * (3 if name == NAME else 777))
        broker.commit("billing.g", name, {0: 0})
    group = rows(world, topic)["billing.g"]["group_id"]
    shown = [world.owner.page(path) for path in (f"/groups/{group}/", "/progress/", "/progress/?tab=topics")]
    shown += [str(world.owner.get(path)) for path in (f"groups/{group}/", "progress/", "activity/")]
    shown.append(world.owner.client.get("/metrics").text)
    assert not any("billing.secret" in each or re.search(r"[> ](777|780)\b", each) for each in shown)
    assert "billing.secret" in world.subscriber.page(f"/groups/{group}/")


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_members_and_their_partitions_show_and_a_group_that_left_is_stopped(world, broker, protocol):
    topic = world.topic(partitions=2)
    broker.fill(NAME, [{"value": "x", "partition": 0, "timestamp": int(time.time() - 600) * 1000}] * 3)
    settings = {"group.id": "orders.g", "group.protocol": protocol, "client.id": "worker", "enable.auto.commit": False}
    with closing(Consumer(world.app("orders").settings | settings | {"auto.offset.reset": "earliest"})) as consumer:
        consumer.subscribe([NAME])
        consumer.commit(eventually(lambda: consumer.poll(0.2)), asynchronous=False)
        row = eventually(lambda: (found := rows(world, topic)["orders.g"])["state"] == "Stable" and found)
        group = world.owner.get(f"groups/{row['group_id']}/")
        assert (group["protocol"], row["lag"], 600 <= row["lag_seconds"] < 660) == (protocol, 2, True)
        assert [(each["client"], each["partitions"]) for each in group["members"]] == [("worker", {NAME: [0, 1]})]
        world.owner.post(f"progress/{row['id']}/reset/", 409, to="latest")
    eventually(lambda: rows(world, topic)["orders.g"]["status"] == "stopped")


def test_retention_is_warned_of_before_and_after_it_deletes_unread_records(world, broker):
    topic = world.topic(retention_hours=1)
    broker.fill(NAME, [{"value": "x", "timestamp": int(time.time() - 3000) * 1000}] * 5)
    broker.commit("orders.g", NAME, {0: 1})
    assert rows(world, topic)["orders.g"]["risk"] == "soon"
    broker.truncate(NAME, 3)
    assert rows(world, topic)["orders.g"]["risk"] == "lost"


def test_old_unread_records_are_no_risk_where_retention_is_long(world, broker):
    topic = world.topic(retention_hours=24)
    broker.fill(NAME, [{"value": "x", "timestamp": int(time.time() - 3000) * 1000}] * 9)
    broker.commit("orders.g", NAME, {0: 1})
    broker.truncate(NAME, 1)
    row = rows(world, topic)["orders.g"]
    assert (row["risk"] or None, row["lag"], row["status"]) == (None, 8, "stopped")


@pytest.mark.own_sql
def test_workers_that_take_turns_go_on_from_each_others_polls(world, broker, monkeypatch):
    topic, one, other = world.topic(), {}, {}
    broker.fill(NAME, ["x"] * 9)
    for worker, offset in [(one, 1), (one, 1), (other, 5), (one, 1), (one, 2), (other, 2), (other, 9), (one, 2)]:
        monkeypatch.setattr("topics.progress.recalling._kept", worker)
        broker.commit("orders.g", NAME, {0: offset})
        (found,) = rows(world, topic)["orders.g"]["partitions"]
        assert (found["committed"], found["lag"]) == (offset, 9 - offset)


@pytest.mark.own_sql
def test_each_of_many_groups_gets_its_own_row_and_history(world, broker):
    topic = world.topic()
    broker.fill(NAME, ["x"] * 90)
    for number in range(90):
        broker.commit(f"orders.g{number}", NAME, {0: number})
    found = rows(world, topic)
    assert [found[f"orders.g{number}"]["lag"] for number in range(90)] == list(range(90, 0, -1))
    for row in list(found.values())[::30]:
        assert [point["lag"] for point in world.owner.all(f"progress/{row['id']}/history/")] == [row["lag"]]


def test_an_alert_is_sent_once_when_it_starts_and_once_when_it_ends(world, broker):
    world.topic()
    world.developer.post("alerts/", workspace="orders", when="lag", threshold=5)
    world.developer.post("alerts/", 400, workspace="orders", when="stuck", group="billing.g")
    broker.fill(NAME, ["x"] * 10)
    for offset in (8, 0, 1, 10, 10):
        broker.commit("orders.g", NAME, {0: offset})
        world.poll()
    assert world.owner.notifications() == ["alert_ended", "alert_started"]
    assert world.viewer.notifications() == []


def test_offsets_are_reset_after_a_preview(world, broker):
    topic, start = world.topic(), int(time.time() - 100) * 1000
    broker.fill(NAME, [{"value": "x", "timestamp": start + n * 1000} for n in range(10)])
    broker.commit("orders.g", NAME, {0: 5})
    row = rows(world, topic)["orders.g"]["id"]
    path = f"progress/{row}/reset/"
    assert world.owner.post(path, to="earliest", preview=True)["results"] == [{"partition": 0, "old": 5, "new": 0}]
    page = world.owner.browser.post(f"/{path}", {"to": "latest"})
    assert "5 records are skipped" in page.text
    assert broker.committed("orders.g") == {(NAME, 0): 5}
    assert world.owner.submit(f"/{path}", to="latest", confirmed=page.context["form"].seal) == {}
    assert broker.committed("orders.g") == {(NAME, 0): 10}
    targets = [("shift", -3, 7), ("offset", 2, 2), ("offset", 99, 10), ("time", str(start + 4000), 4)]
    for to, value, expected in targets:
        world.developer.post(path, to=to, **{to: value})
        assert broker.committed("orders.g") == {(NAME, 0): expected}
    world.viewer.post(path, 403, to="latest")


def test_metrics_have_kafka_exporters_names_and_need_a_token(world, broker, client):
    world.topic()
    broker.fill(NAME, ["x"] * 4)
    broker.commit("orders.g", NAME, {0: 1})
    world.poll()
    assert client.get("/metrics").status_code == 401
    families = text_string_to_metric_families(world.auditor.client.get("/metrics").text)
    found = {each.name: (each.labels, each.value) for family in families for each in family.samples}
    place = {"topic": NAME, "partition": "0"}
    assert found["kafka_consumergroup_lag"] == ({"consumergroup": "orders.g"} | place, 3)
    assert found["kafka_topic_partition_current_offset"] == (place, 4)


@pytest.mark.own_sql
def test_history_gives_rates_and_stays_bounded(world, broker, monkeypatch):
    from topics.progress import history, observing

    topic, clock = world.topic(), [time.time() - 60]
    monkeypatch.setattr(observing, "time", type("Clock", (), {"time": lambda: clock[0]}))
    broker.commit("orders.g", NAME, {0: 0})
    world.poll()
    broker.fill(NAME, ["x"] * 120)
    broker.commit("orders.g", NAME, {0: 60})
    clock[0] += 60
    last = world.owner.all(f"progress/{rows(world, topic)['orders.g']['id']}/history/")[-1]
    assert (last["produce_rate"], last["consume_rate"], last["lag"]) == (2, 1, 60)

    cluster, at = Cluster.objects.get(), clock[0]
    seen = observing.observe(cluster.login(), None, dict)
    logs = dict(Log.objects.values_list("name", "pk"))
    for moment in [*range(0, 9 * 86_400, 900), *range(9 * 86_400, 9 * 86_400 + 7200, 15)]:
        at = history.sample(seen._replace(at=clock[0] + moment), at, logs, {})
    assert 250 < Sample.objects.count() <= 305


def test_a_failed_poll_keeps_the_last_one_and_says_so(world, broker):
    topic = world.topic()
    broker.commit("orders.g", NAME, {0: 0})
    world.poll()
    Cluster.objects.update(bootstrap_servers=Server().url.removeprefix("http://"))
    assert "orders.g" in rows(world, topic)
    assert "out of date" in world.owner.page("/progress/").partition('id="live"')[2]


def test_each_group_on_a_partition_gets_the_age_of_its_own_oldest_unread_record(world, broker):
    topic, now = world.topic(), int(time.time())
    sizes = [10, 10, 50_000, 10, 15_000, 15_000, 10]
    records = [{"value": "x" * size, "timestamp": (now - 7000 + 1000 * n) * 1000} for n, size in enumerate(sizes)]
    broker.fill(NAME, records, **{"batch.num.messages": 1})
    for offset in range(7):
        broker.commit(f"orders.g{offset}", NAME, {0: offset})
    found = rows(world, topic)
    assert [round(found[f"orders.g{offset}"]["lag_seconds"] / 1000) for offset in range(7)] == [7, 6, 5, 4, 3, 2, 1]


def test_topics_that_are_read_on_several_new_connections_all_get_their_lag(world, broker, monkeypatch):
    from topics.progress import observing

    monkeypatch.setattr(observing, "_PARTITIONS_PER_LANE", 1)
    monkeypatch.setattr(observing, "_GROUPS_PER_LANE", 1)
    monkeypatch.setattr(observing, "borrow", Wire)
    topics = [world.topic(name=f"orders.t{number}") for number in range(4)]
    for number in range(4):
        broker.fill(f"orders.t{number}", ["x"] * (number + 2))
        broker.commit("orders.g", f"orders.t{number}", {0: 1})
    found = [rows(world, topic)["orders.g"] for topic in topics]
    assert [(row["lag"], row["lag_seconds"] is None) for row in found] == [(lag, False) for lag in (1, 2, 3, 4)]
