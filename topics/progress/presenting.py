"""A row's partitions, for the page and the API."""

from typing import Any

from topics.progress.models import Progress, moment


def partitions_of(row: Progress) -> list[dict[str, Any]]:
    members = {each["id"]: each for each in row.group.members_on([row])}
    polled = row.group.cluster.poll.at or 0
    return [
        {
            "partition": each.partition,
            "committed": each.committed,
            "end": each.end,
            "lag": each.lag,
            "lag_seconds": round(max(polled - each.unread_at, 0), 1)
            if each.unread_at
            else 0
            if each.lag == 0
            else None,
            "owner": each.owner or None,
            "client": members.get(each.owner, {}).get("client"),
            "host": members.get(each.owner, {}).get("host"),
            "first_seen": moment(each.first_seen),
            "last_moved": moment(each.moved_at),
        }
        for each in row.standings
    ]
