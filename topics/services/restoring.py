"""After a restore, nothing is written to a cluster until a platform admin has seen what would be."""

import hashlib
from datetime import datetime

from django.utils.translation import gettext as _

from topics.models import Cluster
from topics.services.clusters import pending_writes
from topics.sync.sweep import sweep
from topics.sync.waking import apply_on_commit
from workspaces.errors import ConflictError
from workspaces.models import User
from workspaces.writes import edit, operation, record, reload


@operation
def record_restore(*, actor: None, made_at: datetime) -> None:
    for cluster in Cluster.objects.all():
        record(None, "cluster.restored", cluster, after={"backup_of": made_at})


def review(*, actor: User, cluster: Cluster) -> list[str]:
    """What ending the hold would write."""
    cluster = reload(actor, cluster)
    actor.rights.require_platform_admin()
    if not cluster.restored:
        raise ConflictError(_("This cluster was not restored, or has been reviewed already."))
    sweep(cluster.pk)  # it only reads Kafka, and marks what differs
    return pending_writes(actor=actor, cluster=cluster)


def digest_of(writes: list[str]) -> str:
    return hashlib.sha256(repr(writes).encode()).hexdigest()


@operation
def release(*, actor: User, cluster: Cluster, seen: list[str]) -> Cluster:
    cluster = reload(actor, cluster)
    actor.rights.require_platform_admin()
    edit(actor, "cluster.edited", cluster, {"restored": False, "observe_only": False})
    record(actor, "cluster.reviewed", cluster, after={"writes": seen[:1000]})
    apply_on_commit(cluster.pk)
    return cluster
