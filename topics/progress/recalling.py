"""The rows that the last poll of a cluster left. The process that made it need not read them back."""

from collections import defaultdict
from collections.abc import Mapping

from topics.progress.assessing import ROW, Row
from topics.progress.judging import Standing, read_standings
from topics.progress.models import Poll, Progress
from workspaces.bulk import rows_of

Rows = dict[int, tuple[Mapping[str, Row], dict[str, list[Standing]]]]  # by the log's ID and the group's name
_kept: dict[int, tuple[float, Rows]] = {}  # by cluster, with the time of their poll


def keep(cluster_id: int, at: float, rows: Rows) -> None:
    """All of the cluster's, once they are stored."""
    _kept[cluster_id] = at, rows


def recall(poll: Poll) -> Rows:
    at, rows = _kept.pop(poll.pk, (None, {}))
    return rows if at and at == poll.at else _read(poll.pk)


def _read(cluster_id: int) -> Rows:
    found: dict[int, dict[str, Row]] = defaultdict(dict)
    for row in rows_of(Progress.objects.filter(group__cluster=cluster_id).values_list("log", "group__name", *ROW)):
        found[row[0]][row[1]] = row[2:]
    return {pk: (rows, {name: read_standings(row[0]) for name, row in rows.items()}) for pk, rows in found.items()}
