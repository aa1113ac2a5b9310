import re
import socket
import subprocess
import time

import psutil

from tests.support.clients import App
from tests.support.stack import COMMAND, Stack
from tests.support.waiting import eventually


def team(admin):
    admin.post("organizations/", slug="acme", name="Acme")
    admin.post("workspaces/", slug="shop", name="Shop", organization="acme")


def all_gone(processes):
    return not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes)


def test_up_restarts_what_dies_keeps_its_data_and_leaves_nothing_behind(tmp_path):
    stack = Stack(tmp_path / "数据 folder", "up", from_nothing=True)
    with stack:
        assert re.search(r"Sign in as admin, with the password \S{20,}", stack.output)
        admin = stack.api("admin")
        team(admin)
        for child in [stack.child(words) for words in ("kafka.Kafka", "--queues apply", "portal web")]:
            child.kill()
        eventually(lambda: "The web server stopped" in stack.output and stack.is_healthy())
        topic = admin.post("topics/", workspace="shop", name="shop.sales")
        admin.live(f"topics/{topic['id']}/", 90)
        app = App(admin.live("workspaces/shop/connection/"))
        app.write("shop.sales", "kept")

        second = stack.run("up", "--port", str(stack.port + 1))
        assert (second.returncode, "running" in second.stderr) == (1, True)
        everything = stack.process.children(recursive=True)
        listening = [c.laddr.ip for p in everything for c in p.net_connections() if c.status == "LISTEN"]
        assert {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"}
    assert stack.process.returncode == 0
    assert all_gone(everything)
    assert not [path for path in stack.data.rglob("*") if path.is_file() and path.stat().st_mode & 0o077]

    with stack:
        assert "password" not in stack.output
        assert admin.get(f"topics/{topic['id']}/")["sync"] == "live"
        assert app.read("shop.sales", "shop.reader") == ["kept"]
        everything = stack.process.children(recursive=True)
        stack.process.kill()
        eventually(lambda: all_gone(everything))

    stack.environment["TOPICMARKET_ENCRYPTION_KEY"] = "A" * 43 + "="
    refused = stack.run("up", "--port", str(stack.port))
    assert (refused.returncode, "encryption key" in refused.stderr, "Traceback" in refused.stderr) == (1, True, False)


def test_a_taken_port_gets_a_plain_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for options in (["--port", port], ["--kafka-port", port]):
            stack = Stack(tmp_path / options[0].strip("-"))
            done = stack.run("up", "--port", str(stack.port), *options)
            assert done.returncode == 1
            assert re.fullmatch(rf"Can't listen on port {port} .*{options[0]}.*\n", done.stderr)


def test_a_prefork_worker_works_and_a_frozen_cluster_delays_no_other(tmp_path, broker, old_broker):
    with Stack(tmp_path / "data", "up", "--no-kafka") as stack:
        admin = stack.api("admin")
        team(admin)
        for slug, kafka in (("good", broker), ("frozen", old_broker)):
            admin.post("clusters/", slug=slug, name=slug, **kafka.connection())
        stack.child("--queues apply").suspend()
        command = [
            COMMAND,
            "worker",
            "--queues",
            "apply",
            "--data",
            stack.data,
            "--pool",
            "prefork",
            "--concurrency",
            "2",
        ]
        with subprocess.Popen(command, env=stack.environment, stderr=subprocess.DEVNULL) as prefork:
            try:
                admin.live("workspaces/shop/connection/?cluster=frozen")
                old_broker.freeze()
                stuck = admin.post("topics/", workspace="shop", name="shop.a", cluster="frozen")["id"]
                time.sleep(0.5)
                admin.live(f"topics/{admin.post('topics/', workspace='shop', name='shop.b', cluster='good')['id']}/")
                assert admin.get(f"topics/{stuck}/")["sync"] == "pending"
                eventually(lambda: "not answering" in admin.get(f"topics/{stuck}/")["sync_error"], 60)
                old_broker.freeze(False)
                admin.live(f"topics/{stuck}/", 60)
            finally:
                old_broker.freeze(False)
                prefork.terminate()
                stack.child("--queues apply").resume()
