"""A poll may rewrite every row. With room for that in the same page, PostgreSQL leaves the indexes alone."""

from typing import Any

from django.db import migrations


def leave_room(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        for table in ("progress_progress", "progress_log"):
            editor.execute(f"ALTER TABLE {table} SET (fillfactor = 45)")


class Migration(migrations.Migration):
    dependencies = [("progress", "0003_initial")]
    operations = [migrations.RunPython(leave_room, migrations.RunPython.noop)]
