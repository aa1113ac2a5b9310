"""Telling people. Called inside the transaction of what they are told about."""

from collections.abc import Iterable

from django.conf import settings
from django.utils import timezone

from approvals.models import Notification, Request
from workspaces.models import User, Workspace, WorkspaceMember
from workspaces.writes import append, operation

Event = Notification.Event


def notify(
    user_ids: Iterable[int], event: Event, subject: object, url: str, detail: str = "", request: Request | None = None
) -> None:
    news = {"event": event, "subject": str(subject)[:400], "url": url, "detail": detail, "request": request}
    to_mail = bool(settings.MAILERS)
    append(Notification(user_id=pk, to_mail=to_mail, **news) for pk in set(user_ids))


def team_of(*workspaces: Workspace | int) -> list[int]:
    """Those who can act on news about the workspaces."""
    members = WorkspaceMember.objects.filter(scope__in=workspaces).exclude(role=WorkspaceMember.Role.VIEWER).order_by()
    return list(members.values_list("user", flat=True))


def platform_admin_ids() -> list[int]:
    return list(User.objects.platform_admins().values_list("pk", flat=True))


@operation
def mark_read(*, actor: User, notification: Notification | None = None) -> None:
    """One notification, or all of the actor's."""
    unread = Notification.objects.for_user(actor).unread()
    (unread.filter(pk=notification.pk) if notification else unread).update(read_at=timezone.now())
