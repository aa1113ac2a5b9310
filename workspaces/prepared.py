"""Queries that are compiled once. Django takes far longer to build a small one than the database to run it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, connections
from django.db.models import Func, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.sql import UpdateQuery

_FIRST_BLANK = 2_100_000_000


def prepared[R](build: Callable[..., QuerySet[Any, R]]) -> Callable[..., list[R]]:
    """Gives a function of the same arguments that lists the rows.

    The arguments are IDs (see `workspaces.ids`) and texts, or collections of them. `build` gets stand-ins, so it may
    only compare columns with them, and must depend on nothing else that changes, such as the time.
    """

    @lru_cache(32)  # by the sizes of the collections
    def compiled(*blanks: Any) -> tuple[QuerySet[Any, R], Any, str, Any]:
        rows = build(*blanks)
        compiler: Any = rows.query.get_compiler(rows.db)
        sql, parameters = _with_constants(blanks, *compiler.as_sql())
        converters = compiler.get_converters([column for column, *_ in compiler.select[: compiler.col_count]])
        compiler.get_converters = lambda _columns: converters
        return rows, compiler, sql, parameters

    def run(*arguments: Any) -> list[R]:
        blanks, given = _blanked(arguments)
        try:
            template, compiler, sql, parameters = compiled(*blanks)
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


def _blanked(arguments: Iterable[Any]) -> tuple[tuple[Any, ...], dict[object, object]]:
    """The stand-ins for these arguments, and what each stands for."""
    given: dict[object, object] = {}

    def blank(value: Any) -> Any:
        if not isinstance(value, int | str):
            return tuple(map(blank, value))
        given[mark := type(value)(_FIRST_BLANK + len(given))] = value
        return mark

    return blank(arguments), given


def _with_constants(blanks: Any, sql: str, parameters: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """PostgreSQL plans anew each time if knowing the values, such as a state, gives it a better plan."""
    if connection.vendor != "postgresql":
        return sql, parameters
    varying = _blanked(blanks)[1]
    parts = (
        "%s" if each in varying else connection.ops.compose_sql("%s", [each]).replace("%", "%%")  # type: ignore[attr-defined]
        for each in parameters
    )
    return sql.replace("%%", "%%%%") % tuple(parts), [each for each in parameters if each in varying]


def prepared_count(build: Callable[..., QuerySet[Any]]) -> Callable[..., int]:
    """Like `prepared`, for the number of rows."""
    count = prepared(lambda *blanks: build(*blanks).order_by().values_list(Func("pk", function="COUNT"), flat=True))
    return lambda *arguments: sum(count(*arguments))


def prepared_update(build: Callable[..., QuerySet[Any]]) -> Callable[..., None]:
    """Like `prepared`, for `update` on one table. The new values are plain ones, and are given by keyword."""

    @lru_cache(32)
    def compiled(names: tuple[str, ...], *blanks: Any) -> tuple[str, list[Any], Any]:
        rows = build(*blanks)
        query: Any = rows.query.chain(UpdateQuery)
        query.add_update_values(dict.fromkeys(names, RawSQL("%s", [None])))
        sql, parameters = query.get_compiler(rows.db).as_sql()
        return sql, [rows.model._meta.get_field(name) for name in names], parameters[len(names) :]

    def run(*arguments: Any, **changes: Any) -> None:
        blanks, given = _blanked(arguments)
        try:
            sql, fields, parameters = compiled(tuple(changes), *blanks)
        except EmptyResultSet:
            return
        with planned_once() as database, database.cursor() as cursor:
            values = [
                field.get_db_prep_save(new, database) for field, new in zip(fields, changes.values(), strict=True)
            ]
            cursor.execute(sql, values + [given.get(each, each) for each in parameters])

    return run


@contextmanager
def planned_once() -> Iterator[Any]:
    """PostgreSQL keeps the plan of a statement whose values are bound on the server. SQLite keeps all of them."""
    database: Any = connections["default"]
    if database.vendor != "postgresql":
        yield database
        return
    from django.db.backends.postgresql.base import ServerBindingCursor

    database.close_if_health_check_failed()
    database.ensure_connection()
    link = database.connection
    before = link.cursor_factory, link.prepare_threshold
    link.cursor_factory, link.prepare_threshold = ServerBindingCursor, 1
    try:
        yield database
    finally:
        link.cursor_factory, link.prepare_threshold = before
