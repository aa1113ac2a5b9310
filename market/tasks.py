from celery import shared_task

from market.services.deprecation import end_due


@shared_task(name="market.end_due")
def end_due_task() -> None:
    end_due()
