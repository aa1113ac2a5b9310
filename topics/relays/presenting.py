"""Relays with their lag, rate and dead letters, in a fixed number of queries."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count
from django.utils.translation import gettext as _

from topics.progress.models import Progress
from topics.relays.models import DeadLetter, Relay
from topics.relays.standing import Obstacle, Standing
from workspaces.models import Pulse, User


class Presented(NamedTuple):
    relay: Relay
    progress: Progress | None
    letters: int
    obstacle: Obstacle | None

    @property
    def waiting(self) -> str:
        """Why a running one does nothing just now."""
        return self.obstacle.reason if self.obstacle and self.relay.state == Relay.State.RUNNING else ""


def present(user: User, relays: Sequence[Relay]) -> list[Presented]:
    rows = Progress.objects.for_user(user).filter(
        log__topic__in={each.source_id for each in relays}, group__name__in={each.group for each in relays}
    )
    progress = {(row.log.topic_id, row.group.name): row for row in rows.whole()}
    letters = dict(DeadLetter.objects.filter(relay__in=relays).values_list("relay").annotate(Count("pk")))
    standing, unattended = Standing(relays), None
    if Pulse.Role.RELAY in Pulse.missing():
        unattended = Obstacle(_("No relay process is running. Tell a platform admin."), passes=True)
    return [
        Presented(
            each,
            progress.get((each.source_id, each.group)),
            letters.get(each.pk, 0),
            standing.obstacle(each) or unattended,
        )
        for each in relays
    ]
