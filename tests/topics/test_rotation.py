from contextlib import closing
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.clients import RefusedError, take
from topics.models import Credential
from topics.services.rotation import retire_due


def test_both_principals_work_until_retiring_cuts_off_the_old_ones_open_connections(world, broker):
    world.policy(produce_quota=10_000_000)
    topic, old = world.topic(), world.app("orders")
    old.write("orders.events", "first")
    with closing(old.consumer("orders.g")) as consumer:
        consumer.subscribe(["orders.events"])
        take(consumer)
        world.owner.post(f"credentials/{old.connection['credential']}/rotate/", 201)
        assert world.owner.get("workspaces/orders/connection/")["username"] == "orders", "the new one doesn't work yet"
        new = world.app("orders")
        assert new.connection["username"] == "orders.2"
        assert broker.quotas()["orders.2"] == broker.quotas()["orders"]
        new.write("orders.events", "second", transactional_id="orders.tx")
        assert take(consumer) == ["second"]

        world.owner.post(f"credentials/{old.connection['credential']}/retire/")
        world.settle()
        with pytest.raises(RefusedError):
            take(consumer)
    assert (broker.users(), broker.acls("orders"), set(broker.quotas())) == ({"orders.2"}, set(), {"orders.2"})
    world.sweep()
    assert new.can_read("orders.events")
    assert world.owner.get(f"credentials/{old.connection['credential']}/")["state"] == "retired"
    assert world.owner.get(f"topics/{topic}/")["sync"] == "live"


def test_a_leaked_secret_goes_at_once_although_the_workspace_has_groups(world):
    world.topic()
    old = world.app("orders")
    old.write("orders.events")
    old.read("orders.events", "orders.g")
    assert not world.owner.submit(f"/credentials/{old.connection['credential']}/rotate/", retire_now="on")
    assert world.app("orders").can_write("orders.events")
    assert not old.can_write("orders.events")
    assert "rotated" in world.developer.notifications()


def test_the_old_one_goes_on_its_date_but_never_before_a_new_one_works(world, broker):
    old = world.connection("orders")["credential"]
    assert "retire_at" in world.owner.post(f"credentials/{old}/rotate/", 400, retire_at="2020-01-01")
    broker.set_password("orders.2", "a stranger's")
    new = world.owner.post(f"credentials/{old}/rotate/", retire_at=(timezone.now() + timedelta(days=1)).isoformat())

    def users_after_the_workers_ran():
        world.settle()
        retire_due()
        world.settle()
        return broker.users()

    assert users_after_the_workers_ran() == {"orders", "orders.2"}
    Credential.objects.filter(pk=old).update(retire_at=timezone.now())
    assert users_after_the_workers_ran() == {"orders", "orders.2"}
    broker.remove_user("orders.2")
    world.owner.post(f"credentials/{new['id']}/retry/")
    assert users_after_the_workers_ran() == {"orders.2"}
