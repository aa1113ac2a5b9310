from celery import shared_task

from topics.reassignment.models import Reassignment, Throttles
from topics.reassignment.tending import tend


@shared_task(name="reassignment.tend")
def tend_task(cluster_id: int) -> None:
    tend(cluster_id)


@shared_task(name="reassignment.tend_all")
def tend_all_task() -> None:
    moving = Reassignment.objects.under_way().values_list("cluster", flat=True)
    for cluster_id in {*moving, *Throttles.objects.values_list("pk", flat=True)}:
        tend_task.apply_async((cluster_id,), expires=10)
