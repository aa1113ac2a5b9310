"""The one rule for seeing records, whether by query, export, rule trial, inference or dead letter."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from topics.models import Permission, Stop, Topic
from workspaces.models import User
from workspaces.prepared import prepared
from workspaces.writes import reload


@prepared
def _stops_of_reads(topic_id: int, cluster_id: int) -> QuerySet[Stop, int]:
    topic = Topic(pk=topic_id, cluster_id=cluster_id)
    return Stop.objects.on(topic).filter(what=Stop.What.READS).values_list("pk", flat=True)


def refusal(user: User, topic: Topic) -> str | None:
    """Why the user may not see its records, if so."""
    workspaces = user.rights.ids(topic.cluster.secret_right)
    if topic.workspace_id not in workspaces:
        held = topic.grants.unexpired().filter(workspace__in=workspaces, ips=[])
        if not held.exclude(permission=Permission.PRODUCE).exists():
            if topic.cluster.owners_only and topic.is_open_to(user):
                return _("On this cluster only a workspace's owners see secrets and messages.")
            return _(
                "Messages are for developers and owners of the topic's workspace, "
                "or of one that may consume it from any address."
            )
        if topic.cluster.restored:
            return _("The portal was restored from a backup, and a platform admin has yet to review this cluster.")
    if _stops_of_reads(topic.pk, topic.cluster_id):
        return _("Reads of this topic are stopped.")
    return None


def readable(actor: User, topic: Topic) -> Topic:
    topic = reload(actor, topic, "workspace", "cluster")
    if reason := refusal(actor, topic):
        raise PermissionDenied(reason)
    return topic
