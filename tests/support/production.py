"""The demo on PostgreSQL and Redis, with a second web server, worker and relay process, as on another machine."""

from contextlib import contextmanager

from portal.environment import new_keys
from portal.local.ports import free_block
from portal.local.supervisor import Supervisor
from tests.support.postgresql import postgresql
from tests.support.redis import Redis
from tests.support.stack import COMMAND, Stack
from tests.support.waiting import eventually


@contextmanager
def production(folder, **environment):
    """Gives the stack, which also has `database`, `redis`, `others` and `other_port`."""
    with postgresql() as database, Redis() as redis:
        shared = new_keys() | {"DATABASE_URL": database.url, "CELERY_BROKER_URL": redis.url} | environment
        with Stack(folder / "data", "demo", **shared) as stack, Supervisor() as others:
            stack.database, stack.redis, stack.others = database, redis, others
            stack.other_port = free_block(stack.port + 1, 1)
            settings = ["env", "-i", *(f"{name}={value}" for name, value in stack.environment.items())]
            for role, *options in (["web", "--port", str(stack.other_port)], ["worker"], ["relay"]):
                command = [*settings, COMMAND, role, *options, "--data", str(folder / "other")]
                others.start(role, command, folder / f"{role}.log")
            eventually(lambda: stack.is_healthy(stack.other_port), 90)
            yield stack
