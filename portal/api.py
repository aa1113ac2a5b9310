"""The routes of the API."""

from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.http import require_safe
from rest_framework.routers import SimpleRouter

from approvals import api as approvals
from market import api as market
from topics.api import access, clusters, topics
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
    "credentials": access.CredentialViewSet,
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
        f"{_WORKSPACE}/connection/$", access.WorkspaceConnectionView.as_view({"get": "connection"}), name="connection"
    ),
    re_path(f"{_TOPIC}/publish/$", market.PublishView.as_view({"post": "publish"}), name="publish"),
    *router.urls,
]
