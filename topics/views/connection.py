"""A workspace's client settings, in general or for one grant. The secret comes only with a POST."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from topics.models import Cluster, Credential, Grant, Quota, Sync
from topics.services.credentials import NO_PRINCIPAL, Connection, connection
from topics.snippets import FORMATS
from topics.snippets.client import Client
from workspaces.base.pages import UserRequest, enter_workspace
from workspaces.models import Workspace
from workspaces.rights import Right
from workspaces.text import folded


@never_cache
def workspace_connection(request: UserRequest, slug: str) -> HttpResponse:
    workspace = Workspace.objects.fetch(request.user, slug=slug)
    request.user.rights.require(Right.DEVELOP, workspace.pk)
    enter_workspace(request, workspace)
    clusters = Cluster.objects.for_user(request.user)
    named = folded(request.GET.get("cluster", ""))
    cluster = clusters.fetch(request.user, slug=named) if named else clusters.first()
    context = {"title": _("Connection"), "workspace": workspace, "clusters": clusters, "cluster": cluster}
    return _with_settings(request, "topics/connection.html", context, workspace, cluster, None)


@never_cache
def grant_detail(request: UserRequest, pk: int) -> HttpResponse:
    grant = Grant.objects.select_related("workspace", "topic__workspace", "cluster").fetch(request.user, pk=pk)
    context = {"title": str(grant), "grant": grant, "waiting": grant.sync == Sync.PENDING}
    if grant.ended_at or not request.user.rights.has(Right.DEVELOP, grant.workspace_id):
        return render(request, "topics/grant.html", context)
    return _with_settings(request, "topics/grant.html", context, grant.workspace, grant.cluster, grant)


def _with_settings(
    request: UserRequest,
    template: str,
    context: dict[str, Any],
    workspace: Workspace,
    cluster: Cluster | None,
    grant: Grant | None,
) -> HttpResponse:
    endpoint, reveal = request.GET.get("endpoint", ""), request.method == "POST"
    try:
        found = connection(actor=request.user, workspace=workspace, cluster=cluster, endpoint=endpoint, reveal=reveal)
    except ValidationError as error:
        return render(request, template, context | {"problem": error.messages[0]})
    standing = _standing(request, workspace, found)
    context |= standing | {"waiting": context.get("waiting") or standing["waiting"]}
    if not found.works:
        return render(request, template, context)
    client = Client.of(found, grant)
    chosen = request.POST.get("format", "") if request.POST.get("format") in FORMATS else next(iter(FORMATS))
    if "download" in request.POST:
        wanted = FORMATS[chosen]
        headers = {"Content-Disposition": f'attachment; filename="{wanted.filename}"'}
        return HttpResponse(wanted.write(client), content_type="text/plain; charset=utf-8", headers=headers)
    context |= {
        "client": client,
        "endpoints": found.endpoint.cluster.endpoints.all(),
        "snippets": [(name, each.label, each.write(client)) for name, each in FORMATS.items()],
        "chosen": chosen,
        "waiting": context["waiting"] and not found.password,  # following changes would hide the password again
    }
    return render(request, template, context)


def _standing(request: UserRequest, workspace: Workspace, found: Connection) -> dict[str, Any]:
    cluster = found.endpoint.cluster
    held = Credential.objects.for_user(request.user).filter(workspace=workspace, cluster=cluster).defer("ledger")
    credentials = list(held.exclude(state=Credential.State.RETIRED).order_by("-pk"))
    quota = Quota.objects.filter(workspace=workspace, cluster=cluster).first() or Quota()
    return {
        "connection": found,
        "credentials": credentials,
        "problem": None if found.credential else NO_PRINCIPAL,
        "sees_secrets": request.user.rights.has(cluster.secret_right, workspace.pk),
        "rates": (quota.produce or cluster.produce_quota, quota.consume or cluster.consume_quota),
        "waiting": any(each.sync == Sync.PENDING for each in credentials),
    }
