"""Rotating and retiring credentials, and trying a refused one again."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from topics.models import Credential
from topics.models.credential import CredentialQuerySet
from topics.services.credentials import add_credential, credentials_of
from topics.sync.waking import apply_on_commit
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.rights import Right
from workspaces.writes import advance, edit, operation, reload

MAX_AT_ONCE = 5


def may_operate(actor: User, workspace_id: int) -> bool:
    return actor.rights.platform_admin or actor.rights.has(Right.OWN, workspace_id)


def _operated(actor: User, credential: Credential) -> Credential:
    credential = reload(actor, credential, "workspace", "cluster")
    if not may_operate(actor, credential.workspace_id):
        actor.rights.require(Right.OWN, credential.workspace_id)
    return credential


@operation
def retry_credential(*, actor: User, credential: Credential) -> Credential:
    """After the reason for a refusal was dealt with on the cluster."""
    credential = _operated(actor, credential)
    advance(actor, "credential.retried", credential.retry, changes=credential.touched())
    apply_on_commit(credential.cluster_id)
    return credential


@operation
def rotate(
    *, actor: User, credential: Credential, retire_at: datetime | None = None, retire_now: bool = False
) -> Credential:
    """Gives a second principal with the same rights. With neither a date nor `retire_now`, the old one stays."""
    old = _operated(actor, credential)
    if old.cluster.external_users:
        raise ConflictError(_("This cluster's users are made elsewhere. A platform admin records the new one."))
    if not old.is_ready:
        raise ConflictError(_("Only a credential that is ready can be rotated."))
    if retire_at and retire_now:
        raise invalid("retire_at", _("Give a date or retire it now, not both."))
    if credentials_of(old.workspace, old.cluster).filter(origin=Credential.Origin.PORTAL).count() >= MAX_AT_ONCE:
        raise ConflictError(_("A workspace has at most %d credentials on a cluster. Retire one first.") % MAX_AT_ONCE)
    new = add_credential(actor, old.workspace, old.cluster)
    notify(set(team_of(old.workspace)) - {actor.pk}, Event.ROTATED, new, new.get_absolute_url())
    if retire_at or retire_now:
        retire(actor=actor, credential=old, retire_at=retire_at)
    return new


@operation
def retire(*, actor: User, credential: Credential, retire_at: datetime | None = None) -> Credential:
    """On a date, or at once. Its open connections lose their rights too."""
    credential = _operated(actor, credential)
    others = credentials_of(credential.workspace, credential.cluster).exclude(pk=credential.pk)
    if credential.is_ready and not credential.cluster.external_users and not others.exists():
        raise ConflictError(_("This is the workspace's only credential on the cluster. Rotate it instead."))
    if retire_at is None or not credential.is_ready:
        start_retiring(actor, credential)
    elif retire_at <= timezone.now():
        raise invalid("retire_at", _("This time has passed."))
    else:
        edit(actor, "credential.retirement_set", credential, {"retire_at": retire_at})
    return credential


def start_retiring(actor: User | None, credential: Credential) -> None:
    """For a service that has authorized the actor."""
    changes = credential.touched() | {"retire_at": timezone.now()}
    advance(actor, "credential.retiring", credential.start_retiring, changes=changes)
    apply_on_commit(credential.cluster_id)


def retire_due() -> None:
    due = Credential.objects.filter(state=Credential.State.READY, retire_at__lte=timezone.now())
    if due.exists():
        _retire_due(actor=None, due=due)


@operation
def _retire_due(*, actor: None, due: CredentialQuerySet) -> None:
    """A date never leaves a workspace without a credential that works."""
    for credential in due.select_related("workspace", "cluster"):
        successors = credentials_of(credential.workspace, credential.cluster).working()
        if credential.cluster.external_users or successors.exclude(pk=credential.pk).exists():
            start_retiring(actor, credential)
