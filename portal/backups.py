"""Backups: a zip file of every table's rows, which SQLite and PostgreSQL can both take back.

A backup names the migrations that it was made under. It is restored under those, and then migrated.
"""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from portal.keys import sealed_sample
from portal.local import StartError
from topics.models.sealing import unseal
from topics.services.restoring import record_restore

_LEFT_OUT = ("sessions.", "axes.", "workspaces.pulse")
_PART_BYTES = 4 * 1024 * 1024


class Manifest(msgspec.Struct):
    format: Literal[1]
    made_at: datetime
    migrations: list[tuple[str, str]]
    sealed_sample: str  # by which a wrong key is noticed before anything is written


def _tables(migrations: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """The models as they were after those migrations."""
    state = MigrationExecutor(connection).loader.project_state(list(migrations))
    found = {model._meta.label_lower: model for model in state.apps.get_models(include_auto_created=True)}
    return {label: model for label, model in found.items() if not label.startswith(_LEFT_OUT)}


def _columns(model: Any) -> list[str]:
    return sorted(field.attname for field in model._meta.concrete_fields)


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's view of the database, which holds no writer up."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _parts(model: Any) -> Iterator[bytes]:
    rows = model._base_manager.order_by("pk").values_list("pk", *_columns(model))
    step = 1 if any(isinstance(field, models.BinaryField) for field in model._meta.fields) else 1000
    part, size, page = [], 0, list(rows[:step])
    while page:
        part += (packed := [msgspec.Raw(msgspec.msgpack.encode(row[1:])) for row in page])
        page = list(rows.filter(pk__gt=page[-1][0])[:step])
        if (size := size + sum(map(len, packed))) > _PART_BYTES or not page:
            yield msgspec.msgpack.encode(part)
            part, size = [], 0


def back_up(path: Path) -> None:
    """The file appears only once it is whole."""
    draft = path.with_name(f"{path.name}.partial")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
        loader = MigrationExecutor(connection).loader
        applied = sorted(key for key in loader.applied_migrations or () if key in loader.graph.nodes)
        if not applied:
            raise StartError("The database is empty, so there is nothing to back up. Check --data and DATABASE_URL.")
        archive.writestr("manifest.json", msgspec.json.encode(Manifest(1, timezone.now(), applied, sealed_sample())))
        for label, model in _tables(applied).items():
            for number, part in enumerate(_parts(model)):
                archive.writestr(f"{label}/{number}", part)
    draft.replace(path)


def restore(path: Path) -> Manifest:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _checked(archive)
            _make_room()
            MigrationExecutor(connection).migrate(list(dict(manifest.migrations).items()))  # each app's last
            _load(archive, _tables(manifest.migrations))
    except (zipfile.BadZipFile, zlib.error, KeyError, msgspec.MsgspecError) as error:
        raise StartError(f"{path} is damaged, or is no backup of Topic Market: {error}.") from None
    call_command("migrate", verbosity=0, skip_checks=True)
    record_restore(actor=None, made_at=manifest.made_at)
    return manifest


def _checked(archive: zipfile.ZipFile) -> Manifest:
    manifest = msgspec.json.decode(archive.read("manifest.json"), type=Manifest)
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(damaged)
    if set(manifest.migrations) - MigrationExecutor(connection).loader.graph.nodes.keys():
        raise StartError("This backup was made by a later version of Topic Market. Upgrade first.")
    if manifest.sealed_sample:
        unseal(manifest.sealed_sample)
    return manifest


def _make_room() -> None:
    """A database that holds anything is never overwritten."""
    if not connection.introspection.table_names():
        return
    if connection.vendor != "sqlite":
        raise StartError("The database is not empty. Make a new one, and point DATABASE_URL at it.")
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    connection.close()
    file = Path(str(settings.DATABASES["default"]["NAME"]))
    file.rename(file.with_name(f"{file.name}.before-{timezone.now():%Y%m%d-%H%M%S}"))


def _load(archive: zipfile.ZipFile, tables: dict[str, Any]) -> None:
    with transaction.atomic():
        for label, name in ((name.partition("/")[0], name) for name in archive.namelist() if "/" in name):
            model, columns = tables[label], _columns(tables[label])
            rows = (model(**dict(zip(columns, row, strict=True))) for row in msgspec.msgpack.decode(archive.read(name)))
            model._base_manager.bulk_create(rows, 500)
        # In this transaction, so that no failure later leaves a restored cluster open to writes.
        tables["topics.cluster"]._base_manager.update(restored=True, observe_only=True)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
                cursor.execute(statement)
