"""Locks on background jobs. They die with the process that holds them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout


@contextmanager
def try_lock(job: str, key: int = 0) -> Iterator[bool]:
    """Whether the lock was free. It never waits."""
    lock = _advisory if connection.vendor == "postgresql" else _file
    yield from lock(job, key)


def _file(job: str, key: int) -> Iterator[bool]:
    lock = FileLock(settings.DATA_DIR / "locks" / f"{job}-{key}")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def _advisory(job: str, key: int) -> Iterator[bool]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(hashtext(%s), %s)", [job, key])
        (held,) = cursor.fetchone()
        try:
            yield held
        finally:
            if held:
                cursor.execute("SELECT pg_advisory_unlock(hashtext(%s), %s)", [job, key])
