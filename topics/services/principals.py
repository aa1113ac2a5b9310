"""What a platform admin sets for a workspace on a cluster: its outside principal, and its quota."""

import re

from django.utils.translation import gettext as _

from topics.models import Cluster, Credential, Quota, Sync
from topics.services.credentials import require_open, touch_credentials
from topics.sync.waking import apply_on_commit
from workspaces.errors import ConflictError, invalid
from workspaces.models import User, Workspace
from workspaces.writes import operation, record, reload


@operation
def record_principal(*, actor: User, cluster: Cluster, workspace: Workspace, principal: str) -> Credential:
    """For a cluster whose users are made elsewhere."""
    actor.rights.require_platform_admin()
    cluster, workspace = reload(actor, cluster), reload(actor, workspace)
    if not cluster.external_users:
        raise ConflictError(_("The portal makes this cluster's users itself. To take over an existing one, adopt it."))
    require_open(cluster, workspace)
    name = _principal_name(principal)
    if name == cluster.username or cluster.credentials.filter(username=name).exists():
        raise invalid("principal", _("This principal is the portal's own, or was recorded before."))
    credential = Credential.objects.create(
        workspace=workspace,
        cluster=cluster,
        username=name,
        origin=Credential.Origin.EXTERNAL,
        state=Credential.State.READY,
    )
    record(actor, "credential.recorded", credential, after={"cluster": cluster.slug})
    workspace.grants.filter(cluster=cluster, sync=Sync.FAILED).touch()
    apply_on_commit(cluster.pk)
    return credential


def _principal_name(typed: str) -> str:
    name = re.sub(r"\Auser:\s*", "", typed.strip(), flags=re.IGNORECASE)
    if name.startswith("/") and "=" in name:
        raise invalid("principal", _("Give a certificate's subject as Kafka spells it: CN=app,OU=team,O=company."))
    if "=" in name:  # Kafka spells a subject with no spaces around its separators, and its keys in capitals
        parts = (part.partition("=") for part in re.split(r"(?<!\\),", name))
        name = ",".join(f"{key.strip().upper()}{sign}{value.strip()}" for key, sign, value in parts)
    if name in ("", "*", "ANONYMOUS") or not name.isprintable():
        raise invalid("principal", _("Give the name of one principal."))
    return name


@operation
def set_quota(
    *, actor: User, cluster: Cluster, workspace: Workspace, produce: int | None = None, consume: int | None = None
) -> Quota:
    """Bytes a second on each broker. None takes the cluster's default."""
    actor.rights.require_platform_admin()
    cluster, workspace = reload(actor, cluster), reload(actor, workspace)
    quota, _is_new = Quota.objects.get_or_create(cluster=cluster, workspace=workspace)
    before = {"cluster": cluster.slug, "produce": quota.produce, "consume": quota.consume}
    quota.produce, quota.consume = produce, consume
    quota.save()
    record(
        actor, "workspace.quota_set", workspace, before=before, after=before | {"produce": produce, "consume": consume}
    )
    touch_credentials(cluster, workspace)
    return quota
