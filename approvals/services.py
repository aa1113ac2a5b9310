"""Opening, deciding and cancelling requests."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.deciders import Deciders, by_kind, deciders_of
from approvals.kinds import KINDS
from approvals.models import Notification, Request
from approvals.notifications import Event, notify
from workspaces.errors import ConflictError, invalid
from workspaces.models import User, Workspace
from workspaces.models.base import not_found
from workspaces.prepared import prepared, prepared_update
from workspaces.writes import advance, create, exclusive, gathering, operation

MAX_AT_ONCE = 500
Refusal = Http404 | PermissionDenied | ConflictError | ValidationError
_requests = prepared(
    lambda ids: Request.objects.filter(pk__in=ids).select_related("requester", "workspace").order_by("pk")
)
_unread = prepared_update(lambda request_ids: Notification.objects.filter(request__in=request_ids, read_at=None))


def open_request(
    *,
    actor: User,
    kind: str,
    key: str,
    subject: str,
    workspace: Workspace | None,
    reason: str = "",
    attach: Callable[[Request], object],
) -> Request:
    """For the service of the kind's subject, which has authorized the actor. `attach` saves the subject."""
    if twin := Request.objects.filter(kind=kind, key=key, state=Request.State.PENDING).first():
        raise ConflictError(_("The same request is pending already, as number %d.") % twin.pk)
    request = Request(kind=kind, key=key, subject=subject[:400], requester=actor, workspace=workspace, reason=reason)
    create(actor, "request.opened", request, "kind", "reason")
    attach(request)
    deciders = deciders_of([request])[request.pk]
    notify(deciders, Event.TO_DECIDE, request, request.get_absolute_url(), reason, request)
    return request


def approve(*, actor: User, request_id: int, comment: str = "", options: Mapping[str, Any] | None = None) -> Request:
    """`options` are those of the request's kind, as they were typed."""
    return _only(approve_many(actor=actor, ids=[request_id], comment=comment, options=options))


def approve_many(
    *, actor: User, ids: Sequence[int], comment: str = "", options: Mapping[str, Any] | None = None
) -> dict[int, Request | Refusal]:
    """A result for each ID. One that is refused doesn't hold up the others."""

    def decide(request: Request, subject: Any, **known: Any) -> None:
        if objection := request.handler.objection(subject, request.requester):
            raise ConflictError(_("This can no longer be approved. %s") % objection)
        chosen = _chosen(request.handler.options(subject), options or {})
        _close(actor, request, request.approve, comment)
        request.handler.approve(actor, subject, **chosen, **known)

    return _decide(actor, ids, decide)


def _chosen(fields: dict[str, forms.Field], typed: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := [name for name in typed if name not in fields]:
        raise invalid(unknown[0], _("This call takes no such field."))
    if not fields:
        return {}
    form = forms.Form({name: typed.get(name, field.initial) for name, field in fields.items()})
    form.fields = fields
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return form.cleaned_data


def reject(*, actor: User, request_id: int, comment: str = "") -> Request:
    def decide(request: Request, subject: Any) -> None:
        if not comment.strip():
            raise invalid("comment", _("Say why, so that the requester knows what to change."))
        _close(actor, request, request.reject, comment)
        request.handler.reject(actor, subject)

    return _only(_decide(actor, [request_id], decide))


@operation
def cancel(*, actor: User, request_id: int, comment: str = "") -> Request:
    request = Request.objects.fetch(actor, pk=request_id)
    if not request.may_cancel(actor):
        raise PermissionDenied(_("Only the requester or an owner of the workspace may cancel a request."))
    _require_pending(request)
    drop(actor, request, comment)
    return request


def drop(actor: User | None, request: Request, comment: str) -> None:
    """Cancel a pending request, for a service that has authorized the actor."""
    _close(actor, request, request.cancel, comment)
    request.handler.cancel(actor, request.handler.subjects_of([request.pk])[request.pk])
    _dismiss_reminders([request.pk])


def _decide(actor: User, ids: Sequence[int], decide: Callable[..., None]) -> dict[int, Request | Refusal]:
    if len(ids) > MAX_AT_ONCE:
        raise invalid("ids", _("At most %d requests can be decided at once.") % MAX_AT_ONCE)
    try:
        return _decide_each(actor=actor, ids=ids, decide=decide, with_savepoints=False)
    except _HalfDoneError:
        return _decide_each(actor=actor, ids=ids, decide=decide, with_savepoints=True)


class _HalfDoneError(Exception):
    """A decision was refused after its first write, which closes the request. It is rare, and savepoints are slow."""


@operation
def _decide_each(
    *, actor: User, ids: Sequence[int], decide: Callable[..., None], with_savepoints: bool
) -> dict[int, Request | Refusal]:
    requests = _requests(ids)
    deciders = deciders_of(requests)
    subjects: dict[int, Any] = {}
    for code, kind_ids in by_kind(requests).items():
        subjects |= KINDS[code].subjects_of(kind_ids)
    # With several kinds in the batch, one decision may cancel a later request, as deleting a topic does.
    mixed = len(by_kind(requests)) > 1
    known: dict[int, dict[str, Any]] = {}
    if len(requests) > 1 and not mixed:
        known = dict(zip(subjects, requests[0].handler.read_ahead(list(subjects.values())), strict=True))
    people: dict[int, User] = {}
    results: dict[int, Request | Refusal] = dict.fromkeys(ids, not_found())
    with gathering():
        for request in requests:
            request.requester = people.setdefault(request.requester_id, request.requester)  # rights are read once
            if mixed:
                request.refresh_from_db(fields=["state", "decided_by"])
            before = request.state
            try:
                _require_decider(actor, request, deciders[request.pk])
                with exclusive() if with_savepoints else nullcontext():
                    decide(request, subjects[request.pk], **known.get(request.pk, {}))
                results[request.pk] = request
            except (Http404, PermissionDenied, ConflictError, ValidationError) as refusal:
                if request.state != before and not with_savepoints:
                    raise _HalfDoneError from None
                results[request.pk] = refusal
    _dismiss_reminders([pk for pk, result in results.items() if isinstance(result, Request)])
    return results


def _require_decider(actor: User, request: Request, deciders: Deciders) -> None:
    if actor.pk not in deciders:
        Request.objects.fetch(actor, pk=request.pk)
        if request.requester_id == actor.pk:
            raise PermissionDenied(_("Nobody decides their own request."))
        raise PermissionDenied(_("This request is for someone else to decide."))
    _require_pending(request)


def _require_pending(request: Request) -> None:
    if not request.is_pending:
        facts = {"state": request.get_state_display(), "user": request.decided_by or _("the portal")}
        raise ConflictError(_("This request is decided already: %(state)s, by %(user)s.") % facts)


def _close(actor: User | None, request: Request, transition: Callable[[], None], comment: str) -> None:
    outcome = {"approve": Event.APPROVED, "reject": Event.REJECTED, "cancel": Event.CANCELLED}[transition.__name__]
    changes = {"decided_by": actor, "decided_at": timezone.now(), "comment": comment}
    advance(actor, f"request.{outcome}", transition, comment=comment, changes=changes)
    if actor is None or actor.pk != request.requester_id:
        notify([request.requester_id], outcome, request, request.get_absolute_url(), comment)


def _dismiss_reminders(request_ids: list[int]) -> None:
    _unread(request_ids, read_at=timezone.now())


def _only(results: dict[int, Request | Refusal]) -> Request:
    (result,) = results.values()
    if isinstance(result, Exception):
        raise result
    return result
