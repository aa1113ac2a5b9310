"""A real portal beside a broker with stock settings, and the bare Kafka calls that it is measured against."""

import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import requests
from kafka.admin import (
    ACL,
    ACLFilter,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    KafkaAdminClient,
    ResourcePattern,
    ResourcePatternFilter,
    ResourceType,
)

from bench.databases import database
from portal.environment import new_keys
from tests.support.brokers import Broker
from tests.support.java import java
from tests.support.stack import Stack

PASSWORD = "only for the benchmark"


def timed(job):
    start = time.perf_counter()
    job()
    return (time.perf_counter() - start) * 1000


def median(job, times):
    return statistics.median(timed(job) for _ in range(times))


def p95(times):
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def report(what, figure, target=""):
    print(f"{what:<62}{figure}{f'   (target: {target})' if target else ''}", flush=True)


class Bare:
    """kafka-python's own admin client, on a warm connection."""

    def __init__(self, broker):
        login = broker.kafka.login()
        self.client = KafkaAdminClient(
            bootstrap_servers=list(login.addresses),
            security_protocol="SASL_PLAINTEXT",
            sasl_mechanism=login.mechanism,
            sasl_plain_username=login.username,
            sasl_plain_password=login.password,
        )
        self.numbers = itertools.count()

    def create_acls(self):
        pattern = ResourcePattern(ResourceType.TOPIC, f"bare-{next(self.numbers)}")
        self.client.create_acls([ACL("User:bare", "*", ACLOperation.READ, ACLPermissionType.ALLOW, pattern)])

    def acls(self, user=None, topic=None):
        pattern = ResourcePatternFilter(
            ResourceType.TOPIC if topic else ResourceType.ANY, topic, ACLResourcePatternType.ANY
        )
        wanted = ACLFilter(user and f"User:{user}", None, ACLOperation.ANY, ACLPermissionType.ANY, pattern)
        return self.client.describe_acls(wanted)[0]


class Browser:
    def __init__(self, stack, username):
        self.url, self.session = stack.url, requests.Session()
        self.get("/login/")
        self.post("/login/", username=username, password=PASSWORD)

    def get(self, path):
        response = self.session.get(self.url + path, allow_redirects=False)
        assert response.status_code == 200, (path, response.status_code)
        return response

    def post(self, path, **fields):
        token = {"X-CSRFToken": self.session.cookies["csrftoken"]}
        response = self.session.post(self.url + path, fields, headers=token, allow_redirects=False)
        assert response.status_code == 302, (path, response.status_code)


class Site:
    """`seller` publishes topics, `buyer` subscribes to them, and `curator` decides."""

    def __init__(self, stack, broker):
        self.stack, self.broker, self.bare = stack, broker, Bare(broker)
        self.admin = stack.api("admin")
        self.admin.post("clusters/", slug="stock", name="Stock", **broker.connection())
        for username in ("seller", "buyer", "curator"):
            self.admin.post("users/", username=username, password=PASSWORD)
        for slug in ("seller", "buyer"):
            self.admin.post("organizations/", slug=slug, name=slug)
            self.admin.post("workspaces/", slug=slug, name=slug, organization=slug, owners=[slug])
        self.admin.post("sources/", slug="shelf", name="Shelf")
        self.admin.post("sources/shelf/members/", user="curator")
        self.seller, self.buyer, self.curator = map(stack.api, ("seller", "buyer", "curator"))
        self.numbers = itertools.count()

    def pending_subscriptions(self, count):
        made = []
        for _ in range(count):
            topic = self.seller.post("topics/", workspace="seller", name=f"seller.t{next(self.numbers)}")
            asset = self.seller.post(f"topics/{topic['id']}/publish/", source="shelf", permission="consume")
            self.admin.post(f"requests/{asset['request']}/approve/")
            self.curator.post(f"assets/{asset['id']}/list/")
            made.append(
                self.buyer.post(
                    "subscriptions/", asset=asset["id"], workspace="buyer", permission="consume", reason="x"
                )
            )
        self.seller.live(f"topics/{topic['id']}/", 120)
        self.buyer.live("workspaces/buyer/connection/")
        return made

    def time_approval(self, click, subscriptions):
        """From the click until a second client sees every ACL on the broker."""
        wanted = {each["topic_name"] for each in subscriptions}
        only = subscriptions[0]["topic_name"] if len(wanted) == 1 else None

        def approve():
            click([each["request"] for each in subscriptions])
            while not wanted <= {acl.resource_pattern.resource_name for acl in self.bare.acls("buyer", only)}:
                time.sleep(0.001 if only else 0.01)

        elapsed = timed(approve)
        self.buyer.live(f"subscriptions/{subscriptions[-1]['id']}/")
        return elapsed


@contextmanager
def running(folder, **environment):
    with (
        database() as own,
        Stack(Path(folder, "data"), "up", "--no-kafka", **own, **new_keys(), **environment) as stack,
    ):
        yield stack


@contextmanager
def site(**environment):
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder, "kafka"), tuned=False) as broker,
        running(folder, **environment) as stack,
    ):
        yield Site(stack, broker)


@contextmanager
def java_peer(portal, name, *arguments, options=()):
    """Builds and runs a class of this folder. Its first argument is a file with the seller's settings."""
    if not shutil.which("javac"):
        sys.exit("This benchmark needs javac, to build its peer.")
    folder = portal.stack.data
    (folder / "client.properties").write_text(
        portal.seller.live("workspaces/seller/connection/")["snippets"]["properties"]
    )
    runtime = java(quick_start=False)
    runtime[-1] += os.pathsep + str(folder)
    subprocess.run(
        ["javac", "-proc:none", "-cp", runtime[-1], "-d", folder, Path(__file__).with_name(f"{name}.java")], check=True
    )
    command = [*runtime, *options, name, folder / "client.properties", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


def megabytes(process, name):
    return int(re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1000
