from django.urls import path

from approvals import forms, views
from approvals.models import Request
from workspaces.base.pages import operation_paths

urlpatterns = [
    path("requests/", views.my_requests, name="requests"),
    path("requests/<int:pk>/", views.request_detail, name="request"),
    *operation_paths("requests/<int:pk>/", Request, forms.OPERATIONS | {"comment": forms.CommentForm}),
    path("requests/<int:pk>/resubmit/", views.resubmit, name="resubmit"),
    path("approvals/", views.pending, name="approvals"),
    path("approvals/approve/", views.approve_selected, name="approve-selected"),
    path("notifications/", views.inbox, name="notifications"),
    path("notifications/<int:pk>/", views.open_notification, name="notification"),
]
