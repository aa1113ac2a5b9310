"""Adoption, a sweep and an approval on a cluster with 2,000 topics and 50,000 ACLs, all of them the portal's."""

import json
import statistics
import subprocess
import time
from dataclasses import replace
from functools import partial

from kafka.admin import ConfigResource, ConfigResourceType

from bench.common import median, report, site, timed
from tests.support.stack import COMMAND
from tests.support.waiting import eventually
from topics.kafka import acls, topics
from topics.kafka.values import Acl, NewTopic, Operation, Resource
from topics.kafka.wire import Wire

TEAMS, TOPICS, USED = 100, 2000, 250
NAMES = [f"team{number % TEAMS}.t{number}" for number in range(TOPICS)]

SWEEPS = """
import json, os, time
from django.db import connection
from portal.celery import spare_the_collector
from topics.sync.sweep import sweep
spare_the_collector(), os.nice(10)  # as the background worker does
writes = []
def watch(execute, sql, *rest):
    sql.startswith("SELECT") or writes.append(sql)
    return execute(sql, *rest)
sweep(1)
with connection.execute_wrapper(watch):
    for _ in range(%d):
        start = time.perf_counter()
        sweep(1)
        print(json.dumps([(time.perf_counter() - start) * 1000, len(writes)]), flush=True)
"""


def fill(broker):
    with Wire(broker.kafka.login(), 120) as wire:
        for start in range(0, TOPICS, 100):
            topics.create(wire, [NewTopic(name, 1, 1, {"retention.ms": "3600000"}) for name in NAMES[start:][:100]])
        rights = [
            Acl(f"User:team{team}", Resource.TOPIC, NAMES[(team + 8 * step) % TOPICS], operation)
            for team in range(TEAMS)
            for step in range(USED)
            for operation in (Operation.READ, Operation.WRITE)
        ]
        assert not acls.create(wire, rights)
        eventually(lambda: len(acls.read_all(wire)) >= len(rights), 120)


def approvals(portal, subscriptions):
    """Until Kafka lets the subscriber at the topic. Asking for its ACLs would itself scan all 50,000 each time."""
    buyer = portal.buyer.live("workspaces/buyer/connection/")
    login = replace(portal.broker.kafka.login(), username=buyer["username"], password=buyer["password"])

    def is_refused(subscription):
        return wire.metadata([subscription["topic_name"]]).topics[0].error_code

    def approve(subscription):
        portal.curator.post(f"requests/{subscription['request']}/approve/")
        while is_refused(subscription):
            time.sleep(0.001)

    times = []
    with Wire(login) as wire:
        for subscription in subscriptions:
            time.sleep(0.137)
            assert is_refused(subscription)
            times.append(timed(partial(approve, subscription)))
            portal.buyer.live(f"subscriptions/{subscription['id']}/")
    return statistics.median(times)


def adopt(portal):
    portal.admin.post("organizations/", slug="teams", name="Teams")
    made = portal.admin.post(
        "adoptions/",
        cluster="stock",
        organization="teams",
        topics={f"team{team}.*": f"team{team}" for team in range(TEAMS)},
        users={f"team{team}": f"team{team}" for team in range(TEAMS)},
    )
    portal.admin.post(f"adoptions/{made['id']}/adopt/")
    while (found := portal.admin.get(f"adoptions/{made['id']}/"))["progress"]["step"]:
        time.sleep(0.5)
    assert (found["state"], found["progress"]["checked"]) == ("done", TOPICS), found["problem"]


def sweeps(portal, count):
    command = [COMMAND, "shell", "-v0", "-c", SWEEPS % count, "--data", portal.stack.data]
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=portal.stack.environment)


def bare_reads(bare):
    bare.acls()
    bare.client.describe_topics()
    bare.client.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name, ["retention.ms"]) for name in NAMES])
    bare.client.describe_user_scram_credentials()


def main():
    with site(TOPICMARKET_SWEEP_SECONDS="3600", TOPICMARKET_POLL_SECONDS="3600") as portal:
        waiting = portal.pending_subscriptions(70)
        approvals(portal, waiting[:10])
        empty = approvals(portal, waiting[10:30])
        fill(portal.broker)
        report("Adopting 2,000 topics, preview included", f"{timed(lambda: adopt(portal)) / 1000:.1f} s", "30 s")
        with sweeps(portal, 5) as process:
            times, writes = zip(*map(json.loads, process.stdout), strict=True)
        took, bare = statistics.median(times), median(lambda: bare_reads(portal.bare), 5)
        report(
            "A sweep that finds nothing", f"{took:.0f} ms = {took / bare:.2f} times bare reads of {bare:.0f} ms", "3"
        )
        report("Its writes", str(writes[-1]), "0")
        idle = approvals(portal, waiting[30:50])
        with sweeps(portal, 1000) as process:
            process.stdout.readline()
            busy = approvals(portal, waiting[50:])
            process.terminate()
        for what, took in (("One approval", idle), ("One approval during a sweep", busy)):
            report(what, f"{took:.0f} ms = {took / empty:.2f} times the {empty:.0f} ms on an empty cluster", "2")
