"""The routes of the API."""

from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.http import require_safe
from rest_framework.routers import SimpleRouter

from approvals import api as approvals
from market import api as market
from topics.adoption import api as adoption
from topics.api import access, clusters, credentials, drift, topics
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


_WORKSPACE = r"^workspaces/(?P<slug>[\w-]{1,63})"
_TOPIC = r"^topics/(?P<pk>[0-9]{1,18})"

urlpatterns = [
    path("schema/", schema, name="schema"),
    path("me/", people.MeView.as_view({"get": "retrieve"}), name="me"),
    path("me/password/", people.MeView.as_view({"post": "password"}), name="me-password"),
    re_path(
        f"{_WORKSPACE}/connection/$",
        credentials.WorkspaceConnectionView.as_view({"get": "connection"}),
        name="connection",
    ),
    re_path(f"{_TOPIC}/publish/$", market.PublishView.as_view({"post": "publish"}), name="publish"),
    re_path(f"{_WORKSPACE}/why-denied/$", access.DiagnosisView.as_view({"get": "diagnose"}), name="why-denied"),
    re_path(f"{_TOPIC}/request-access/$", access.AccessRequestView.as_view({"post": "request_access"}), name="access"),
    re_path(r"^clusters/(?P<slug>[\w-]{1,63})/scan/$", adoption.ScanView.as_view({"get": "scan"}), name="scan"),
    path("drift/", drift.DriftView.as_view({"get": "retrieve"}), name="drift"),
    *router.urls,
]
