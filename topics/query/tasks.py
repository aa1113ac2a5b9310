from celery import shared_task

from topics.models import Cluster
from topics.query.schemas import follow_registry


@shared_task(name="query.schemas")
def schemas_task() -> None:
    for cluster in Cluster.objects.exclude(registry_url=""):
        follow_registry(cluster)
