from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import include, path

from portal import views
from portal.joining.forms import JoinForm, NewWorkspaceForm
from portal.lineage import views as lineage
from portal.metrics import MetricsView
from portal.preferences import PreferencesForm
from workspaces.base.pages import form_path

admin.autodiscover()
admin.site.unregister(Group)  # role groups follow memberships, and are not edited by hand

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.healthz, name="healthz"),
    path("metrics", MetricsView.as_view({"get": "scrape"})),
    form_path("preferences/", "preferences", PreferencesForm),
    form_path("join/", "join", JoinForm),
    form_path("new-workspace/", "ask-for-workspace", NewWorkspaceForm),
    path("topics/<int:pk>/lineage/", lineage.topic_lineage, name="topic-lineage"),
    path("workspaces/<slug:slug>/lineage/", lineage.workspace_lineage, name="lineage"),
    path("api/v1/", include("portal.api")),
    path("admin/", admin.site.urls),
    *(
        path("", include(f"{app}.urls"))
        for app in (
            "portal.accounts",
            "market",
            "topics.relays",
            "topics.reassignment",
            "topics.progress",
            "topics.query",
            "topics",
            "approvals",
            "workspaces",
        )
    ),
]

handler400 = views.bad_request
handler403 = views.forbidden
handler404 = views.not_found
handler500 = views.server_error
