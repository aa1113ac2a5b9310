"""The samples of a topic's groups move into the topic's own sample of the same moment."""

from collections import defaultdict
from typing import Any

from django.db import migrations, models


def gather(apps: Any, editor: Any) -> None:
    samples = apps.get_model("progress", "Sample").objects
    for log in apps.get_model("progress", "Log").objects.values_list("pk", flat=True):
        moments: dict[int, dict[str, Any]] = defaultdict(dict)
        for at, group, *totals in samples.filter(progress__log=log).values_list("at", "progress__group", "consumed", "lag"):
            moments[at][f"g{group}"] = totals
        for pk, at in samples.filter(log=log).values_list("pk", "at"):
            if at in moments:
                samples.filter(pk=pk).update(groups=moments[at])
    samples.filter(log=None).delete()
    editor.connection.check_constraints([samples.model._meta.db_table])  # or PostgreSQL would not alter the table


class Migration(migrations.Migration):
    dependencies = [("progress", "0004_room_for_updates")]
    operations = [
        migrations.AddField("sample", "groups", models.JSONField(default=dict)),
        migrations.RunPython(gather, migrations.RunPython.noop),
        migrations.RemoveField("sample", "progress"),
        migrations.RemoveField("sample", "consumed"),
        migrations.RemoveField("sample", "lag"),
        migrations.AlterField("sample", "log", models.ForeignKey("progress.log", models.CASCADE, related_name="+", db_constraint=False)),
    ]
