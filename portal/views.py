"""The home page, the health check and the error pages."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.db import InterfaceError, OperationalError, connection
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views import defaults

from approvals.models import Request
from market.models import ASSET_RELATED, Asset, AssetSource
from portal.shell import Navigation
from topics.models import Cluster, Sync, Topic
from workspaces.base.pages import UserRequest
from workspaces.links import path_to
from workspaces.models import Organization, User
from workspaces.retelling import retell
from workspaces.rights import Right


class Step(NamedTuple):
    icon: str
    text: str
    button: str
    url: str
    urgent: bool = False


def home(request: UserRequest) -> HttpResponse:
    user, navigation = request.user, Navigation(request, request.user)
    listed = Asset.objects.for_user(user).filter(state=Asset.State.LISTED)
    context = {
        "title": _("Home"),
        "navigation": navigation,
        "steps": [*_for_platform_admins(user), *_for_deciders(user, navigation), *_for_teams(user, navigation)],
        "newest": listed.select_related(*ASSET_RELATED).order_by("-listed_at")[:6],
    }
    return render(request, "portal/home.html", context)


def _for_platform_admins(user: User) -> Iterator[Step]:
    if not user.rights.platform_admin:
        return
    for cluster in Cluster.objects.exclude(problem=""):
        url = path_to("admin:topics_cluster_change", cluster.pk)
        yield Step("error", f"{cluster}: {retell(cluster.problem)}", _("Open"), url, urgent=True)
    for cluster in Cluster.objects.filter(restored=True):
        text = _("%s is observe-only since the restore. See what would change on it.") % cluster
        yield Step("history", text, _("Review"), path_to("admin:topics_cluster_review", cluster.pk), urgent=True)
    for model, icon, text, button in (
        (Cluster, "dns", _("Register a Kafka cluster for teams to use."), _("Register")),
        (Organization, "apartment", _("Create an organization, and appoint its admin."), _("Create")),
        (AssetSource, "shelves", _("Create an asset source, so that topics can be published."), _("Create")),
    ):
        if not model.objects.exists():
            yield Step(icon, text, button, path_to(f"admin:{model._meta.app_label}_{model._meta.model_name}_add"))


def _for_deciders(user: User, navigation: Navigation) -> Iterator[Step]:
    if count := navigation.to_decide:
        text = ngettext("%d request waits for your decision.", "%d requests wait for your decision.", count)
        yield Step("approval", text % count, _("Decide"), path_to("approvals"), urgent=True)
    if count := navigation.to_list:
        text = ngettext("%d asset is awaiting listing.", "%d assets are awaiting listing.", count)
        url = f"{path_to('admin:market_asset_changelist')}?state__exact={Asset.State.AWAITING_LISTING}"
        yield Step("inventory_2", text % count, _("Review"), url, urgent=True)
    managed = Organization.objects.for_user(user).filter(pk__in=user.rights.ids(Right.MANAGE_ORGANIZATION))
    for organization in managed.filter(workspaces=None):
        text = _("%s has no workspace yet. Each application gets one.") % organization.name
        yield Step("workspaces", text, _("Create"), path_to("admin:workspaces_workspace_add"))


def _for_teams(user: User, navigation: Navigation) -> Iterator[Step]:
    topics = Topic.objects.for_user(user).current().filter(workspace__in=user.rights.ids(Right.DEVELOP))
    for topic in topics.filter(Q(sync=Sync.FAILED) | ~Q(drift={}))[:5]:
        problem = retell(topic.sync_error) or _("Its configuration was changed by hand on Kafka.")
        yield Step("error", f"{topic}: {problem}", _("Open"), topic.get_absolute_url(), urgent=True)
    if count := Request.objects.filter(requester=user, state=Request.State.PENDING).count():
        text = ngettext("%d of your requests is in review.", "%d of your requests are in review.", count)
        yield Step("outgoing_mail", text % count, _("Follow"), path_to("requests"))
    workspace = navigation.workspace
    if workspace and user.rights.has(Right.DEVELOP, workspace.pk):
        slug = workspace.slug
        text = _("Create a topic in %s. It is on Kafka within a moment.") % workspace.name
        yield Step("add_circle", text, _("New topic"), path_to("workspace-new-topic", slug))
        yield Step("key", _("Connect a client with ready-made settings."), _("Connect"), path_to("connection", slug))
    elif not workspace and not user.is_staff:
        text = _("To create topics or subscribe, you need a workspace. Join your team's.")
        yield Step("group", text, _("Ask to join"), path_to("join"))
        yield Step(
            "workspaces", _("Or start one for a new application."), _("Ask for one"), path_to("ask-for-workspace")
        )
    yield Step("storefront", _("Find data that other teams publish."), _("Browse"), path_to("marketplace"))


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, RequestDataTooBig | TooManyFilesSent | MultiPartParserError):
        return defaults.bad_request(request, exception)
    text = _("The upload is broken or too large. A form takes 10 files of up to 20 MB each, and 2.5 MB of text.")
    return _error(request, 400, _("Not accepted"), text)


def server_error(request: HttpRequest) -> HttpResponse:
    """A database that is away is a passing state, and clients should try again."""
    away = isinstance(sys.exception(), OperationalError | InterfaceError)
    text = _("The database is not answering just now. Try again in a moment.") if away else _("Something went wrong")
    status, headers = (503, {"Retry-After": "2"}) if away else (500, {})
    if request.path.startswith(("/api/", "/healthz")):
        return JsonResponse({"detail": text}, status=status, headers=headers)
    return HttpResponse(render_to_string("500.html", {"text": text}), status=status, headers=headers)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, _("Not allowed"), str(exception) or _("Your roles don't allow this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 404, _("Not found"), _("There is no such page, or it isn't yours to see."))


def _error(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": text if status == 400 else f"{title}."}, status=status)
    return render(request, "portal/error.html", {"title": title, "text": text}, status=status)
