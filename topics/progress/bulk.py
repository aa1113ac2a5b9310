"""Reading and writing many rows of plain values. Django's `bulk_create` takes ten times as long."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import QuerySet


def upsert(model: Any, key: Sequence[str], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds the `key` columns, then the `fields`. With no key they are all new."""
    quote = connection.ops.quote_name
    columns = [quote(name) for name in (*key, *fields)]
    sql = f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"  # noqa: S608
    if key:
        updates = ", ".join(f"{column} = excluded.{column}" for column in columns[len(key) :])
        sql += f" ON CONFLICT ({', '.join(columns[: len(key)])}) DO UPDATE SET {updates}"
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


def rows_of(values: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """As the database gives them. Only for plain columns, which need none of Django's conversions."""
    with connection.cursor() as cursor:
        cursor.execute(*values.query.sql_with_params())
        return cursor.fetchall()
