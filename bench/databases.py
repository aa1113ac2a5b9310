"""With DATABASE_URL set, each portal gets a scratch database on that PostgreSQL server."""

import itertools
import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg

SERVER = os.environ.get("DATABASE_URL")  # read before the tests' settings replace it
_numbers = itertools.count()


@contextmanager
def database():
    """Gives the settings that name it, and none for SQLite."""
    if not SERVER:
        yield {}
        return
    name = f"topicmarket_bench_{os.getpid()}_{next(_numbers)}"
    with psycopg.connect(SERVER, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield {"DATABASE_URL": urlsplit(SERVER)._replace(path=f"/{name}").geturl()}
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")
