"""Reading and writing many rows of plain values. Django's `bulk_create` takes ten times as long."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
from django.db import connection
from django.db.models import QuerySet

_MOST_PARAMETERS = 500


def upsert(model: Any, key: Sequence[str], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds the `key` columns, then the `fields`, as values that JSON has. With no key they are all new.

    SQLite takes an `int` much sooner than a `bool`, and a `str` than an enum.
    """
    names = (*key, *fields)
    columns = list(map(connection.ops.quote_name, names))
    insert, ending = f"INSERT INTO {model._meta.db_table} ({', '.join(columns)})", ""
    if key:
        updates = ", ".join(f"{column} = excluded.{column}" for column in columns[len(key) :])
        ending = f"ON CONFLICT ({', '.join(columns[: len(key)])}) DO UPDATE SET {updates}"
    if not rows:
        return
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # where a statement for each row is slow
            kinds = (model._meta.get_field(name).db_type(connection) for name in names)
            values = ", ".join(f"(each ->> {number})::{kind}" for number, kind in enumerate(kinds))
            source = f"SELECT {values} FROM jsonb_array_elements(%s::jsonb) AS each"  # noqa: S608
            cursor.execute(f"{insert} {source} {ending}", [msgspec.json.encode(rows).decode()])
            return
        step, marks = _MOST_PARAMETERS // len(columns), f"({', '.join(['%s'] * len(columns))})"
        whole = len(rows) // step * step
        for size, part in ((step, rows[:whole]), (1, rows[whole:])):  # two statements, which stay prepared
            flat = [list(chain.from_iterable(part[at : at + size])) for at in range(0, len(part), size)]
            cursor.executemany(f"{insert} VALUES {', '.join([marks] * size)} {ending}", flat)


def rows_of(values: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """As the database gives them. Only for plain columns, which need none of Django's conversions."""
    return list(chain.from_iterable(values.query.get_compiler(values.db).execute_sql()))
