from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from approvals.notifications import Event, notify
from workspaces.models import WorkspaceMember


@receiver(post_save, sender=WorkspaceMember)
def tell_owners_of_an_imposed_role(instance: WorkspaceMember, **_: Any) -> None:
    if instance.imposed_by:
        workspace = instance.scope
        owners = set(workspace.owner_ids()) - {instance.imposed_by_id}
        detail = f"{instance.imposed_by} → {instance}"
        notify(owners, Event.ADMIN_ADDED, workspace, workspace.get_absolute_url(), detail)
