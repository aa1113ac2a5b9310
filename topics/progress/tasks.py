from celery import shared_task

from topics.models import Cluster
from topics.progress.polling import poll


@shared_task(name="progress.poll")
def poll_task(cluster_id: int) -> None:
    poll(cluster_id)


@shared_task(name="progress.poll_all")
def poll_all_task() -> None:
    for cluster_id in Cluster.objects.values_list("pk", flat=True):
        poll_task.apply_async((cluster_id,), expires=60)
