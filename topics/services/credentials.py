"""A workspace's credentials: made when first needed, and audited when shown."""

import secrets
from collections.abc import Collection
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from topics.kafka.values import Login
from topics.models import Cluster, Credential, Endpoint
from topics.models.credential import CredentialQuerySet
from topics.models.sealing import seal, unseal
from topics.sync.waking import apply_on_commit
from workspaces.errors import ConflictError, UnavailableError, invalid
from workspaces.models import User, Workspace
from workspaces.prepared import prepared
from workspaces.rights import Right
from workspaces.text import folded
from workspaces.writes import exclusive, operation, record, reload

NO_PRINCIPAL = gettext_lazy(
    "This cluster's users are made elsewhere. A platform admin has yet to record the workspace's principal."
)


class Connection(NamedTuple):
    credential: Credential | None  # None where users are made elsewhere, and none is recorded yet
    endpoint: Endpoint
    password: str | None  # only when it was asked for, and the credential works

    @property
    def works(self) -> bool:
        return self.credential is not None and self.credential.is_ready and self.credential.was_live


def pick_cluster(actor: User, workspace: Workspace, cluster: Cluster | None) -> Cluster:
    """The one that was named, else the default one, else the only one."""
    if cluster:
        return reload(actor, cluster)
    candidates = list(Cluster.objects.for_user(actor).open_to(workspace)[:2])
    if not candidates:
        raise invalid("cluster", _("No cluster is open to this workspace yet. Ask a platform admin."))
    if len(candidates) > 1 and not candidates[0].is_default:
        raise invalid("cluster", _("Say which cluster."))
    return candidates[0]


def require_open(cluster: Cluster, workspace: Workspace, field: str = "workspace") -> None:
    if not cluster.is_open_to(workspace):
        facts = {"cluster": cluster, "organization": workspace.organization.name}
        raise invalid(field, _("The cluster %(cluster)s is not open to %(organization)s.") % facts)


def ensure_credential(actor: User | None, workspace: Workspace, cluster: Cluster) -> None:
    """For a service that has authorized the actor."""
    if not cluster.external_users and (workspace.pk, cluster.pk) not in with_credentials([workspace.pk]):
        add_credential(actor, workspace, cluster)


def credentials_of(workspace: Workspace, cluster: Cluster) -> CredentialQuerySet:
    return Credential.objects.filter(workspace=workspace, cluster=cluster).current().defer("ledger")


@prepared
def with_credentials(workspace_ids: Collection[int]) -> QuerySet[Credential, tuple[int, int]]:
    """Pairs of a workspace's ID and a cluster's."""
    return Credential.objects.filter(workspace__in=workspace_ids).current().values_list("workspace", "cluster")


def add_credential(actor: User | None, workspace: Workspace, cluster: Cluster) -> Credential:
    taken = set(cluster.credentials.filter(username__startswith=workspace.slug).values_list("username", flat=True))
    names = (f"{workspace.slug}.{number}" if number > 1 else workspace.slug for number in count(1))
    credential = Credential.objects.create(
        workspace=workspace,
        cluster=cluster,
        username=next(name for name in names if name not in taken),
        sealed_password=seal(secrets.token_hex(20)),  # hex needs no quoting in any client's settings
    )
    record(actor, "credential.created", credential, after={"cluster": cluster.slug})
    apply_on_commit(cluster.pk)
    return credential


def require_secrets(actor: User, workspace: Workspace, cluster: Cluster) -> None:
    if cluster.owners_only and not actor.rights.has(Right.OWN, workspace.pk):
        raise PermissionDenied(_("On this cluster only a workspace's owners see secrets and messages."))
    actor.rights.require(Right.DEVELOP, workspace.pk)


@operation
def connection(
    *, actor: User, workspace: Workspace, cluster: Cluster | None = None, endpoint: str = "", reveal: bool
) -> Connection:
    """A workspace that has only adopted users gets a further credential when it asks for a secret."""
    workspace = reload(actor, workspace)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    cluster = pick_cluster(actor, workspace, cluster)
    if reveal:
        require_secrets(actor, workspace, cluster)
    way_in = _endpoint(cluster, endpoint)
    held = list(credentials_of(workspace, cluster).order_by("-pk"))
    if not cluster.external_users and (not held or (reveal and not any(each.has_secret for each in held))):
        require_open(cluster, workspace, "cluster")
        held.insert(0, add_credential(actor, workspace, cluster))
    candidates = [each for each in held if each.has_secret] or held
    working = [each for each in candidates if each.is_ready and each.was_live]
    found = Connection(next(iter(working or candidates), None), way_in, None)
    if not (reveal and found.credential and found.works and found.credential.has_secret):
        return found
    record(actor, "credential.shown", found.credential, after={"cluster": cluster.slug})
    return found._replace(password=unseal(found.credential.sealed_password))


def _endpoint(cluster: Cluster, name: str) -> Endpoint:
    """By its name, or else the first of that kind."""
    endpoints, name = list(cluster.endpoints.all()), folded(name)
    matching = [each for each in endpoints if each.slug == name] or [
        each for each in endpoints if name in ("", each.kind)
    ]
    if not matching:
        raise invalid("endpoint", _("The cluster has no such endpoint."))
    return matching[0]


def touch_credentials(cluster: Cluster, workspace: Workspace | None = None) -> None:
    """Have the worker look again at their ACLs and quotas."""
    ready = cluster.credentials.filter(state__in=[Credential.State.READY, Credential.State.NEW])
    (ready.filter(workspace=workspace) if workspace else ready).touch()
    apply_on_commit(cluster.pk)


def login_of(workspace: Workspace, cluster: Cluster) -> Login | None:
    """The portal's own way to the cluster, with the workspace's newest working credential."""
    if credential := credentials_of(workspace, cluster).logins().order_by("pk").last():
        return replace(cluster.login(), username=credential.username, password=unseal(credential.sealed_password))
    return None


def ensure_secret(actor: User, workspace: Workspace, cluster: Cluster) -> None:
    """For a service that has authorized the actor, and is going to act on Kafka as the workspace."""
    if cluster.external_users:
        raise ConflictError(_("This cluster's users are made elsewhere, so the portal can't log in as a workspace."))
    if not credentials_of(workspace, cluster).filter(origin=Credential.Origin.PORTAL).exists():
        add_credential(actor, workspace, cluster)


def working_login(actor: User, workspace: Workspace, cluster: Cluster) -> Login:
    if login := login_of(workspace, cluster):
        return login
    with exclusive():
        ensure_secret(actor, workspace, cluster)
    raise UnavailableError(_("The workspace's credential is not ready yet. Try again in a moment."))
