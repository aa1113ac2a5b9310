"""Databases that are made once and then copied. Migrating and making the cast would take a tenth of the tests' time."""

import copy
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from django.contrib.auth.models import Permission
from django.db import connection, transaction
from filelock import FileLock

_ROOT = Path(__file__).parents[2]
_FILLED_BY_MIGRATING = {"auth_permission", "django_content_type", "django_migrations"}
_casts = {}


def clean_environment(**extra):
    ours = ("TOPICMARKET_", "DJANGO_", "DATABASE_URL", "CELERY_")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | extra


def copy_migrated(target):
    """An SQLite database with only its tables. It is made anew when a migration, the triggers or a pin changes."""
    sources = [*_ROOT.glob("[a-z]*/**/migrations/*.py"), _ROOT / "workspaces/append_only.py", _ROOT / "constraints.txt"]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()
    kept = Path(sys.prefix, f"migrated-{digest[:16]}.sqlite3")
    with FileLock(kept.with_suffix(".lock")):
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
                command = [sys.executable, "-m", "portal", "migrate", "--data", folder]
                subprocess.run(command, env=clean_environment(), stdout=subprocess.DEVNULL, check=True)
                shutil.move(f"{folder}/db.sqlite3", kept)
    shutil.copy(kept, target)


def restored(make):
    """What `make()` gives in an empty database, with the rows that it wrote."""
    key = make, Permission.objects.earliest("pk").pk  # emptying the database gives the permissions new IDs
    with transaction.atomic(), connection.cursor() as cursor:
        if key in _casts:
            for table, rows in _casts[key][1].items():
                cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(rows[0]))})", rows)
        else:
            _casts[key] = make(), {}
            for table in set(connection.introspection.table_names()) - _FILLED_BY_MIGRATING:
                cursor.execute(f"SELECT * FROM {table}")
                if rows := cursor.fetchall():
                    _casts[key][1][table] = rows
    return copy.deepcopy(_casts[key][0])
