from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from approvals import notifications, services, talk
from approvals.forms import ApproveManyForm, FilterForm
from approvals.models import Notification, Request
from approvals.presenting import RELATED, present
from workspaces.base.pages import FORMS_BY_URL_NAME, PAGE_SIZE, UserRequest, operate, paginate
from workspaces.errors import ConflictError, why


def my_requests(request: UserRequest) -> HttpResponse:
    form = FilterForm(request.GET, label_suffix="")
    page = paginate(request, form.narrow(Request.objects.filter(requester=request.user)).select_related(*RELATED))
    context = {"title": _("My Requests"), "page": page, "rows": present(page), "form": form}
    return render(request, "approvals/mine.html", context | {"waiting": any(row.is_pending for row in page)})


def pending(request: UserRequest) -> HttpResponse:
    form, history = FilterForm(request.GET, label_suffix=""), request.GET.get("tab") == "history"
    if history:
        found = Request.objects.decided_for(request.user)
    else:
        found = Request.objects.awaiting(request.user).order_by("pk")
        del form.fields["state"]
    size = 200 if "all" in request.GET else PAGE_SIZE
    page = paginate(request, form.narrow(found).select_related(*RELATED), size)
    context = {"title": _("Pending Approvals"), "page": page, "rows": present(page), "form": form, "history": history}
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
    context |= {
        "waiting": found.is_pending,
        "effects": row.effects() if request.user.username in row.deciders else [],
        "timeline": talk.timeline(found),
        "may_comment": talk.may_comment(request.user, found),
        "may_resubmit": talk.may_resubmit(request.user, found),
        "replacement": Request.objects.for_user(request.user).filter(replaces=found).first(),
    }
    if found.state == Request.State.APPROVED:
        context["panel"] = found.handler.panel(row.subject, request.user)
    return render(request, "approvals/request.html", context)


def resubmit(request: UserRequest, pk: int) -> HttpResponse:
    found = Request.objects.fetch(request.user, pk=pk)
    try:
        with talk.resubmitting(request.user, found) as (name, target, values):
            return operate(
                request,
                FORMS_BY_URL_NAME[name],
                target,
                back=found.get_absolute_url(),
                link_to=lambda made: made.get_absolute_url(),
                initial=values,
            )
    except ConflictError as error:
        messages.error(request, str(error))
        return redirect(found)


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
