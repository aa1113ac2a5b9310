"""Application prefixes: room for Kafka Streams, Connect and Canal to make their own topics."""

from django.utils.translation import gettext as _

from approvals import services as requests
from approvals.models import Request
from topics.kafka import topics as kafka_topics
from topics.kafka.cluster import group_names
from topics.models import ApplicationPrefix, Cluster
from topics.models.topic import HOLDS_ITS_NAME
from topics.services import rules
from topics.services.credentials import ensure_credential, pick_cluster, require_open, touch_credentials
from topics.services.reading import if_reachable
from topics.services.rotation import may_operate
from topics.sync.names import prefix_clash
from workspaces.errors import invalid
from workspaces.models import ReservedName, User, Workspace
from workspaces.rights import Right
from workspaces.text import tidy
from workspaces.writes import advance, create, operation, reload

PREFIX = "prefix"


def request_prefix(
    *, actor: User, workspace: Workspace, prefix: str, cluster: Cluster | None = None, reason: str = ""
) -> ApplicationPrefix:
    workspace = reload(actor, workspace)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    cluster = pick_cluster(actor, workspace, cluster)
    wanted = ApplicationPrefix(cluster=cluster, workspace=workspace, prefix=tidy(prefix).removesuffix("*"))
    check_prefix(wanted)
    found = if_reachable(cluster, lambda wire: (set(kafka_topics.read_all(wire)), group_names(wire)))
    if found and (clash := prefix_clash(wanted, *found)):
        raise invalid("prefix", clash)
    return _save_request(actor=actor, wanted=wanted, reason=reason)


@operation
def _save_request(*, actor: User, wanted: ApplicationPrefix, reason: str) -> ApplicationPrefix:
    actor.rights.require(Right.DEVELOP, wanted.workspace_id)
    check_prefix(wanted)

    def attach(request: Request) -> None:
        wanted.request = request
        create(actor, "prefix.requested", wanted, "cluster")

    key = f"{wanted.cluster_id}:{wanted.prefix}"
    requests.open_request(
        actor=actor, kind=PREFIX, key=key, subject=str(wanted), workspace=wanted.workspace, reason=reason, attach=attach
    )
    return wanted


def check_prefix(wanted: ApplicationPrefix) -> None:
    """What the database can tell. A worker checks Kafka again before it writes any ACL."""
    cluster, workspace, prefix = wanted.cluster, wanted.workspace, wanted.prefix
    require_open(cluster, workspace, "cluster")
    rules.check_spelling(prefix, "prefix")
    if not 3 <= len(prefix) <= 200:
        raise invalid("prefix", _("A prefix has 3 to 200 characters."))
    if workspace.prefix.startswith(prefix):
        raise invalid("prefix", _("It would cover all of the workspace's topics. Try “%sapp-”.") % workspace.prefix)
    if not prefix.startswith(required := cluster.prefix_for(workspace)):
        raise invalid("prefix", _("On this cluster a name must start with “%s”.") % required)
    reserved = ReservedName(name=prefix, is_prefix=True)
    if any(map(reserved.rules_out, Workspace.objects.exclude(pk=workspace.pk).values_list("slug", flat=True))):
        raise invalid("prefix", _("It overlaps another workspace's prefix."))
    for other in cluster.prefixes.held().exclude(pk=wanted.pk):
        if (
            other.covers_group(wanted.application_id(prefix))
            or wanted.covers_group(other.application_id(other.prefix))
            or other.prefix.startswith(prefix)
        ):
            raise invalid("prefix", _("It overlaps another application prefix."))
    candidates = cluster.topics.filter(name__startswith=prefix, state__in=HOLDS_ITS_NAME).values_list("name", flat=True)
    if any(name.startswith(prefix) for name in candidates):  # SQLite's LIKE ignores case
        raise invalid("prefix", _("It covers an existing topic, which the application could then delete."))
    if any(map(wanted.covers_group, cluster.group_claims.exclude(workspace=workspace).values_list("name", flat=True))):
        raise invalid("prefix", _("It covers another workspace's consumer group."))


def approve_prefix(actor: User, prefix: ApplicationPrefix) -> None:
    check_prefix(prefix)
    advance(actor, "prefix.approved", prefix.approve)
    ReservedName.objects.create(name=prefix.prefix, is_prefix=True)
    ensure_credential(actor, prefix.workspace, prefix.cluster)
    touch_credentials(prefix.cluster, prefix.workspace)


@operation
def end_prefix(*, actor: User, prefix: ApplicationPrefix, comment: str = "") -> ApplicationPrefix:
    """The rights end. The topics that the application made stay on Kafka."""
    prefix = reload(actor, prefix, "workspace", "cluster")
    if not may_operate(actor, prefix.workspace_id):
        actor.rights.require(Right.OWN, prefix.workspace_id)
    close_prefix(actor, prefix, comment)
    return prefix


def close_prefix(actor: User | None, prefix: ApplicationPrefix, reason: str) -> None:
    advance(actor, "prefix.ended", prefix.end, comment=reason)
    ReservedName.objects.filter(name=prefix.prefix, is_prefix=True).earliest("pk").delete()
    touch_credentials(prefix.cluster, prefix.workspace)
