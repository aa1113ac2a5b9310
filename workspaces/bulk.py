"""Reading and writing many rows of plain values. Django's `bulk_create` takes ten times as long."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
from django.db import connection
from django.db.models import QuerySet

_MOST_PARAMETERS = 500
_NUMBERS = ("boolean", "smallint", "integer", "bigint", "double precision")


def upsert(model: Any, key: Sequence[str], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds the `key` columns, then the `fields`, as the database takes them. With no key they are all new.

    SQLite takes an `int` much sooner than a `bool`, and a `str` than an enum.
    """
    if rows:
        (_by_columns if connection.vendor == "postgresql" else _by_rows)(model, key, fields, rows)


def _by_rows(model: Any, key: Sequence[str], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    insert = f"INSERT INTO {model._meta.db_table} ({_each('{0}', (*key, *fields))})"
    ending = f"ON CONFLICT ({_each('{0}', key)}) DO UPDATE SET {_each('{0} = excluded.{0}', fields)}" if key else ""
    step, marks = _MOST_PARAMETERS // len(rows[0]), f"({_each('%s', (*key, *fields))})"
    whole = len(rows) // step * step
    with connection.cursor() as cursor:
        for size, part in ((step, rows[:whole]), (1, rows[whole:])):  # two statements, which stay prepared
            flat = [list(chain.from_iterable(part[at : at + size])) for at in range(0, len(part), size)]
            cursor.executemany(f"{insert} VALUES {', '.join([marks] * size)} {ending}", flat)


def _by_columns(model: Any, key: Sequence[str], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """An array for each, bound on the server: Django's own cursor would quote them into the statement."""
    from psycopg import Cursor

    table, names, marks = model._meta.db_table, _each("{0}", (*key, *fields)), []
    arrays: list[Any] = []
    for name, values in zip((*key, *fields), zip(*rows, strict=True), strict=True):
        field = model._meta.get_field(name)
        plain = (kind := field.db_type(connection)) in _NUMBERS or field.choices  # spelled as in JSON, which is quicker
        marks.append(f"unnest({'%s' if plain else '%b'}::{kind}[])")
        arrays.append(f"{{{msgspec.json.encode(values).decode()[1:-1]}}}" if plain else list(values))
    source = f"(SELECT {', '.join(marks)}) AS given ({names})"  # in FROM, `unnest` would make a copy of each
    connection.ensure_connection()
    with connection.wrap_database_errors, Cursor(connection.connection) as cursor:
        if key:
            same = f"({_each('stored.{0}', key)}) = ({_each('given.{0}', key)})"
            update = f"UPDATE {table} AS stored SET {_each('{0} = given.{0}', fields)} FROM {source} WHERE {same}"  # noqa: S608
            if cursor.execute(update, arrays).rowcount == len(rows):
                return
        cursor.execute(f"INSERT INTO {table} ({names}) SELECT * FROM {source} ON CONFLICT DO NOTHING", arrays)  # noqa: S608


def _each(form: str, names: Sequence[str]) -> str:
    return ", ".join(form.format(connection.ops.quote_name(name)) for name in names)


def rows_of(values: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """As the database gives them. Only for plain columns, which need none of Django's conversions."""
    return list(chain.from_iterable(values.query.get_compiler(values.db).execute_sql()))
