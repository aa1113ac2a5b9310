from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from market.models import Asset, Subscription
from topics.models import Credential, Sync
from workspaces.base.pages import UserRequest, paginate, search_term
from workspaces.rights import Right

_ASSET = ("topic__workspace__organization", "topic__cluster", "source")


def marketplace(request: UserRequest) -> HttpResponse:
    listed = Asset.objects.for_user(request.user).filter(state=Asset.State.LISTED).search(search_term(request))
    page = paginate(request, listed.select_related(*_ASSET).order_by("-listed_at"), 24)
    return render(request, "market/marketplace.html", {"title": _("Marketplace"), "page": page})


def asset_detail(request: UserRequest, pk: int) -> HttpResponse:
    asset = Asset.objects.select_related(*_ASSET).fetch(request.user, pk=pk)
    page = paginate(request, _subscriptions(request).filter(asset=asset))
    context = {
        "title": str(asset),
        "asset": asset,
        "page": page,
        "managers": asset.source.members.select_related("user"),
        "can_subscribe_somewhere": bool(request.user.rights.ids(Right.DEVELOP)),
        "is_publisher": asset.topic.workspace.is_overseen_by(request.user),
    }
    return render(request, "market/asset.html", context)


def my_subscriptions(request: UserRequest) -> HttpResponse:
    mine = _subscriptions(request).filter(workspace__in=request.user.rights.ids(Right.VIEW))
    return _show(request, _("My Subscriptions"), mine)


def subscription_detail(request: UserRequest, pk: int) -> HttpResponse:
    subscription = Subscription.objects.fetch(request.user, pk=pk)
    return _show(request, _("Subscription"), _subscriptions(request).filter(pk=subscription.pk))


def _subscriptions(request: UserRequest) -> QuerySet[Subscription]:
    related = ("asset__topic__cluster", "workspace", "grant", "request")
    return Subscription.objects.for_user(request.user).select_related(*related).order_by("-pk")


def _show(request: UserRequest, title: str, subscriptions: QuerySet[Subscription]) -> HttpResponse:
    working = Credential.objects.for_user(request.user).filter(state=Credential.State.READY).defer("ledger")
    credentials = Prefetch("workspace__credentials", working.order_by("-pk"), to_attr="working_credentials")
    page = paginate(request, subscriptions.prefetch_related("asset__topic__cluster__endpoints", credentials))
    context = {"title": title, "page": page, "waiting": any(row.sync == Sync.PENDING for row in page)}
    context["developed"] = request.user.rights.ids(Right.DEVELOP)
    return render(request, "market/subscriptions.html", context)
