import gc
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import settings

from tests.support.brokers import KAFKA_3_9, Broker
from tests.support.relaying import Relaying
from tests.support.servers import Mailbox
from tests.support.snapshots import copy_migrated, restored
from tests.support.waiting import lane
from tests.support.world import World
from topics.relays.running import books
from workspaces.append_only import guard_audit_trail

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # which saves a tenth of the time

_SHARED = ("demo", "old_broker")  # the tests of each go to one worker, so that it starts once
_SLOW = ("tests/e2e/", "tests/portal/", "tests/topics/reassignment/", "tests/topics/relays/", "tests/topics/")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """A worker takes a file at a time, and the slow ones first, so that all end together."""
    items.sort(key=lambda item: ([item.nodeid.startswith(folder) for folder in (*_SLOW, "")].index(True), item.path))
    for item in items:
        group = next((name for name in _SHARED if name in item.fixturenames), item.location[0])
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def django_db_keepdb():
    if connection.vendor != "sqlite":
        return False
    copy_migrated(connection.settings_dict["TEST"]["NAME"])
    return True


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each worker has a data folder of its own already, and on PostgreSQL takes a database of its own here."""
    if connection.vendor != "sqlite":
        connection.settings_dict["TEST"]["NAME"] = f"test_portal_{lane()}"


@pytest.fixture(scope="session")
def shared_broker(tmp_path_factory):
    """It auto-creates topics, as stock Kafka does, and has a super user with no SCRAM entry."""
    overrides = {"auto.create.topics.enable": "true", "super.users": "User:topicmarket;User:root"}
    with Broker(tmp_path_factory.mktemp("kafka"), overrides=overrides) as broker:
        yield broker


@pytest.fixture
def broker(shared_broker):
    yield shared_broker
    shared_broker.wipe()


@pytest.fixture(scope="session")
def shared_old_broker(tmp_path_factory):
    with Broker(tmp_path_factory.mktemp("kafka-3.9"), pins=KAFKA_3_9) as broker:
        yield broker


@pytest.fixture
def old_broker(shared_old_broker):
    yield shared_old_broker
    shared_old_broker.wipe()


@pytest.fixture(scope="module")
def shared_trio(tmp_path_factory):
    """Three brokers, which notice a dead one quickly."""
    overrides = {"broker.session.timeout.ms": "3000", "broker.heartbeat.interval.ms": "500"}
    with Broker(tmp_path_factory.mktemp("kafka-trio"), brokers=3, overrides=overrides) as broker:
        yield broker


@pytest.fixture
def trio(shared_trio):
    yield shared_trio
    shared_trio.start()
    shared_trio.wipe()


@pytest.fixture
def people(db):
    """The cast, with no cluster."""
    return restored(World)


@pytest.fixture
def world(people, broker):
    people.register(broker)
    return people


@pytest.fixture
def committed(transactional_db):
    """For tests whose threads must see each other's writes. Only so can the audit trail be emptied afterwards."""
    guard_audit_trail(using="default")
    yield
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("DROP TRIGGER audit_no_change ON workspaces_auditentry")
        else:
            cursor.execute("DROP TRIGGER audit_no_delete")


@pytest.fixture
def relaying(committed, broker):
    world = Relaying()
    world.register(broker)
    world.admin.post("push-hosts/", host="127.0.0.1")
    world.begin()
    yield world
    world.end()
    books.at_desk(lambda: connection.close())()
    broker.evict_members()


@pytest.fixture
def travel(monkeypatch):
    """Moves the portal's clock forward, by the arguments of a `timedelta` from the real time."""
    real = timezone.now
    return lambda **span: monkeypatch.setattr(timezone, "now", lambda: real() + timedelta(**span))


@pytest.fixture
def mailbox(settings):
    with Mailbox() as server:
        settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": server.port}}}
        yield server
