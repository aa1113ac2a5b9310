from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from topics.models import Cluster, Stop, Sync, Topic
from topics.reassignment import seeing
from topics.reassignment.forms import PartitionFilterForm
from topics.reassignment.models import Reassignment, Target
from topics.reassignment.plans import as_text, rate_text
from topics.reassignment.stopping import Traffic, traffic_of
from topics.reassignment.verifying import Standing, verify
from topics.services.reading import open_topic
from workspaces.base.pages import UserRequest, paginate
from workspaces.base.uploads import download
from workspaces.errors import ConflictError, UnavailableError

_ROWS = 50


def cluster_list(request: UserRequest) -> HttpResponse:
    clusters = Cluster.objects.for_user(request.user).defer("denials")
    stopped = Stop.objects.for_user(request.user).standing().filter(topic=None)
    context = {"title": _("Clusters"), "clusters": clusters, "stops": list(stopped)}
    return render(request, "reassignment/clusters.html", context)


def cluster_detail(request: UserRequest, slug: str) -> HttpResponse:
    cluster = Cluster.objects.fetch(request.user, slug=slug)
    stops = Stop.objects.for_user(request.user).standing().filter(cluster=cluster).select_related("topic")
    context: dict[str, Any] = {"title": cluster.name, "cluster": cluster, "stops": stops.order_by("pk")}
    if request.user.rights.sees_all:
        try:
            context["found"] = found = seeing.overview(
                actor=request.user, cluster=cluster, quickly="sizes" not in request.GET
            )
            context |= _with_traffic(found.traffic)
        except UnavailableError as error:
            context |= {"problem": error, **_with_traffic(traffic_of(cluster, None))}
    return render(request, "reassignment/cluster.html", context)


def _with_traffic(traffic: list[Traffic]) -> dict[str, Any]:
    return {"traffic": traffic, "waiting": any(stop.sync == Sync.PENDING for each in traffic for stop in each.stops)}


def _partitions(request: UserRequest, target: Target, **filters: Any) -> dict[str, Any]:
    context: dict[str, Any] = {"target": target}

    def choose(places: list[Any]) -> Any:
        context["page"] = paginate(request, places)
        return context["page"]

    try:
        found = seeing.partitions(actor=request.user, target=target, choose=choose, **filters)
    except (UnavailableError, ConflictError) as error:
        return {"target": target, "problem": error, **_with_traffic(traffic_of(target, None))}
    return context | {"found": found, **_with_traffic(found.traffic)}


def cluster_partitions(request: UserRequest, slug: str) -> HttpResponse:
    cluster = seeing.overseen_cluster(request.user, Cluster.objects.fetch(request.user, slug=slug))
    form = PartitionFilterForm(request.GET, label_suffix="")
    context = _partitions(request, cluster, **form.cleaned_data) if form.is_valid() else {}
    context |= {"title": cluster.name, "cluster": cluster, "form": form, "waiting": False}
    return render(request, "reassignment/cluster_partitions.html", context)


def topic_partitions(request: UserRequest, pk: int) -> HttpResponse:
    topic = open_topic(request.user, pk)
    moves = Reassignment.objects.for_user(request.user).filter(topic=topic).brief()[:10]
    context = {"title": topic.name, "topic": topic, "moves": moves, **_partitions(request, topic)}
    context["waiting"] |= topic.state == Topic.State.CREATING
    return render(request, "reassignment/topic_partitions.html", context)


def cluster_moves(request: UserRequest, slug: str) -> HttpResponse:
    cluster = seeing.overseen_cluster(request.user, Cluster.objects.fetch(request.user, slug=slug))
    page = paginate(request, Reassignment.objects.for_user(request.user).filter(cluster=cluster).brief())
    context = {"title": cluster.name, "cluster": cluster, "page": page}
    return render(request, "reassignment/cluster_moves.html", context | {"waiting": any(m.is_under_way for m in page)})


def move_detail(request: UserRequest, pk: int, *, verifying: bool = False) -> HttpResponse:
    move = Reassignment.objects.select_related("cluster", "topic", "actor", "request").fetch(request.user, pk=pk)
    context: dict[str, Any] = {"title": _("Reassignment %d") % move.pk, "move": move, "rate": rate_text(move.throttle)}
    context["waiting"] = not verifying and move.ended_at is None
    rows: list[Any] = [{"step": step} for step in move.steps]
    if verifying:
        try:
            context["found"] = found = verify(actor=request.user, move=move)
            rows = sorted(found.findings, key=lambda each: each.standing == Standing.DONE)
        except UnavailableError as error:
            context["problem"] = error
    return render(request, "reassignment/move.html", context | {"page": paginate(request, rows, _ROWS)})


def move_plan(request: UserRequest, pk: int, side: str) -> HttpResponse:
    move = Reassignment.objects.fetch(request.user, pk=pk)
    text = as_text(getattr(move, side))
    return download(f"reassignment-{move.pk}-{side}.json", text.encode(), "application/json")
