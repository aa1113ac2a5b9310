"""Handing work to Celery."""

from celery import current_app
from django.db import transaction


def send_on_commit(task: str, *arguments: object) -> None:
    """A broker that is down fails nothing: beat sends each such task regularly anyway."""
    transaction.on_commit(lambda: current_app.send_task(task, arguments, retry=False), robust=True)
