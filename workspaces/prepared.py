"""Queries that are compiled once. Django takes far longer to build a small one than the database to run it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import Func, QuerySet

_FIRST_BLANK = 2_100_000_000


def prepared[R](build: Callable[..., QuerySet[Any, R]]) -> Callable[..., list[R]]:
    """Gives a function of the same arguments that lists the rows.

    The arguments are IDs (see `workspaces.ids`) and texts, or collections of them. `build` gets stand-ins, so it may
    only compare columns with them, and must depend on nothing else that changes, such as the time.
    """

    @lru_cache(32)  # by the sizes of the collections
    def compiled(*blanks: Any) -> tuple[QuerySet[Any, R], Any, str, Any]:
        rows = build(*blanks)
        compiler = rows.query.get_compiler(rows.db)
        sql, parameters = compiler.as_sql()
        return rows, compiler, sql, parameters

    def run(*arguments: Any) -> list[R]:
        given: dict[object, object] = {}

        def blank(value: Any) -> Any:
            if not isinstance(value, int | str):
                return tuple(map(blank, value))
            given[mark := type(value)(_FIRST_BLANK + len(given))] = value
            return mark

        try:
            template, compiler, sql, parameters = compiled(*map(blank, arguments))
        except EmptyResultSet:
            return []
        rows: Any = template.all()
        compiler = copy(compiler)
        compiler.connection = connections[rows.db]
        compiler.as_sql = lambda: (sql, [given.get(each, each) for each in parameters])
        rows.query.get_compiler = lambda *_args, **_kwargs: compiler
        with planned_once():
            return list(rows)

    return run


def prepared_count(build: Callable[..., QuerySet[Any]]) -> Callable[..., int]:
    """Like `prepared`, for the number of rows."""
    count = prepared(lambda *blanks: build(*blanks).order_by().values_list(Func("pk", function="COUNT"), flat=True))
    return lambda *arguments: sum(count(*arguments))


@contextmanager
def planned_once() -> Iterator[None]:
    """PostgreSQL keeps the plan of a statement whose values are bound on the server. SQLite keeps all of them."""
    database: Any = connections["default"]
    if database.vendor != "postgresql":
        yield
        return
    from django.db.backends.postgresql.base import ServerBindingCursor

    database.close_if_health_check_failed()
    database.ensure_connection()
    link = database.connection
    before = link.cursor_factory, link.prepare_threshold
    link.cursor_factory, link.prepare_threshold = ServerBindingCursor, 1
    try:
        yield
    finally:
        link.cursor_factory, link.prepare_threshold = before
