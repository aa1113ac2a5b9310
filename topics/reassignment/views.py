from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from topics.models import Cluster
from workspaces.base.pages import UserRequest


def cluster_list(request: UserRequest) -> HttpResponse:
    context = {"title": _("Clusters"), "clusters": Cluster.objects.for_user(request.user)}
    return render(request, "reassignment/clusters.html", context)
