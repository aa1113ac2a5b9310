from collections.abc import Iterable
from typing import Any

from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from topics.models import Cluster
from topics.progress import history, services
from topics.progress.models import Alert, Group, Log, Poll, Progress
from topics.progress.presenting import partitions_of
from topics.services.reading import open_topic
from workspaces.base.pages import UserRequest, overseen_workspace, paginate, search_term


def _polled(
    request: UserRequest, template_name: str, context: dict[str, Any], clusters: Iterable[Cluster]
) -> HttpResponse:
    """A page of what was polled, with its age. Posting to it asks for a fresh poll."""
    clusters = list(clusters)
    if request.method == "POST":
        for cluster in Cluster.objects.for_user(request.user).filter(pk__in=[each.pk for each in clusters]):
            services.refresh(actor=request.user, cluster=cluster)
        return redirect(request.get_full_path())
    polls = list(Poll.objects.filter(cluster__in=clusters).select_related("cluster").order_by("cluster__slug"))
    return render(request, template_name, context | {"polls": polls, "waiting": any(each.is_awaited for each in polls)})


def _charts(request: UserRequest, of: Log | Progress) -> dict[str, Any]:
    span = request.GET.get("span", "") if request.GET.get("span") in history.SPANS else "1h"
    found = history.points(of, span)
    labels = [timezone.localtime(each.at).strftime("%m-%d %H:%M" if span == "7d" else "%H:%M") for each in found]
    rates = [(_("Produced a second"), [each.produce_rate for each in found])]
    charts = {"rates": {"labels": labels, "lines": rates}}
    if isinstance(of, Progress):
        rates.append((_("Consumed a second"), [each.consume_rate for each in found]))
        charts["lag"] = {"labels": labels, "lines": [(_("Lag in records"), [each.lag for each in found])]}
    return {"span": span, "spans": history.SPANS, "charts": charts if len(found) > 1 else {}}


def overview(request: UserRequest) -> HttpResponse:
    user, term = request.user, search_term(request)
    context: dict[str, Any] = {"title": _("Consumer progress"), "tab": request.GET.get("tab")}
    if context["tab"] == "topics":
        logs = Log.objects.for_user(user).filter(name__icontains=term).select_related("cluster")
        context["page"] = paginate(request, logs.order_by(F("rate").desc(nulls_last=True), "name"))
    else:
        rows = Progress.objects.for_user(user).filter(Q(group__name__icontains=term) | Q(log__name__icontains=term))
        context["page"] = paginate(request, rows.whole().order_by("group__name", "log__name"))
    return _polled(request, "progress/overview.html", context, Cluster.objects.for_user(user))


def topic_progress(request: UserRequest, pk: int) -> HttpResponse:
    topic = open_topic(request.user, pk)
    log = Log.objects.for_user(request.user).filter(topic=topic).first()
    rows = Progress.objects.for_user(request.user).filter(log__topic=topic).whole().order_by("group__name")
    context = {"title": topic.name, "topic": topic, "log": log, "page": paginate(request, rows)}
    return _polled(request, "progress/topic.html", context | (_charts(request, log) if log else {}), [topic.cluster])


def group_detail(request: UserRequest, pk: int) -> HttpResponse:
    group = Group.objects.select_related("cluster", "workspace").fetch(request.user, pk=pk)
    rows = Progress.objects.for_user(request.user).filter(group=group).whole().order_by("log__name")
    context = {"title": group.name, "group": group, "members": group.members_on(rows), "page": paginate(request, rows)}
    return _polled(request, "progress/group.html", context, [group.cluster])


def progress_detail(request: UserRequest, pk: int) -> HttpResponse:
    row = Progress.objects.whole().fetch(request.user, pk=pk)
    context = {
        "title": str(row),
        "row": row,
        "page": paginate(request, partitions_of(row), 100),
        **_charts(request, row),
    }
    return _polled(request, "progress/row.html", context, [row.group.cluster])


def alert_list(request: UserRequest, slug: str) -> HttpResponse:
    workspace = overseen_workspace(request, slug)
    found = Alert.objects.for_user(request.user).filter(workspace=workspace).order_by("pk")
    return render(request, "progress/alerts.html", {"title": _("Alerts"), "workspace": workspace, "alerts": found})
