"""A workspace's credential: made when first needed, and audited when shown."""

import secrets
from typing import NamedTuple

from django.utils.translation import gettext as _

from topics.models import Cluster, Credential, Endpoint
from topics.models.sealing import seal, unseal
from topics.sync.tasks import apply_on_commit
from workspaces.errors import invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.text import folded
from workspaces.writes import advance, operation, record, reload


class Connection(NamedTuple):
    credential: Credential
    endpoint: Endpoint
    password: str | None  # only when it was asked for, and the credential is proved


def pick_cluster(actor: User, cluster: Cluster | None) -> Cluster:
    """The one that was named, else the default one, else the only one."""
    if cluster:
        return reload(actor, cluster)
    candidates = list(Cluster.objects.for_user(actor)[:2])
    if not candidates:
        raise invalid("cluster", _("No cluster is registered yet. Ask a platform admin."))
    if len(candidates) > 1 and not candidates[0].is_default:
        raise invalid("cluster", _("Say which cluster."))
    return candidates[0]


def ensure_credential(actor: User | None, workspace: Workspace, cluster_id: int) -> Credential:
    """For a service that has authorized the actor."""
    credential = Credential.objects.filter(workspace=workspace, cluster=cluster_id).defer("ledger").first()
    if credential is None:
        credential = Credential.objects.create(
            workspace=workspace,
            cluster_id=cluster_id,
            username=workspace.slug,
            sealed_password=seal(secrets.token_hex(20)),  # hex needs no quoting in any client's settings
        )
        record(actor, "credential.created", credential, after={"cluster": credential.cluster.slug})
        apply_on_commit(cluster_id)
    return credential


@operation
def connection(
    *, actor: User, workspace: Workspace, cluster: Cluster | None = None, endpoint: str = "", reveal: bool
) -> Connection:
    workspace = reload(actor, workspace)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    cluster = pick_cluster(actor, cluster)
    way_in = cluster.endpoints.filter(slug=folded(endpoint)).first() if endpoint else cluster.default_endpoint
    if way_in is None:
        raise invalid("endpoint", _("The cluster has no such endpoint."))
    credential = ensure_credential(actor, workspace, cluster.pk)
    if not (reveal and credential.is_ready):
        return Connection(credential, way_in, None)
    record(actor, "credential.shown", credential, after={"cluster": cluster.slug})
    return Connection(credential, way_in, unseal(credential.sealed_password))


@operation
def retry_credential(*, actor: User, credential: Credential) -> Credential:
    """After the reason for a refusal was dealt with on the cluster."""
    credential = reload(actor, credential, "workspace")
    if not actor.rights.platform_admin:
        actor.rights.require(Right.OWN, credential.workspace_id)
    advance(actor, "credential.retried", credential.retry, changes=credential.touched())
    apply_on_commit(credential.cluster_id)
    return credential
