"""The Celery tasks. They carry only a cluster's ID, so a lost or repeated one does no harm."""

from celery import shared_task

from topics.models import Cluster
from topics.sync.apply import apply, pending
from topics.sync.sweep import sweep


@shared_task(name="topics.apply")
def apply_task(cluster_id: int) -> None:
    apply(cluster_id)


@shared_task(name="topics.resume")
def resume_task() -> None:
    """Take up what a lost task or a stopped broker left pending."""
    for cluster_id in Cluster.objects.filter(observe_only=False).values_list("pk", flat=True):
        if pending(cluster_id):
            apply_task.delay(cluster_id)


@shared_task(name="topics.sweep")
def sweep_task(cluster_id: int) -> None:
    sweep(cluster_id)
    if pending(cluster_id):
        apply_task.delay(cluster_id)


@shared_task(name="topics.sweep_all")
def sweep_all_task() -> None:
    for cluster_id in Cluster.objects.values_list("pk", flat=True):
        sweep_task.delay(cluster_id)
