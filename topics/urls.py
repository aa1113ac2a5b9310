from django.urls import path

from topics.forms import access, topics
from topics.models import Credential, Grant, Topic
from topics.views.connection import grant_detail, workspace_connection
from topics.views.topics import topic_config, topic_detail, topic_list
from workspaces.base.pages import operation_paths
from workspaces.models import Workspace

urlpatterns = [
    path("workspaces/<slug:slug>/topics/", topic_list, name="topics"),
    path("workspaces/<slug:slug>/connection/", workspace_connection, name="connection"),
    *operation_paths("workspaces/<slug:slug>/", Workspace, {"new-topic": topics.CreateForm}),
    path("topics/<int:pk>/", topic_detail, name="topic"),
    path("topics/<int:pk>/config/", topic_config, name="topic-config"),
    *operation_paths(
        "topics/<int:pk>/",
        Topic,
        {
            "describe": topics.DescribeForm,
            "delete": topics.DeleteForm,
            "share": access.ShareForm,
            "set-config": topics.SetConfigForm,
            "unset-config": topics.UnsetConfigForm,
            **topics.DRIFT_OPERATIONS,
        },
    ),
    path("grants/<int:pk>/", grant_detail, name="grant"),
    *operation_paths("grants/<int:pk>/", Grant, {"change": access.ChangeGrantForm, "revoke": access.RevokeGrantForm}),
    *operation_paths("credentials/<int:pk>/", Credential, {"retry": access.RetryCredentialForm}),
]
