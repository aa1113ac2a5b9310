from django.urls import path

from workspaces import forms, views
from workspaces.base.pages import operation_paths
from workspaces.models import Workspace

urlpatterns = [
    path("workspaces/<slug:slug>/", views.workspace, name="workspace"),
    *operation_paths("workspaces/<slug:slug>/", Workspace, forms.WORKSPACE_OPERATIONS),
    path("audit/", views.audit, name="audit"),
    path("password/", views.change_password, name="password"),
]
