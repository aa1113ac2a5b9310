"""The routes of the API."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, re_path
from django.views.decorators.http import require_safe
from rest_framework.routers import SimpleRouter

from approvals import api as approvals
from market import api as market
from topics.adoption import api as adoption
from topics.api import access, clusters, credentials, drift, topics
from topics.progress import api as progress
from topics.query import api as query
from workspaces import api as people

app_name = "api"

router = SimpleRouter()
for prefix, viewset in {
    "users": people.UserViewSet,
    "organizations": people.OrganizationViewSet,
    "workspaces": people.WorkspaceViewSet,
    "audit": people.AuditViewSet,
    "requests": approvals.RequestViewSet,
    "notifications": approvals.NotificationViewSet,
    "clusters": clusters.ClusterViewSet,
    "topics": topics.TopicViewSet,
    "grants": access.GrantViewSet,
    "credentials": credentials.CredentialViewSet,
    "prefixes": access.PrefixViewSet,
    "adoptions": adoption.AdoptionViewSet,
    "groups": progress.GroupViewSet,
    "progress": progress.ProgressViewSet,
    "activity": progress.ActivityViewSet,
    "alerts": progress.AlertViewSet,
    "sources": market.SourceViewSet,
    "assets": market.AssetViewSet,
    "subscriptions": market.SubscriptionViewSet,
}.items():
    router.register(prefix, viewset, basename=prefix)


@cache
def _openapi() -> bytes:
    from drf_spectacular.generators import SchemaGenerator
    from drf_spectacular.renderers import OpenApiJsonRenderer

    return OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True))


@login_not_required
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_openapi(), content_type="application/json")


_PARTS = {
    "{workspace}": r"workspaces/(?P<slug>[\w-]{1,63})",
    "{cluster}": r"clusters/(?P<slug>[\w-]{1,63})",
    "{topic}": r"topics/(?P<pk>[0-9]{1,18})",
    "{place}": r"(?P<partition>[0-9]{1,9})/(?P<offset>[0-9]{1,18})",
}


def _route(pattern: str, view: Any, **methods: str) -> URLPattern:
    """For what an app adds to the objects of an app below it."""
    for name, part in _PARTS.items():
        pattern = pattern.replace(name, part)
    return re_path(f"^{pattern}/$", view.as_view(methods))


urlpatterns = [
    path("schema/", schema, name="schema"),
    _route("me", people.MeView, get="retrieve"),
    _route("me/password", people.MeView, post="password"),
    _route("drift", drift.DriftView, get="retrieve"),
    _route("{workspace}/connection", credentials.WorkspaceConnectionView, get="connection"),
    _route("{workspace}/why-denied", access.DiagnosisView, get="diagnose"),
    _route("{cluster}/scan", adoption.ScanView, get="scan"),
    _route("{cluster}/refresh", progress.RefreshView, post="refresh"),
    _route("{topic}/publish", market.PublishView, post="publish"),
    _route("{topic}/request-access", access.AccessRequestView, post="request_access"),
    _route("{topic}/progress", progress.TopicProgressView, get="progress"),
    _route("{topic}/messages", query.MessageView, get="search", post="send"),
    _route("{topic}/messages/export", query.MessageView, get="download"),
    _route("{topic}/messages/{place}", query.MessageView, get="retrieve"),
    *router.urls,
]
