from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from topics.forms.access import DiagnosisForm
from topics.models import ApplicationPrefix
from topics.services.drift import drift_for
from workspaces.base.pages import UserRequest, overseen_workspace, paginate


def why_denied(request: UserRequest, slug: str) -> HttpResponse:
    workspace = overseen_workspace(request, slug)
    asked = request.GET if "action" in request.GET else None
    form = DiagnosisForm(asked, actor=request.user, target=workspace, initial=request.GET.dict())
    context = {"title": form.title, "workspace": workspace, "form": form, "found": form.is_valid() and form.run()}
    return render(request, "topics/diagnosis.html", context)


def applications(request: UserRequest, slug: str) -> HttpResponse:
    workspace = overseen_workspace(request, slug)
    prefixes = ApplicationPrefix.objects.for_user(request.user).filter(workspace=workspace)
    page = paginate(request, prefixes.select_related("cluster").order_by("-pk"))
    waiting = any(each.state in (each.State.REQUESTED, each.State.APPROVED) for each in page)
    context = {"title": _("Applications"), "workspace": workspace, "page": page, "waiting": waiting}
    return render(request, "topics/applications.html", context)


def drift(request: UserRequest) -> HttpResponse:
    waiting, loopholes, history = drift_for(request.user)
    context = {"title": _("Changed by hand"), "topics": waiting[:200], "grants": loopholes[:200]}
    return render(request, "topics/drift.html", context | {"page": paginate(request, history)})
