"""Around a decision: comments, reminders, the timeline, and asking again."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.deciders import deciders_of
from approvals.kinds import Again
from approvals.models import Comment, Request
from approvals.notifications import Event, notify
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.rights import Right
from workspaces.writes import edit, exclusive, operation, record, reload

MAX_COMMENTS = 200


def may_comment(actor: User, request: Request) -> bool:
    if request.requester_id == actor.pk or actor.rights.has(Right.DEVELOP, request.workspace_id):
        return True
    return request.decided_by_id == actor.pk or actor.pk in deciders_of([request])[request.pk]


@operation
def add_comment(*, actor: User, request: Request, comment: str) -> Request:
    request = reload(actor, request, "workspace")
    if not may_comment(actor, request):
        raise PermissionDenied(_("Only those who ask or decide may comment."))
    if not comment.strip():
        raise invalid("comment", _("Write something."))
    earlier = list(request.comments.values_list("author", flat=True))
    if len(earlier) >= MAX_COMMENTS:
        raise ConflictError(_("A request takes at most %d comments.") % MAX_COMMENTS)
    Comment.objects.create(request=request, author=actor, text=comment)
    record(actor, "request.commented", request, comment=comment)
    deciders = deciders_of([request])[request.pk] if request.is_pending else filter(None, [request.decided_by_id])
    audience = {request.requester_id, *deciders} - {actor.pk}
    notify(audience, Event.COMMENTED, request, request.get_absolute_url(), f"{actor}: {comment}")
    return request


class Happening(NamedTuple):
    at: datetime
    event: str
    user: str | None
    text: str
    request: int


def timeline(request: Request) -> list[Happening]:
    """With the rejected requests that it replaces."""
    found: list[Happening] = []
    each: Request | None = request
    while each and len(found) < 1000:
        opening = "resubmitted" if each.replaces_id else "opened"
        found.append(Happening(each.created_at, opening, str(each.requester), each.reason, each.pk))
        said = each.comments.values_list("created_at", "author__username", "text")
        found += [Happening(at, "commented", name, text, each.pk) for at, name, text in said]
        if each.decided_at:
            decider = str(each.decided_by) if each.decided_by else None
            found.append(Happening(each.decided_at, each.state, decider, each.comment, each.pk))
        earlier = each.replaces
        each = earlier if earlier and earlier.workspace_id == each.workspace_id else None
    return sorted(found, key=attrgetter("at"))


def may_resubmit(actor: User, request: Request) -> bool:
    rejected = request.state == Request.State.REJECTED and request.requester_id == actor.pk
    return rejected and not Request.objects.filter(replaces=request).exists()


@contextmanager
def resubmitting(actor: User, request: Request) -> Iterator[Again]:
    """Gives the form that made the request. A request that the actor opens meanwhile replaces this one."""
    if request.requester_id != actor.pk:
        raise PermissionDenied(_("Only the requester may resubmit a request."))
    if not may_resubmit(actor, request):
        raise ConflictError(_("Only a rejected request can be resubmitted, and only once."))
    own = Request.objects.filter(requester=actor, kind=request.kind)
    newest = own.latest("pk").pk
    again = request.handler.again(request.handler.subjects_of([request.pk])[request.pk])
    yield again._replace(values={"reason": request.reason, **again.values})
    if made := own.filter(pk__gt=newest).last():
        with exclusive():
            if may_resubmit(actor, request):
                edit(actor, "request.resubmitted", made, {"replaces": request})


def remind() -> None:
    """Deciders hear again after each `REMIND_HOURS` that a request waits."""
    stale = timezone.now() - timedelta(hours=settings.REMIND_HOURS)
    due = Request.objects.filter(state=Request.State.PENDING, created_at__lte=stale).exclude(reminded_at__gt=stale)
    if due.exists():
        with exclusive():
            requests = list(due[:200])
            deciders = deciders_of(requests)
            for each in requests:
                notify(deciders[each.pk], Event.REMINDER, each, each.get_absolute_url(), each.reason, each)
            Request.objects.filter(pk__in=deciders).update(reminded_at=timezone.now())
