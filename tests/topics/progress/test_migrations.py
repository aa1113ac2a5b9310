import time

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from topics.progress.history import points
from topics.progress.models import Log, Progress, Sample

BEFORE = ("progress", "0004_room_for_updates")


@pytest.mark.own_sql
def test_a_history_with_a_row_for_each_group_is_kept(committed, world, broker):
    world.topic()
    for group in ("early", "late"):
        broker.commit(group, "orders.events", {0: 0})
    world.poll()
    Sample.objects.all().delete()
    log, (early, late), start = Log.objects.get(), Progress.objects.order_by("group__name"), int(time.time()) - 100
    call_command("migrate", *BEFORE, verbosity=0)
    try:
        old = MigrationLoader(connection).project_state(BEFORE).apps.get_model("progress", "Sample").objects
        for step in range(3):
            shared = {"at": start + 30 * step, "tier": 0, "produced": 300 * step}
            old.create(log_id=log.pk, **shared)
            old.create(progress_id=early.pk, consumed=60 * step, lag=240 * step, **shared)
            if step:
                old.create(progress_id=late.pk, consumed=30 * step, lag=None, **shared)
    finally:
        call_command("migrate", verbosity=0)
    assert [point.produce_rate for point in points(log, "1h")] == [None, 10, 10]
    assert [point[1:] for point in points(early, "1h")] == [(None, None, 0), (10, 2, 240), (10, 2, 480)]
    assert [point[1:] for point in points(late, "1h")] == [(None, None, None), (10, 1, None)]
