"""Real threads, each with its own database connection."""

import copy
import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from tests.support.waiting import eventually
from tests.support.world import World
from topics.kafka import acls
from topics.models import Cluster
from topics.sync.apply import apply, pending
from workspaces.locks import try_lock

pytestmark = pytest.mark.race


@pytest.fixture
def world(committed, broker):
    world = World()
    world.register(broker)
    return world


def together(*jobs):
    gate = threading.Barrier(len(jobs))

    def run(job):
        gate.wait()
        try:
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def twin(person):
    other = copy.copy(person)
    other.client = Client(**person.client.defaults)
    return other


def status_of(person, path, **body):
    return lambda: twin(person).send("POST", f"/api/v1/{path}", body)[0]


def test_the_same_request_sent_at_once_is_opened_once(world):
    body = {"asset": world.listed()["id"], "workspace": "billing", "permission": "consume", "reason": "x"}
    assert sorted(together(*[status_of(world.subscriber, "subscriptions/", **body)] * 6)) == [201] + [409] * 5
    assert len(world.curator.all("requests/?box=pending")) == 1


def test_colliding_names_asked_for_at_once_give_one_topic(world):
    jobs = [status_of(world.owner, "topics/", workspace="orders", name=name) for name in ("a.b", "a_b") * 3]
    assert sorted(together(*jobs)) == [201] + [400] * 5


def test_of_approve_and_reject_at_once_one_wins_and_the_other_is_told(world, broker):
    for number in range(4):
        request = world.subscribe(world.listed(world.topic(f"orders.t{number}")))["request"]
        verbs = ("approve", "reject", "approve")
        statuses = together(*(status_of(world.curator, f"requests/{request}/{v}/", comment="x") for v in verbs))
        assert sorted(statuses) == [200, 409, 409]
        world.settle()
        approved = verbs[statuses.index(200)] == "approve"
        assert (("billing", "READ", "TOPIC", f"orders.t{number}") in broker.acls()) == approved
        assert len(world.subscriber.all(f"grants/?topic={world.owner.ids('topics/')[0]}")) == approved


def test_an_approval_that_races_a_withdrawal_leaves_no_access(world, broker):
    for number in range(4):
        asset = world.listed(world.topic(f"orders.t{number}"))
        request = world.subscribe(asset)["request"]
        together(
            status_of(world.curator, f"requests/{request}/approve/"),
            status_of(world.owner, f"assets/{asset['id']}/withdraw/"),
        )
    world.settle()
    assert not broker.acls("billing")


def test_two_owners_leaving_at_once_leave_one(world):
    world.owner.patch("workspaces/orders/members/developer/", {"role": "owner"})
    people = (world.owner, world.developer)
    jobs = [status_of(p, "workspaces/orders/members/", user=p.user.username, role="viewer") for p in people]
    assert sorted(together(*jobs)) == [201, 409]


def test_a_revocation_during_the_apply_of_its_grant_is_not_lost(world, broker, monkeypatch):
    topic, cluster = world.topic(), Cluster.objects.get().pk
    world.connection("shipping")
    grant = world.owner.post("grants/", topic=topic, workspace="shipping")["id"]
    create, interrupted = acls.create, []

    def revoke_first(*args):
        if not interrupted:
            interrupted.append(True)
            # The second worker finds the lock taken and leaves.
            together(lambda: (twin(world.owner).delete(f"grants/{grant}/"), apply(cluster)))
        return create(*args)

    monkeypatch.setattr(acls, "create", revoke_first)
    apply(cluster)
    assert (world.owner.get(f"grants/{grant}/")["sync"], broker.acls("shipping")) == ("live", set())


def test_many_workers_and_sweeps_at_once_end_with_exactly_the_standing_grants(world, broker):
    topics = {world.topic(f"orders.t{number}"): f"orders.t{number}" for number in range(4)}
    cluster = Cluster.objects.get().pk

    def churn(topic):
        dice, owner = random.Random(topic), twin(world.owner)
        for step in range(7 + topic % 2):
            if step % 2 == 0:
                grant = owner.post("grants/", topic=topic, workspace="shipping", permission="consume")["id"]
            else:
                owner.delete(f"grants/{grant}/")
            apply(cluster)
            if dice.random() < 0.3:
                world.sweep()

    together(*(lambda topic=topic: churn(topic) for topic in topics))
    assert not pending(cluster)
    standing = {topics[grant["topic"]] for grant in world.neighbour.all("grants/")}
    assert len(standing) == 2
    assert {name for _, _, kind, name in broker.acls("shipping") if kind == "TOPIC"} == standing
    assert not world.audited("credential.acls_repaired")


def test_the_lock_dies_with_its_process(world):
    program = f"""
import django, time
from django.conf import settings
settings.DATABASES["default"]["NAME"] = {str(connection.settings_dict["NAME"])!r}
django.setup()
from workspaces.locks import try_lock
with try_lock("apply", 1) as held:
    print(held, flush=True)
    time.sleep(60)
"""

    def is_free():
        with try_lock("apply", 1) as held:
            return held

    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "portal.settings"}
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, env=environment) as holder:
        assert holder.stdout.readline() == b"True\n"
        assert not is_free()
        holder.kill()
    assert eventually(is_free)
