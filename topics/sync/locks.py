"""Locks on a cluster's background jobs. They die with the process that holds them."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout


class Job(IntEnum):
    APPLY = 7402
    SWEEP = 7403
    ADOPT = 7404
    POLL = 7405
    MOVE = 7406


@contextmanager
def try_lock(job: Job, cluster_id: int) -> Iterator[bool]:
    """Whether the lock was free. It never waits."""
    lock = _advisory if connection.vendor == "postgresql" else _file
    yield from lock(job, cluster_id)


def _file(job: Job, cluster_id: int) -> Iterator[bool]:
    lock = FileLock(settings.DATA_DIR / "locks" / f"{job.name.lower()}-{cluster_id}")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def _advisory(job: Job, cluster_id: int) -> Iterator[bool]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s, %s)", [job.value, cluster_id])
        (held,) = cursor.fetchone()
        try:
            yield held
        finally:
            if held:
                cursor.execute("SELECT pg_advisory_unlock(%s, %s)", [job.value, cluster_id])
