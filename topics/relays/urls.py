from typing import Any

from django.urls import path

from topics.relays import views
from topics.relays.forms import editing, hosts, importing, operating
from topics.relays.models import DeadLetter, Relay
from workspaces.base.pages import operation_paths
from workspaces.models import Workspace

_IN_WORKSPACE: dict[str, Any] = {
    "new-forward": editing.NewForwardForm,
    "new-push": editing.NewPushForm,
    "ask-host": hosts.AskHostForm,
    "import-agent": importing.ImportForm,
    "thrift": importing.DefinitionsForm,
}
_ON_RELAY: dict[str, Any] = {
    "edit": editing.EditForm,
    "start": operating.StartForm,
    "stop": operating.StopForm,
    "delete": operating.DeleteForm,
    "new-secret": operating.RenewSecretForm,
    "retry": operating.RetryAllForm,
    "discard": operating.DiscardAllForm,
}
urlpatterns = [
    path("workspaces/<slug:slug>/relays/", views.relay_list, name="relays"),
    path("workspaces/<slug:slug>/try-routes/", views.trial, name="try-routes"),
    *operation_paths("workspaces/<slug:slug>/", Workspace, _IN_WORKSPACE),
    path("relays/<int:pk>/", views.relay_detail, name="relay"),
    *operation_paths("relays/<int:pk>/", Relay, _ON_RELAY),
    path("relays/<int:pk>/dead-letters/", views.letter_list, name="letters"),
    path("dead-letters/<int:pk>/", views.letter_detail, name="deadletter"),
    *operation_paths(
        "dead-letters/<int:pk>/", DeadLetter, {"retry": operating.RetryForm, "discard": operating.DiscardForm}
    ),
]
