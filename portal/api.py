"""The routes of the API."""

from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe
from rest_framework.routers import SimpleRouter

from approvals import api as approvals
from market.api import assets, sources, subscriptions
from portal.accounts.tokens import TokenViewSet
from portal.health import HealthView
from portal.joining.api import JoiningView
from portal.lineage import views as lineage
from portal.preferences import PreferencesView
from topics.adoption import api as adoption
from topics.api import access, clusters, credentials, drift, extras, restoring, topics
from topics.progress import api as progress
from topics.query import api as query
from topics.reassignment import api as reassignment
from topics.relays.api import agent, hosts, relays
from workspaces import api as people
from workspaces.base.routing import route

app_name = "api"

router = SimpleRouter()
for prefix, viewset in {
    "users": people.UserViewSet,
    "tokens": TokenViewSet,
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
    "attachments": extras.AttachmentViewSet,
    "tags": extras.TagViewSet,
    "forwards": relays.ForwardViewSet,
    "pushes": relays.PushViewSet,
    "dead-letters": relays.LetterViewSet,
    "push-hosts": hosts.HostViewSet,
    "sources": sources.SourceViewSet,
    "assets": assets.AssetViewSet,
    "subscriptions": subscriptions.SubscriptionViewSet,
    "access-review": subscriptions.ReviewViewSet,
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


urlpatterns = [
    path("schema/", schema, name="schema"),
    route("me", people.MeView, get="retrieve"),
    route("me/password", people.MeView, post="password"),
    route("me/preferences", PreferencesView, get="retrieve", patch="partial_update"),
    route("requests/join", JoiningView, post="join"),
    route("requests/new-workspace", JoiningView, post="new_workspace"),
    route("health", HealthView, get="retrieve"),
    route("{cluster}/review", restoring.ReviewView, get="retrieve", post="accept"),
    route("overview", sources.OverviewView, get="retrieve"),
    route("drift", drift.DriftView, get="retrieve"),
    route("{workspace}/connection", credentials.WorkspaceConnectionView, get="connection"),
    route("{workspace}/why-denied", access.DiagnosisView, get="diagnose"),
    route("{workspace}/import-agent", agent.AgentView, post="import_agent"),
    route("{workspace}/thrift", agent.AgentView, post="define"),
    route("{workspace}/lineage", lineage.WorkspaceLineageView, get="retrieve"),
    route("{topic}/lineage", lineage.TopicLineageView, get="retrieve"),
    route("{cluster}/scan", adoption.ScanView, get="scan"),
    route("{cluster}/refresh", progress.RefreshView, post="refresh"),
    route("{topic}/publish", assets.PublishView, post="publish"),
    route("{topic}/fields", query.SchemaView, get="retrieve", patch="partial_update"),
    route("{topic}/fields/infer", query.SchemaView, post="infer"),
    route("{topic}/request-access", access.AccessRequestView, post="request_access"),
    route("{topic}/progress", progress.TopicProgressView, get="progress"),
    route("{topic}/messages", query.MessageView, get="search", post="send"),
    route("{topic}/messages/export", query.MessageView, get="download"),
    route("{topic}/messages/{place}", query.MessageView, get="retrieve"),
    *reassignment.urlpatterns,
    *router.urls,
]
