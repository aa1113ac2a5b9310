from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from approvals import notifications, services
from approvals.forms import ApproveManyForm
from approvals.models import Notification, Request
from approvals.presenting import RELATED, present
from workspaces.base.pages import UserRequest, paginate
from workspaces.errors import why


def my_requests(request: UserRequest) -> HttpResponse:
    mine = Request.objects.for_user(request.user).filter(requester=request.user)
    page = paginate(request, mine.select_related(*RELATED))
    context = {
        "title": _("My Requests"),
        "page": page,
        "rows": present(page),
        "waiting": any(row.is_pending for row in page),
    }
    return render(request, "approvals/mine.html", context)


def pending(request: UserRequest) -> HttpResponse:
    queue = Request.objects.awaiting(request.user).select_related(*RELATED).order_by("pk")
    page = paginate(request, queue, 200)
    context = {"title": _("Pending Approvals"), "page": page, "rows": present(page)}
    return render(request, "approvals/pending.html", context)


@require_POST
def approve_selected(request: UserRequest) -> HttpResponse:
    """A row's own button posts `only`, which wins over whatever boxes are ticked."""
    ids = request.POST.getlist("only") or request.POST.getlist("ids")
    form = ApproveManyForm({"ids": ids, "comment": request.POST.get("comment", "")})
    try:
        if not form.is_valid():
            raise ValidationError([error for errors in form.errors.values() for error in errors])
        results = services.approve_many(actor=request.user, **form.cleaned_data)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect("approvals")
    refusals = {pk: result for pk, result in results.items() if isinstance(result, Exception)}
    if count := len(results) - len(refusals):
        messages.success(request, ngettext("Approved %d request.", "Approved %d requests.", count) % count)
    for pk, refusal in list(refusals.items())[:20]:
        messages.error(request, _("Request %(id)d was not approved: %(why)s") % {"id": pk, "why": why(refusal)})
    return redirect("approvals")


def request_detail(request: UserRequest, pk: int) -> HttpResponse:
    found = Request.objects.select_related(*RELATED).fetch(request.user, pk=pk)
    row = present([found])[0]
    result = found.handler.result(row.subject)
    visible = result and type(result).objects.for_user(request.user).filter(pk=result.pk).exists()
    context = {"title": _("Request %d") % found.pk, "row": row, "result": result if visible else None}
    context["waiting"] = found.is_pending
    if found.state == Request.State.APPROVED:
        context["panel"] = found.handler.panel(row.subject, request.user)
    return render(request, "approvals/request.html", context)


def inbox(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        notifications.mark_read(actor=request.user)
        return redirect("notifications")
    page = paginate(request, Notification.objects.for_user(request.user))
    return render(request, "approvals/notifications.html", {"title": _("Notifications"), "page": page})


def open_notification(request: UserRequest, pk: int) -> HttpResponse:
    notification = Notification.objects.fetch(request.user, pk=pk)
    notifications.mark_read(actor=request.user, notification=notification)
    return redirect(notification.url)
