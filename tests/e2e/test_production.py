"""The main job and random work under faults, on PostgreSQL and Redis. FAULTS_OPERATIONS=3000 makes the long run."""

import copy
import http.client
import json
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from portal.local.kafka import EmbeddedKafka
from tests.e2e.demo import test_main_job
from tests.support.brokers import Broker
from tests.support.clients import App
from tests.support.production import production
from tests.support.waiting import eventually

OPERATIONS = int(os.environ.get("FAULTS_OPERATIONS", "300"))
SEED = int(os.environ.get("FAULTS_SEED", "1"))
TEAMS = {"orders": "retail-dev", "shipping": "retail-dev", "billing": "finance-dev"}
PERMISSIONS = ("consume", "produce", "both")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("production")
    with production(folder, TOPICMARKET_SWEEP_SECONDS="5", TOPICMARKET_LOG_FORMAT="json") as stack:
        yield stack


def test_the_main_job(site):
    test_main_job.test_through_the_api(site)
    admin = site.api("admin")
    admin.port = site.other_port
    eventually(lambda: admin.get("health/")["missing"] == [], 60)


def everything(api, path):
    page = api.get(f"{path}{'&' if '?' in path else '?'}limit=500")
    return page["results"] + (everything(api, page["next"].partition("/api/v1/")[2]) if page["next"] else [])


class Crowd:
    """People who do random things. A call that is cut off may or may not have happened; one that is answered has."""

    def __init__(self, site):
        self.ports, self.deciders = (site.port, site.other_port), ("admin", "retail-admin", "curator")
        self.people = {name: site.api(name) for name in {*TEAMS.values(), *self.deciders}}
        self.topics, self.shares, self.assets, self.subscriptions = [], [], [], []
        self.promised, self.statuses = [], Counter()

    def call(self, dice, who, method, path, **body):
        person = copy.copy(self.people[who])
        person.port = dice.choice(self.ports)
        try:
            status, answer = person.send(method, f"/api/v1/{path}", body or None)
        except OSError, http.client.HTTPException:
            status, answer = 0, None
        self.statuses[status] += 1
        return (answer or True) if 200 <= status < 300 else None

    def create(self, dice):
        team = dice.choice(list(TEAMS))
        name = f"{team}.t{dice.getrandbits(40)}"
        if made := self.call(
            dice, TEAMS[team], "POST", "topics/", workspace=team, name=name, permission=dice.choice(PERMISSIONS)
        ):
            self.topics.append((made["id"], name, team))
            self.promised.append((f"topics/{made['id']}/", "name", {name}))

    def delete(self, dice):
        topic, name, team = dice.choice(self.topics)
        self.call(dice, TEAMS[team], "DELETE", f"topics/{topic}/?confirm={name}")

    def share(self, dice):
        topic, _name, team = dice.choice(self.topics)
        terms = {"permission": dice.choice(PERMISSIONS), "ips": dice.choice([[], [], ["10.0.0.1", "10.0.0.2"]])}
        other = "orders" if team == "shipping" else "shipping"
        if made := self.call(dice, TEAMS[team], "POST", "grants/", topic=topic, workspace=other, **terms):
            self.shares.append(made["id"])

    def change(self, dice):
        self.call(
            dice, "retail-dev", "PATCH", f"grants/{dice.choice(self.shares)}/", permission=dice.choice(PERMISSIONS)
        )

    def unshare(self, dice):
        if self.call(dice, "retail-dev", "DELETE", path := f"grants/{dice.choice(self.shares)}/"):
            self.promised.append((path, "ended_at", None))

    def publish(self, dice):
        topic, _name, team = dice.choice(self.topics)
        if made := self.call(
            dice, TEAMS[team], "POST", f"topics/{topic}/publish/", source="commerce", permission="both"
        ):
            self.decide(dice, "admin" if team == "billing" else "retail-admin", made["request"])
            if self.call(dice, "curator", "POST", f"assets/{made['id']}/list/"):
                self.assets.append((made["id"], team))

    def subscribe(self, dice):
        team, wanted = (
            dice.choice(list(TEAMS)),
            {"asset": dice.choice(self.assets)[0], "permission": dice.choice(PERMISSIONS)},
        )
        if made := self.call(dice, TEAMS[team], "POST", "subscriptions/", workspace=team, reason="x", **wanted):
            self.subscriptions.append(made["id"])
            self.decide(dice, "curator", made["request"])

    def decide(self, dice, who, request):
        verb, outcome = dice.choice([("approve", "approved")] * 5 + [("reject", "rejected")])
        decided = self.call(dice, who, "POST", f"requests/{request}/{verb}/", comment="x")
        self.promised.append((f"requests/{request}/", "state", {outcome} if decided else None))

    def revoke(self, dice):
        if self.call(
            dice, "curator", "POST", f"{(path := f'subscriptions/{dice.choice(self.subscriptions)}/')}revoke/"
        ):
            self.promised.append((path, "state", {"revoked"}))

    def withdraw(self, dice):
        asset, team = dice.choice(self.assets)
        self.call(dice, TEAMS[team], "POST", f"assets/{asset}/withdraw/")

    def work(self, seed, count):
        dice = random.Random(seed)
        for _ in range(count):
            steps = [self.create] * 3 + [self.share, self.share, self.publish, self.publish] * 2 * bool(self.topics)
            steps += [self.delete] * bool(self.topics) + [self.change, self.unshare] * 2 * bool(self.shares)
            steps += [*[self.subscribe] * 6, self.withdraw] * bool(self.assets) + [self.revoke] * 2 * bool(
                self.subscriptions
            )
            dice.choice(steps)(dice)
            time.sleep(dice.uniform(0, 1))


def cause_faults(site, done):
    def kill(words):
        eventually(lambda: site.child(words), 60).kill()

    faults = [
        site.redis.restart,
        lambda: kill("--queues apply"),
        site.database.restart,
        lambda: site.others.children[1].process.kill(),
        lambda: kill("kafka.Kafka"),
        lambda: kill("--queues background"),
    ]
    dice, count = random.Random(SEED), 0
    while not done.is_set():
        for fault in dice.sample(faults, len(faults)):
            for _ in range(20):
                site.others.tend(0.2)
            fault()
            count += 1
    eventually(lambda: site.others.tend(0) or all(child.process.poll() is None for child in site.others.children), 30)
    return count


def bystand(app, topic, done):
    """Gives how many records a client with an untouched grant read, and every error that it met."""
    errors, read = [], 0
    producer = app.producer(error_cb=errors.append, on_delivery=lambda error, _: error and errors.append(error))
    with closing(app.consumer("orders.bystander", error_cb=errors.append)) as consumer:
        consumer.subscribe([topic])
        while not done.is_set():
            producer.produce(topic, "x")
            producer.poll(0)
            for message in consumer.consume(100, 0.1):
                errors.extend(filter(None, [message.error()]))
                read += not message.error()
    return read, errors


def acls_due(admin):
    """From the API's grants, with none of the product's code."""
    active = {each["id"]: each["name"] for each in everything(admin, "topics/") if each["state"] == "active"}
    due = set()
    for grant in everything(admin, "grants/"):
        if grant["topic"] in active and not grant["ended_at"]:
            team, topic = grant["workspace"], active[grant["topic"]]
            for user in [f"{team}@{ip}" for ip in grant["ips"]] or [team]:
                if grant["permission"] != "consume":
                    due |= {(user, "WRITE", "TOPIC", topic), (user, "WRITE", "TRANSACTIONAL_ID", f"{team}.*")}
                if grant["permission"] != "produce":
                    due |= {(user, "READ", "TOPIC", topic), (user, "READ", "GROUP", f"{team}.*")}
    return due


def test_after_random_work_under_faults_kafka_is_as_the_grants_say(site):
    crowd, done = Crowd(site), threading.Event()
    developer, admin = crowd.people["retail-dev"], crowd.people["admin"]
    developer.live(f"topics/{developer.post('topics/', workspace='orders', name='orders.steady')['id']}/")
    app = App(developer.live("workspaces/orders/connection/"))
    with ThreadPoolExecutor(8) as pool:
        faults, bystander = pool.submit(cause_faults, site, done), pool.submit(bystand, app, "orders.steady", done)
        try:
            list(pool.map(lambda number: crowd.work(SEED * 100 + number, OPERATIONS // 5), range(5)))
        finally:
            done.set()
    eventually(lambda: site.is_healthy() and site.is_healthy(site.other_port), 60)

    def settled():
        time.sleep(1)
        status, text = admin.send("GET", "/metrics", None)
        return status == 200 and all(
            f'topicmarket_sync_{what}{{cluster="local"}} 0.0' in text.decode() for what in ("pending", "failed")
        )

    eventually(settled, 180)
    broker = Broker.attach(EmbeddedKafka.load(site.data / "kafka"))
    assert broker.acls() == acls_due(admin)
    for path, field, allowed in crowd.promised:
        assert (found := admin.get(path)[field]) and (allowed is None or found in allowed), path
    read, errors = bystander.result()
    assert [each for each in errors if "AUTHORIZATION" in each.name()] == []
    print(
        f"{faults.result()} faults, statuses {dict(crowd.statuses)}, {len(crowd.promised)} promises, {read} records read"
    )
    assert (read > 0, crowd.statuses[500], crowd.statuses[201] > OPERATIONS / 5) == (True, 0, True)
    logged = [json.loads(line) for line in site.output.splitlines() if line.startswith("{")]
    assert logged and all({"level", "logger", "message", "timestamp"} <= each.keys() for each in logged)
