"""The planner beside Kafka's own `--generate`, and the cluster's pages with 5,000 partitions."""

import json
import os
import random
import signal
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from confluent_kafka.admin import NewTopic

from bench.common import PASSWORD, Browser, median, report, running, timed
from tests.support.brokers import Broker
from tests.support.java import java
from tests.support.operating import java_settings
from tests.support.waiting import eventually
from topics.reassignment.planner import plan
from topics.reassignment.plans import parse_plan

PARTITIONS = 20
NAMES = {3: [f"t{number:03}" for number in range(238)], 2: [f"two{number}" for number in range(12)]}  # by replicas
# Brokers before and after, racks, and the new replica count.
SHAPES = {
    "3 brokers to 4": (3, 4, 0, None),
    "30 brokers to 31, in 3 racks": (30, 31, 3, None),
    "30 brokers to 29": (30, 29, 0, None),
    "50 brokers to 100, in 5 racks": (50, 100, 5, None),
    "3 replicas to 2, on 100 brokers": (100, 100, 0, 2),
}


def planning():
    dice = random.Random(1)
    for shape, (before, after, racks, replicas) in SHAPES.items():
        current = {(f"t{n // 20}", n % 20): dice.sample(range(before), 3) for n in range(10_000)}
        brokers = {node: f"r{node % racks}" if racks else None for node in range(after)}
        took = median(lambda: plan(current, brokers, replicas), 3)  # noqa: B023
        report(f"Planning 10,000 partitions, {shape}", f"{took / 1000:.2f} s", "2 s")


def fill(broker):
    """On brokers 1 to 3, so that broker 4 is the new one."""
    for count, names in NAMES.items():
        layout = [[(n + replica) % 3 + 1 for replica in range(count)] for n in range(PARTITIONS + 2)]
        for start in range(0, len(names), 10):
            batch = list(enumerate(names))[start : start + 10]
            wanted = [NewTopic(name, PARTITIONS, replica_assignment=layout[n % 3 :][:PARTITIONS]) for n, name in batch]
            for future in broker.admin.create_topics(wanted, operation_timeout=120, request_timeout=120).values():
                future.result()
            eventually(lambda: wanted[-1].topic in broker.topics(), 120)  # noqa: B023
    for name in NAMES[3][:3]:  # those on the first page
        records = [{"value": "x" * 200, "partition": n % PARTITIONS} for n in range(10_000)]
        broker.fill(name, records, **{"batch.size": 16384})


def kafkas_own(broker, folder, names):
    (folder / "login").write_text(java_settings(broker))
    (folder / "topics").write_text(json.dumps({"version": 1, "topics": [{"topic": name} for name in names]}))
    tool = java("org.apache.kafka.tools.reassign.ReassignPartitionsCommand", "--generate", "--broker-list", "1,2,3,4")
    where = ["--bootstrap-server", broker.connection()["bootstrap_servers"], "--command-config", folder / "login"]
    command = [*tool, *where, "--topics-to-move-json-file", folder / "topics"]
    return parse_plan(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def adding_a_broker(admin, broker, folder, count):
    theirs, current = kafkas_own(broker, folder, NAMES[count])
    ours, _ = parse_plan(admin.post("clusters/big/reassignments/generate/", topics=NAMES[count])["plan"])
    needed = sum(map(len, current.values())) // 4
    for who, planned, target in (("the portal", current | ours, "1.05"), ("Kafka's --generate", theirs, "")):
        copies = sum(len(set(planned[place]) - set(current[place])) for place in current)
        replicas = Counter(node for each in planned.values() for node in each).values()
        leaders = Counter(each[0] for each in planned.values()).values()
        report(
            f"Copies for a fourth broker, {count} replicas, {who}",
            f"{copies} = {copies / needed:.2f} times {needed}",
            target,
        )
        report(
            "  replicas and leaders a broker then", f"{min(replicas)}-{max(replicas)}, {min(leaders)}-{max(leaders)}"
        )


def moving(admin):
    draft = admin.post("clusters/big/reassignments/generate/")
    began = time.monotonic()
    move = admin.post("clusters/big/reassignments/", plan=draft["plan"], current=draft["current"])
    while not admin.all("reassignments/")[0]["ended_at"]:
        time.sleep(1)
    took, found = time.monotonic() - began, admin.get(f"reassignments/{move['id']}/verify/")
    assert (admin.all("reassignments/")[0]["state"], found["complete"], found["throttles"]) == ("done", True, [])
    report(f"Moving {move['partitions']} nearly empty partitions onto the fourth", f"{took:.0f} s")


def pages(browser, paths, when, target, times=21):
    for what, path in paths.items():
        marked = "This is partial" in browser.get(path).text
        load = os.getloadavg()[0]
        took = [timed(lambda: time.sleep(0.2) or browser.get(path)) - 200 for _ in range(times)]  # noqa: B023
        figure = (
            f"{statistics.median(took):.0f} ms, at worst {max(took):.0f}, load {load:.0f}{', marked partial' * marked}"
        )
        report(f"{what}{when}", figure, target)


def main():
    planning()
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder, "kafka"), brokers=4, tuned=False, overrides={"default.replication.factor": "3"}) as broker,
        running(folder) as stack,
    ):
        fill(broker)
        admin = stack.api("admin")
        admin.post("clusters/", slug="big", name="Big", **broker.connection())
        admin.post("users/", username="operator", password=PASSWORD, is_platform_admin=True)
        admin.post("organizations/", slug="team", name="Team")
        adoption = admin.post("adoptions/", cluster="big", organization="team", topics={"t*": "team"})
        admin.post(f"adoptions/{adoption['id']}/adopt/")
        eventually(lambda: not admin.get(f"adoptions/{adoption['id']}/")["progress"]["step"], 300)
        eventually(lambda: not admin.get("clusters/big/brokers/")["short"], 300)
        for count in NAMES:
            adding_a_broker(admin, broker, Path(folder), count)

        time.sleep(30)  # the brokers are still busy with 15,000 new logs
        browser, (topic,) = Browser(stack, "operator"), admin.ids(f"topics/?name={NAMES[3][0]}")
        paths = {
            "The cluster's page": "/clusters/big/",
            "Its partitions": "/clusters/big/partitions/",
            "A topic's partitions": f"/topics/{topic}/partitions/",
        }
        pages(browser, paths | {"A topic's plan": f"/topics/{topic}/reassign/?generate=1"}, "", "200 ms")
        pages(browser, {"Sizes and disks, which that page fetches next": "/clusters/big/?sizes"}, "", "")
        pages(browser, {"A plan for all 5,000": "/clusters/big/reassign/?generate=1"}, "", "", 3)
        moving(admin)
        broker.nodes[3].process.send_signal(signal.SIGSTOP)
        pages(browser, {"The cluster's page": paths["The cluster's page"]}, ", a broker silent", "", 2)
        broker.stop(3)
        eventually(lambda: not admin.all("clusters/big/brokers/")[2]["running"], 120)
        time.sleep(20)  # while the others take its partitions over
        pages(browser, paths, ", a broker down", "200 ms")
