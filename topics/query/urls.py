from django.urls import path

from topics.models import Topic
from topics.query import views
from topics.query.forms import SchemaForm, SendForm
from workspaces.base.pages import operation_paths

urlpatterns = [
    path("topics/<int:pk>/messages/", views.topic_messages, name="messages"),
    path("topics/<int:pk>/messages/rows/", views.message_rows, name="message-rows"),
    path("topics/<int:pk>/messages/<int:partition>/<int:offset>/", views.message, name="message"),
    path("topics/<int:pk>/fields/", views.topic_fields, name="topic-fields"),
    *operation_paths("topics/<int:pk>/", Topic, {"send": SendForm, "edit-fields": SchemaForm}),
]
