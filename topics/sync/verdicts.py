"""Recording what became of each pending row."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, platform_admin_ids, team_of
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.models import Sync, Synced
from topics.sync.reasons import explain
from workspaces.writes import exclusive, record

READ_BACK_SECONDS = 3.0


class Stamp(NamedTuple):
    """A row, at the revision that was read."""

    pk: int
    revision: int
    workspace_id: int


class Verdict(NamedTuple):
    sync: str
    reason: str = ""


LIVE = Verdict(Sync.LIVE)
WAITING = Verdict(Sync.PENDING)


def stamp_of(row: Any) -> Stamp:
    return Stamp(row.pk, row.revision, row.workspace_id)


def verdict_for(error: KafkaError) -> Verdict:
    if error.problem in (Problem.READ_ONLY, Problem.MOVING):
        return Verdict(Sync.PENDING, explain(error))
    if isinstance(error, UnavailableError):
        return Verdict(Sync.PENDING, _("Kafka is not answering. This goes live by itself when it does."))
    return Verdict(Sync.FAILED, explain(error))


def conclude(model: Any, verdicts: Mapping[Stamp, Verdict]) -> None:
    """A row that has changed since it was read stays pending."""
    groups = defaultdict(list)
    for stamp, verdict in verdicts.items():
        groups[stamp.revision, verdict].append(stamp.pk)
    if not groups:
        return
    with exclusive():
        for (revision, verdict), ids in groups.items():
            rows = model.objects.filter(pk__in=ids, revision=revision, sync=Sync.PENDING)
            if verdict.sync == Sync.FAILED:
                for row in rows.exclude(sync_error=verdict.reason):  # a retry that fails alike is no news
                    report_failure(row, verdict.reason)
            elif verdict.sync == Sync.PENDING:
                rows = rows.exclude(sync_error=verdict.reason)
            rows.update(sync=verdict.sync, sync_error=verdict.reason)


def report_failure(row: Synced, reason: str) -> None:
    record(None, f"{row._meta.model_name}.sync_failed", row, comment=reason)
    notify([*team_of(row.workspace), *platform_admin_ids()], Event.SYNC_FAILED, row, row.get_absolute_url(), reason)


def read_until[T](read: Callable[[], T], good: Callable[[T], bool]) -> T:
    """Brokers lag behind a write. Gives the last reading, good or not."""
    deadline, pause = time.monotonic() + READ_BACK_SECONDS, 0.002
    while not good(reading := read()) and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 2, 0.25)
    return reading
