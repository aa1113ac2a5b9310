from datetime import UTC, datetime

from celery import shared_task

from workspaces.models import Pulse


@shared_task(name="portal.pulse")
def pulse_task(queue: str, sent_at: float) -> None:
    """It notes when it was sent, so a queue that falls behind shows as old."""
    Pulse.give(queue, datetime.fromtimestamp(sent_at, UTC))
