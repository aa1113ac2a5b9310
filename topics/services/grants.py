"""Sharing topics, and the two steps by which every grant starts and ends."""

from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from topics.models import Grant, Permission, Topic
from topics.services.credentials import ensure_credential
from topics.sync.tasks import apply_on_commit
from workspaces.errors import ConflictError, invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.writes import edit, operation, record, reload, snapshot, wrong_state


def start_grant(actor: User | None, topic: Topic, workspace: Workspace, kind: str, permission: str) -> Grant:
    """For a service that has authorized the actor."""
    ensure_credential(actor, workspace, topic.cluster_id)
    grant = Grant.objects.create(
        topic=topic, workspace=workspace, cluster_id=topic.cluster_id, kind=kind, permission=permission
    )
    record(actor, "grant.started", grant, after=snapshot(grant, "kind", "permission"))
    apply_on_commit(topic.cluster_id)
    return grant


def end_grant(actor: User | None, grant: Grant, reason: str = "") -> None:
    """For a service that has authorized the actor."""
    grant.change(ended_at=timezone.now())
    record(actor, "grant.ended", grant, before=snapshot(grant, "kind", "permission"), comment=reason)
    apply_on_commit(grant.cluster_id)


def tell_of_ending(actor: User | None, workspace: Workspace, topic: Topic, url: str, reason: str) -> None:
    team = set(team_of(workspace)) - {actor.pk if actor else None}
    notify(team, Event.ACCESS_ENDED, f"{workspace} → {topic}", url, reason)


def require_usable(topic: Topic) -> None:
    if topic.missing:
        raise ConflictError(_("The topic is missing from Kafka."))
    if not topic.is_usable:
        raise wrong_state(topic)


@operation
def share(*, actor: User, topic: Topic, workspace: Workspace, permission: str = Permission.BOTH) -> Grant:
    topic = reload(actor, topic, "workspace")
    actor.rights.require(Right.OWN, topic.workspace_id)
    require_usable(topic)
    workspace = reload(actor, workspace)
    if workspace.organization_id != topic.workspace.organization_id:
        raise invalid(
            "workspace", _("It belongs to another organization. Publish the topic, so that it can subscribe.")
        )
    if workspace.pk == topic.workspace_id:
        raise invalid("workspace", _("It owns the topic. Change its own permission instead."))
    _refuse_repeat(topic, workspace, permission)
    return start_grant(actor, topic, workspace, Grant.Kind.SHARE, permission)


@operation
def change_grant(*, actor: User, grant: Grant, permission: str) -> Grant:
    grant = _owners_to_change(actor, grant)
    if permission != grant.permission:
        _refuse_repeat(grant.topic, grant.workspace, permission, besides=grant.pk)
        edit(actor, "grant.changed", grant, {"permission": permission})
        grant.change()
        apply_on_commit(grant.cluster_id)
    return grant


@operation
def revoke(*, actor: User, grant: Grant, comment: str = "") -> Grant:
    """By an owner of the topic, or by an owner of the workspace that gives the share up."""
    grant = _owners_to_change(actor, grant, or_holder=True)
    if grant.kind == Grant.Kind.OWN:
        raise ConflictError(_("A workspace keeps a right on its own topic. Change the permission instead."))
    end_grant(actor, grant, comment)
    tell_of_ending(actor, grant.workspace, grant.topic, grant.get_absolute_url(), comment)
    return grant


def _owners_to_change(actor: User, grant: Grant, *, or_holder: bool = False) -> Grant:
    grant = reload(actor, grant, "topic__workspace", "workspace")
    if not (or_holder and actor.rights.has(Right.OWN, grant.workspace_id)):
        actor.rights.require(Right.OWN, grant.topic.workspace_id)
    if grant.kind == Grant.Kind.SUBSCRIPTION:
        raise ConflictError(_("This grant belongs to a subscription, and changes only through it."))
    if grant.ended_at:
        raise ConflictError(_("This grant has ended already."))
    return grant


def _refuse_repeat(topic: Topic, workspace: Workspace, permission: str, besides: int = 0) -> None:
    """Else revoking one of two overlapping shares would leave the right in place."""
    shares = topic.grants.standing().filter(workspace=workspace, kind=Grant.Kind.SHARE).exclude(pk=besides)
    if any(other.allows.covers(permission) or Permission(permission).covers(other.permission) for other in shares):
        raise invalid("workspace", _("The topic is shared with it already. Change that share instead."))
