from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from approvals.models import Request
from approvals.notifications import Event, notify
from approvals.services import drop
from workspaces.models import User, Workspace, WorkspaceMember
from workspaces.signals import ending


@receiver(post_save, sender=WorkspaceMember)
def tell_owners_of_an_imposed_role(instance: WorkspaceMember, **_: Any) -> None:
    if instance.imposed_by:
        workspace = instance.scope
        owners = set(workspace.owner_ids()) - {instance.imposed_by_id}
        detail = f"{instance.imposed_by} → {instance}"
        notify(owners, Event.ADMIN_ADDED, workspace, workspace.get_absolute_url(), detail)


@receiver(ending, sender=Workspace)
def cancel_its_requests(instance: Workspace, actor: User | None, reason: str, **_: Any) -> None:
    for request in instance.requests.filter(state=Request.State.PENDING):
        drop(actor, request, reason)
