from celery import shared_task


@shared_task(name="reassignment.tend_all")
def tend_all_task() -> None: ...
