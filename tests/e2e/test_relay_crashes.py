"""Real relay processes, killed while records flow."""

import json
import subprocess
import time
from collections import Counter

import psutil

from tests.support.brokers import Broker
from tests.support.servers import Server
from tests.support.stack import COMMAND, Stack
from tests.support.waiting import eventually

RECORDS, ROUNDS = 100_000, 5
BACKLOG = 2_000_000


def open_shop(stack, broker):
    """Gives the admin's API, and two topics."""
    admin = stack.api("admin")
    admin.post("clusters/", slug="main", name="Main", **broker.connection())
    admin.post("organizations/", slug="acme", name="Acme")
    admin.post("workspaces/", slug="shop", name="Shop", organization="acme")
    source, copy = (admin.post("topics/", workspace="shop", name=f"shop.{name}", partitions=6)["id"] for name in "ab")
    admin.live(f"topics/{copy}/")
    return admin, source, copy


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_forward_that_is_killed_in_a_backlog_is_exact(tmp_path):
    with Broker(tmp_path / "kafka") as broker, Stack(tmp_path / "data", "up", "--no-kafka") as stack:
        admin, source, copy = open_shop(stack, broker)
        records = (b'{"n":%d,"last":%d}' % (n, n % 10) for n in range(BACKLOG))
        broker.fill("shop.a", records, **{"linger.ms": 50})
        routes = [{"destination": copy, "conditions": [{"field": "last", "op": "=", "values": "0"}]}]
        fields = {"workspace": "shop", "name": "copy", "source": source, "start_from": "earliest", "routes": routes}
        forward = admin.post(f"forwards/{admin.post('forwards/', **fields)['id']}/start/")
        process = stack.child("portal relay")

        def is_midway():
            """It runs in short steps, so that it can't finish while this looks. Only a backlog has helpers."""
            process.resume()
            time.sleep(0.05)
            process.suspend()
            return broker.committed(forward["group"]) and process.children()

        try:
            helpers = eventually(is_midway, 90)
        finally:
            process.kill()
        eventually(lambda: all(map(has_ended, helpers)))
        assert 0 < sum(broker.committed(forward["group"]).values()) < BACKLOG
        eventually(lambda: time.sleep(1) or len(broker.records("shop.b")) >= BACKLOG // 10, 120)
        copies = [json.loads(each.value())["n"] for each in broker.records("shop.b")]
        assert sorted(copies) == list(range(0, BACKLOG, 10))


def test_through_kills_and_a_brokers_restart_forwarding_is_exact_and_push_loses_nothing(tmp_path):
    with (
        Broker(tmp_path / "kafka") as broker,
        Stack(tmp_path / "data", "up", "--no-kafka") as stack,
        Server() as server,
    ):
        admin, source, copy = open_shop(stack, broker)
        admin.post("push-hosts/", host="127.0.0.1")
        common = {"workspace": "shop", "source": source, "start_from": "earliest"}
        route = {"destination": copy, "conditions": [{"field": "n", "op": "not in", "values": "-1"}]}
        forward = admin.post("forwards/", name="copy", routes=[route], **common)
        push = admin.post("pushes/", name="hook", routes=[{"url": server.url}], batch_size=50, concurrency=8, **common)
        paths = f"forwards/{forward['id']}/", f"pushes/{push['id']}/"
        for path in paths:
            admin.post(f"{path}start/")

        def write(numbers):
            records = ({"key": str(n % 1000), "value": json.dumps({"n": n}) if n >= 0 else "{broken"} for n in numbers)
            broker.fill("shop.a", records)

        def pushed():
            return {each["n"] for body in server.bodies for each in json.loads(body)}

        second = subprocess.Popen([COMMAND, "relay", "--data", stack.data], env=stack.environment)
        try:
            for number, start in enumerate(range(0, RECORDS, RECORDS // ROUNDS)):
                seen = len(server.accepted)
                write([*range(start, start + RECORDS // ROUNDS), -1])
                eventually(lambda: len(server.accepted) > seen, 90)  # noqa: B023
                if number == 2:
                    broker.stop()
                    broker.start()
                elif number == 3:
                    second.kill()
                else:
                    eventually(lambda: stack.child("portal relay")).kill()
            eventually(lambda: len(pushed()) == RECORDS, 120)
            eventually(lambda: time.sleep(1) or len(broker.records("shop.b")) >= RECORDS, 120)
            eventually(lambda: [admin.get(path)["dead_letters"] for path in paths] == [ROUNDS] * 2, 60)
        finally:
            second.kill()
            second.wait()
        copies = [json.loads(each.value())["n"] for each in broker.records("shop.b")]
        assert Counter(copies) == Counter(range(RECORDS))
        assert sorted(copies, key=lambda n: n % 1000) == sorted(range(RECORDS), key=lambda n: n % 1000)
        assert [admin.get(path)["state"] for path in paths] == ["running"] * 2
        assert "Traceback" not in stack.output
