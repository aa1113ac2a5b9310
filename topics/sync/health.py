"""Whether the workers can reach a cluster."""

from approvals.notifications import Event, notify, platform_admin_ids
from topics.kafka.errors import KafkaError
from topics.models import Cluster
from topics.sync.reasons import explain
from workspaces.links import path_to
from workspaces.writes import exclusive, record


def note_health(cluster: Cluster, error: KafkaError | None) -> None:
    """Platform admins hear of an outage once, when it starts."""
    problem = explain(error) if error else ""
    if problem == cluster.problem:
        return
    with exclusive():
        was_fine = Cluster.objects.filter(pk=cluster.pk, problem="").exists()
        Cluster.objects.filter(pk=cluster.pk).update(problem=problem)
        if was_fine == bool(problem):
            record(None, "cluster.unreachable" if problem else "cluster.reachable", cluster, comment=problem)
        if was_fine and problem:
            url = path_to("admin:topics_cluster_change", cluster.pk)
            notify(platform_admin_ids(), Event.CLUSTER_DOWN, cluster, url, problem)
    cluster.problem = problem
