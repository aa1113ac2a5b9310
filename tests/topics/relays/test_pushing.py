import json
import random
import threading
import time
from itertools import pairwise

import pytest
from standardwebhooks import Webhook

from tests.support.servers import Server
from tests.support.waiting import eventually


def test_each_request_is_signed_and_carries_the_routes_headers(relaying, broker):
    source = relaying.topic("orders.in")
    broker.fill("orders.in", [{"key": "k 1", "value": '{"a":9007199254740993}'}, '{"a":2}'])
    with Server(lambda seen: 204) as server:
        conditions = [{"field": "a", "op": "=", "values": "9007199254740993"}]
        routes = [
            {"url": f"{server.url}/x?t=1", "conditions": conditions, "headers": {"Authorization": "Bearer s3cret"}}
        ]
        path = relaying.relay("pushes", source, routes)
        relaying.until(path, delivered=1, unmatched=1)
        relaying.owner.patch(path, {"routes": [{"url": f"{server.url}/y"}]})
        eventually(lambda: broker.fill("orders.in", ["{}"]) or server.seen[-1].path == "/y")
    first = server.seen[0]
    secret = relaying.developer.get(f"{path}secret/")["secret"]
    assert Webhook(secret).verify(first.body, first.headers) == {"a": 9007199254740993}
    assert (first.path, first.headers["topicmarket-key"], first.headers["content-type"]) == (
        "/x?t=1",
        "k%201",
        "application/json",
    )
    assert {each.headers["authorization"] for each in server.seen} == {"Bearer s3cret"}
    page = f"/relays/{path.split('/')[1]}/"
    told = [
        relaying.owner.get(path),
        relaying.auditor.all("audit/"),
        relaying.owner.page(page),
        relaying.owner.page(f"{page}edit/"),
    ]
    assert "s3cret" not in str(told) and secret not in str(told)
    assert relaying.viewer.get(path)["routes"][0]["url"] == server.url


@pytest.mark.parametrize(("order", "batch_size"), [("key", None), ("partition", None), ("key", 7)])
def test_order_holds_with_many_in_flight_and_failures(relaying, broker, order, batch_size):
    source, dice = relaying.topic("orders.in", partitions=3), random.Random(1)
    broker.fill("orders.in", [{"key": f"k{n % 40}", "value": json.dumps({"n": n})} for n in range(400)])
    lane_of = {
        json.loads(r.value())["n"]: r.key() if order == "key" else r.partition() for r in broker.records("orders.in")
    }
    busy, most = set(), []

    def answer(seen):
        busy.add(id(seen))
        most.append(len(busy))
        time.sleep(0.005 if order == "partition" else 0.05)
        busy.remove(id(seen))
        return 503 if dice.random() < 0.03 else 200

    with Server(answer) as server:
        relaying.until(relaying.push(source, server, order=order, batch_size=batch_size, concurrency=16), delivered=400)
    bodies = list(map(json.loads, server.bodies))
    arrived = [each["n"] for body in bodies for each in (body if batch_size else [body])]
    assert sorted(arrived, key=lane_of.get) == sorted(range(400), key=lane_of.get)
    assert 1 < max(most) <= (16 if order == "key" else 3)
    assert not batch_size or max(map(len, bodies)) == batch_size


def test_a_receiver_that_is_down_loses_nothing_through_a_restart_a_stop_and_an_edit(relaying, broker):
    source, server = relaying.topic("orders.in"), Server()
    path = relaying.push(source, server, start_from="latest")
    broker.fill("orders.in", "12345")
    assert "did not answer" in eventually(lambda: relaying.owner.get(path)["last_error"])
    relaying.end()
    relaying.begin()
    relaying.owner.post(f"{path}stop/")
    relaying.owner.post(f"{path}start/")
    relaying.owner.patch(path, {"timeout": 5})
    with server:
        relaying.until(path, delivered=5, dead_letters=0)
    assert set(server.bodies) == set("12345")


def test_a_backlog_larger_than_its_window_waits_in_kafka_and_arrives_whole(relaying, broker):
    source, working = relaying.topic("orders.in", partitions=2), threading.Event()
    broker.fill("orders.in", map(str, range(45_000)))
    with Server(lambda seen: 200 if working.is_set() else 503) as server:
        path = relaying.push(source, server, batch_size=500, concurrency=4)
        eventually(lambda: len(server.seen) >= 16)
        assert relaying.owner.get(path)["read"] < 45_000
        working.set()
        relaying.until(path, delivered=45_000)
    assert sorted(number for body in server.bodies for number in json.loads(body)) == list(range(45_000))


def test_waits_grow_retry_after_is_honoured_and_another_relay_keeps_its_pace(relaying, broker):
    source, answers = relaying.topic("orders.in"), iter([503, 503, 503, (429, {"Retry-After": "4"}, b""), 200])
    broker.fill("orders.in", ["1"])
    with Server(lambda seen: next(answers)) as stuck, Server() as other:
        paths = [relaying.push(source, server) for server in (other, stuck)]
        relaying.until(paths[1], delivered=1)
    waits = [later.at - earlier.at for earlier, later in pairwise(stuck.seen)]
    assert [wait >= least for wait, least in zip(waits, (0.2, 0.4, 0.8, 4), strict=True)] == [True] * 4
    assert len({each.headers["webhook-id"] for each in stuck.seen}) == 1
    assert other.accepted[0].at < stuck.accepted[0].at


def test_a_receiver_that_is_slower_than_the_groups_session_gets_each_record_once(relaying, broker):
    source = relaying.topic("orders.in")
    broker.fill("orders.in", [{"key": "k", "value": value} for value in "12"])
    with Server(lambda seen: time.sleep(12 * (seen.body == b"1")) or 200) as server:
        relaying.until(relaying.push(source, server), delivered=2)
    assert [each.body for each in server.seen] == [b"1", b"2"]


def test_the_rate_and_the_timeout_can_be_set(relaying, broker):
    source, delays = relaying.topic("orders.in"), iter([2])
    broker.fill("orders.in", map(str, range(21)))
    with Server(lambda seen: time.sleep(next(delays, 0)) or 200) as server:
        found = relaying.until(relaying.push(source, server, rate_limit=10, timeout=1), delivered=21)
    assert (len(server.seen), "Timeout" in found["last_error"]) == (22, True)
    assert server.seen[-1].at - server.seen[0].at > 1.5


def test_a_record_that_is_refused_or_redirected_becomes_a_dead_letter_for_that_route_alone(relaying, broker):
    source, mended = relaying.topic("orders.in"), threading.Event()
    broker.fill("orders.in", ["1", '"bad"', "3", "not json"])
    with Server() as elsewhere:
        refusal = (307, {"Location": f"{elsewhere.url}/redirected"}, b"")
        with Server(lambda seen: refusal if b"bad" in seen.body and not mended.is_set() else 200) as picky:
            routes = [{"url": picky.url}, {"url": f"{elsewhere.url}/own"}]
            path = relaying.relay("pushes", source, routes, batch_size=10, order="partition")
            relaying.until(path, dead_letters=2, delivered=5)
            unusable, refused = relaying.owner.all(f"{path}dead-letters/")
            assert ("status 307" in refused["reason"], "no JSON" in unusable["reason"]) == (True, True)
            mended.set()
            relaying.owner.post(f"{path}dead-letters/retry/", ids=[refused["id"]])
            relaying.until(path, dead_letters=1, delivered=6)
    assert [each for body in picky.bodies for each in json.loads(body)] == [1, 3, "bad"]
    assert [each for body in elsewhere.bodies for each in json.loads(body)] == [1, "bad", 3]
    assert {each.path for each in elsewhere.seen} == {"/own"}


def test_a_push_stops_when_its_host_is_no_longer_allowed_and_a_name_does_not_open_loopback(relaying, broker):
    source = relaying.topic("orders.in")
    with Server() as server:
        relaying.admin.post("push-hosts/", host="localhost")
        path = relaying.relay("pushes", source, [{"url": f"http://localhost:{server.port}/"}])
        broker.fill("orders.in", ["1"])
        relaying.until(path, delivered=1)
        relaying.owner.post(f"{path}stop/")
        relaying.end()
        relaying.admin.delete(f"push-hosts/{relaying.admin.ids('push-hosts/')[-1]}/")
        relaying.begin()
        relaying.owner.post(f"{path}start/")
        broker.fill("orders.in", ["2"])
        assert "Pushes to localhost are not allowed" in relaying.until(path, state="stopped")["problem"]
    assert server.bodies == ["1"]
