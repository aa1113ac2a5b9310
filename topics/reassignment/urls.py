from django.urls import path

from topics.models import Cluster, Stop, Topic
from topics.reassignment import forms, views
from topics.reassignment.models import Reassignment
from workspaces.base.pages import operation_paths

urlpatterns = [
    path("clusters/", views.cluster_list, name="clusters"),
    path("clusters/<slug:slug>/", views.cluster_detail, name="cluster"),
    path("clusters/<slug:slug>/partitions/", views.cluster_partitions, name="cluster-partitions"),
    path("clusters/<slug:slug>/reassignments/", views.cluster_moves, name="cluster-reassignments"),
    *operation_paths("clusters/<slug:slug>/", Cluster, forms.SHARED | {"vacate": forms.VacateForm}),
    path("topics/<int:pk>/partitions/", views.topic_partitions, name="topic-partitions"),
    *operation_paths("topics/<int:pk>/", Topic, forms.SHARED),
    path("reassignments/<int:pk>/", views.move_detail, name="reassignment"),
    path("reassignments/<int:pk>/verify/", views.move_detail, {"verifying": True}, name="reassignment-verify"),
    path("reassignments/<int:pk>/before.json", views.move_plan, {"side": "before"}, name="reassignment-before"),
    path("reassignments/<int:pk>/plan.json", views.move_plan, {"side": "plan"}, name="reassignment-plan"),
    *operation_paths(
        "reassignments/<int:pk>/",
        Reassignment,
        {"throttle": forms.ThrottleForm, "cancel": forms.CancelForm, "rollback": forms.RollbackForm},
    ),
    *operation_paths("stops/<int:pk>/", Stop, {"resume": forms.ResumeForm}),
]
