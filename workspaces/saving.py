"""Saving rows through statements that are compiled once, for the writes that every approval makes."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.db.models import Model
from django.db.models.signals import post_save

from workspaces.prepared import planned_once, prepared_update


def save(instance: Any, names: Sequence[str]) -> None:
    """Like `instance.save(update_fields=names)`, but with no `pre_save`, and no error if the row is gone."""
    model: Any = type(instance)
    columns = [instance._meta.get_field(name).attname for name in names]
    _update_of(model)(instance.pk, **{column: getattr(instance, column) for column in columns})
    post_save.send(model, instance=instance, created=False, raw=False, using="default", update_fields=names)


@cache
def _update_of(model: Any) -> Callable[..., None]:
    return prepared_update(lambda pk: model._base_manager.filter(pk=pk))


def insert[M: Model](instance: M) -> M:
    """What `create` does, but with no signal. The rows that it refers to are saved already."""
    with planned_once() as database, database.cursor() as cursor:
        cursor.execute(f"{_insert_of(type(instance))} RETURNING id", _values(instance, database))
        (instance.pk,) = cursor.fetchone()
    instance._state.adding, instance._state.db = False, database.alias
    return instance


def insert_all(rows: Sequence[Model]) -> None:
    """Like `insert`, for rows of one model whose IDs nobody needs."""
    with planned_once() as database, database.cursor() as cursor:
        model, values = type(rows[0]), [_values(row, database) for row in rows]
        if database.vendor != "postgresql":
            cursor.executemany(_insert_of(model), values)
            return
        with database.wrap_database_errors, cursor.copy(f"COPY {_columns_of(model)} FROM STDIN") as copy:
            for each in values:
                copy.write_row(each)


@cache
def _fields_of(model: Any) -> list[Any]:
    return [field for field in model._meta.concrete_fields if not field.primary_key]


@cache
def _columns_of(model: Any) -> str:
    return f"{model._meta.db_table} ({', '.join(f'"{field.column}"' for field in _fields_of(model))})"


def _insert_of(model: Any) -> str:
    return f"INSERT INTO {_columns_of(model)} VALUES ({', '.join(['%s'] * len(_fields_of(model)))})"  # noqa: S608


def _values(row: Any, database: Any) -> list[Any]:
    return [field.get_db_prep_save(getattr(row, field.attname), database) for field in _fields_of(row._meta.model)]
