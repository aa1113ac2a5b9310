import json

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from approvals.models import Request
from topics import config_keys
from topics.models import Cluster, Grant, Sync, Topic
from topics.models.extras import Attachment
from topics.services.config import describe_config
from workspaces.base.pages import UserRequest, enter_workspace, paginate, search_term
from workspaces.base.uploads import download
from workspaces.errors import ConflictError, UnavailableError
from workspaces.models import Workspace
from workspaces.prepared import prepared
from workspaces.rights import Right


def topic_list(request: UserRequest, slug: str) -> HttpResponse:
    workspace = Workspace.objects.select_related("organization").fetch(request.user, slug=slug)
    enter_workspace(request, workspace)
    tabs = {"own": _("Own"), "granted": _("Shared and subscribed"), "organization": _("All in the organization")}
    tab = request.GET.get("tab", "") if request.GET.get("tab") in tabs else "own"
    held = Grant.objects.for_user(request.user).standing().filter(workspace=workspace).exclude(kind=Grant.Kind.OWN)
    scope = {
        "own": Q(workspace=workspace),
        "granted": Q(pk__in=held.values("topic")),
        "organization": Q(workspace__organization=workspace.organization_id),
    }[tab]
    topics = Topic.objects.for_user(request.user).current().filter(scope)
    if term := search_term(request):
        topics = topics.filter(
            Q(name__icontains=term) | Q(description__icontains=term) | Q(tags__icontains=json.dumps(term))
        )
    page = paginate(request, topics.select_related("workspace", "cluster").order_by("name", "pk"))
    context = {
        "title": _("Topics"),
        "workspace": workspace,
        "tabs": tabs,
        "tab": tab,
        "page": page,
        "overseen": workspace.is_overseen_by(request.user),
        "detailed": tab == "own" and workspace.is_overseen_by(request.user),
        "waiting": any(topic.sync == Sync.PENDING for topic in page),
    }
    return render(request, "topics/list.html", context)


@prepared
def _pending_about(topic_id: int) -> QuerySet[Request, int]:
    """Mostly there is none, and asking which of them the user may see takes far longer."""
    return Request.objects.filter(proposal__topic=topic_id, state=Request.State.PENDING).values_list("pk", flat=True)


def topic_detail(request: UserRequest, pk: int) -> HttpResponse:
    topic = Topic.objects.select_related("workspace__organization", "cluster").fetch(request.user, pk=pk)
    enter_workspace(request, topic.workspace)
    grants = Grant.objects.for_user(request.user).filter(topic=topic).worth_showing()
    page = paginate(request, grants.select_related("workspace", "topic").order_by("pk"), 50)
    asked = _pending_about(topic.pk)
    context = {
        "title": topic.name,
        "topic": topic,
        "open": topic.is_open_to(request.user),
        "attachments": topic.attachments.defer("data"),
        "page": page,
        "other_clusters": Cluster.objects.for_user(request.user)
        .open_to(topic.workspace)
        .exclude(pk=topic.cluster_id)
        .exists(),
        "requests": Request.objects.for_user(request.user).filter(pk__in=asked) if asked else [],
        "developed": request.user.rights.ids(Right.DEVELOP),
        "waiting": any(row.sync == Sync.PENDING for row in (topic, *page)),
    }
    return render(request, "topics/topic.html", context)


def topic_config(request: UserRequest, pk: int) -> HttpResponse:
    topic = Topic.objects.select_related("workspace", "cluster").fetch(request.user, pk=pk)
    context: dict[str, object] = {"title": topic.name, "topic": topic, "waiting": topic.sync == Sync.PENDING}
    try:
        settings = describe_config(actor=request.user, topic=topic)
    except (UnavailableError, ConflictError) as error:
        return render(request, "topics/config.html", context | {"problem": error})
    rows = [
        {
            "key": key,
            "setting": setting,
            "help": config_keys.KEYS[key].help if key in config_keys.KEYS else "",
            "managed": key in topic.config,
            "editable": key in topic.cluster.permitted_keys,
        }
        for key, setting in sorted(settings.items(), key=lambda item: item[1].source not in ("topic", "pending"))
    ]
    return render(request, "topics/config.html", context | {"rows": rows})


def attachment_download(request: UserRequest, pk: int) -> HttpResponse:
    attachment = Attachment.objects.fetch(request.user, pk=pk)
    return download(attachment.name, bytes(attachment.data))
