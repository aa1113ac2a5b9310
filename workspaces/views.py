from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from workspaces import audit_trail
from workspaces.base.pages import UserRequest, enter_workspace, operate, paginate
from workspaces.forms import OwnPasswordForm
from workspaces.links import path_to
from workspaces.models import AuditEntry, User, Workspace


def workspace(request: UserRequest, slug: str) -> HttpResponse:
    found = Workspace.objects.select_related("organization").fetch(request.user, slug=slug)
    enter_workspace(request, found)
    context = {"title": found.name, "workspace": found, "members": found.members.select_related("user")}
    return render(request, "workspaces/workspace.html", context)


def audit(request: UserRequest) -> HttpResponseBase:
    found = audit_trail.AuditFilter(request.GET, AuditEntry.objects.for_user(request.user))
    entries = found.qs if found.is_valid() else AuditEntry.objects.none()
    if "export" in request.GET and found.is_valid():
        return audit_trail.export(entries)
    context = {"title": _("Audit trail"), "form": found.form, "page": paginate(request, entries)}
    return render(request, "workspaces/audit.html", context)


def change_password(request: UserRequest) -> HttpResponse:
    def stay_signed_in(user: User) -> str:
        update_session_auth_hash(request, user)
        return path_to("home")

    return operate(request, OwnPasswordForm, None, back=path_to("home"), link_to=stay_signed_in)
