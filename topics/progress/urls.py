from django.urls import path

from topics.progress import views
from topics.progress.forms import AlertForm, RemoveAlertForm, ResetForm
from topics.progress.models import Alert, Progress
from workspaces.base.pages import operation_paths
from workspaces.models import Workspace

urlpatterns = [
    path("progress/", views.overview, name="all-progress"),
    path("progress/<int:pk>/", views.progress_detail, name="progress"),
    *operation_paths("progress/<int:pk>/", Progress, {"reset": ResetForm}),
    path("groups/<int:pk>/", views.group_detail, name="group"),
    path("topics/<int:pk>/progress/", views.topic_progress, name="topic-progress"),
    path("workspaces/<slug:slug>/alerts/", views.alert_list, name="alerts"),
    *operation_paths("workspaces/<slug:slug>/", Workspace, {"new-alert": AlertForm}),
    *operation_paths("alerts/<int:pk>/", Alert, {"remove": RemoveAlertForm}),
]
