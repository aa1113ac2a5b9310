from django.urls import path

from topics.forms import access, config, creating, credentials, topics
from topics.models import ApplicationPrefix, Credential, Grant, Topic
from topics.models.extras import Attachment
from topics.views import tokens
from topics.views.access import applications, drift, why_denied
from topics.views.connection import grant_detail, workspace_connection
from topics.views.topics import attachment_download, topic_config, topic_detail, topic_list
from workspaces.base.pages import operation_paths
from workspaces.models import Workspace

urlpatterns = [
    path("workspaces/<slug:slug>/topics/", topic_list, name="topics"),
    path("workspaces/<slug:slug>/connection/", workspace_connection, name="connection"),
    *operation_paths(
        "workspaces/<slug:slug>/", Workspace, {"new-topic": creating.CreateForm, "new-prefix": access.RequestPrefixForm}
    ),
    path("workspaces/<slug:slug>/applications/", applications, name="applications"),
    path("workspaces/<slug:slug>/why-denied/", why_denied, name="why-denied"),
    *operation_paths("prefixes/<int:pk>/", ApplicationPrefix, {"end": access.EndPrefixForm}),
    path("drift/", drift, name="drift"),
    path("kafka/<slug:kafka_id>/token", tokens.token),
    path("kafka/<slug:kafka_id>/introspect", tokens.introspect),
    path("topics/<int:pk>/", topic_detail, name="topic"),
    path("topics/<int:pk>/config/", topic_config, name="topic-config"),
    *operation_paths(
        "topics/<int:pk>/",
        Topic,
        {
            "edit": topics.EditForm,
            "expand": topics.ExpandForm,
            "handover": topics.HandoverForm,
            "request-access": access.RequestAccessForm,
            "delete": topics.DeleteForm,
            "share": access.ShareForm,
            "set-config": config.SetConfigForm,
            "configure": config.ConfigureForm,
            "unset-config": config.UnsetConfigForm,
            **config.DRIFT_OPERATIONS,
        },
    ),
    path("attachments/<int:pk>/", attachment_download, name="attachment"),
    *operation_paths("attachments/<int:pk>/", Attachment, {"remove": topics.DetachForm}),
    path("grants/<int:pk>/", grant_detail, name="grant"),
    *operation_paths("grants/<int:pk>/", Grant, {"change": access.ChangeGrantForm, "revoke": access.RevokeGrantForm}),
    *operation_paths("credentials/<int:pk>/", Credential, credentials.OPERATIONS),
]
