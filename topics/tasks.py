"""The Celery tasks that run services. Those that keep Kafka in step are in topics.sync.tasks."""

from celery import shared_task

from topics.adoption.services import run_adoptions
from topics.services.expiry import expire_due
from topics.services.rotation import retire_due


@shared_task(name="topics.retire_due")
def retire_due_task() -> None:
    retire_due()


@shared_task(name="topics.expire_due")
def expire_due_task() -> None:
    expire_due()


@shared_task(name="topics.adopt")
def adopt_task() -> None:
    run_adoptions()
