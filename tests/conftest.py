import gc
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import settings

from tests.support.brokers import KAFKA_3_9, Broker
from tests.support.servers import Mailbox
from tests.support.world import World
from workspaces.append_only import guard_audit_trail

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # which saves a tenth of the time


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
    return World()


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
def travel(monkeypatch):
    """Moves the portal's clock forward, by the arguments of a `timedelta` from the real time."""
    real = timezone.now
    return lambda **span: monkeypatch.setattr(timezone, "now", lambda: real() + timedelta(**span))


@pytest.fixture
def mailbox(settings):
    with Mailbox() as server:
        settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": server.port}}}
        yield server
