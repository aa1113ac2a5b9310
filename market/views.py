import json
from typing import Any
from urllib.parse import urlencode

from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from market import search
from market.asyncapi import asyncapi_of
from market.forms.subscriptions import ReviewFilter
from market.models import ASSET_RELATED, Asset, Listing, Subscription
from market.presenting import profile_of
from market.services import review
from market.services.assets import attachments_of
from topics.models import Credential, Grant, Sync
from workspaces.base.pages import UserRequest, paginate, search_term
from workspaces.base.uploads import download
from workspaces.rights import Right


def marketplace(request: UserRequest) -> HttpResponse:
    """Only listed assets, which everyone may see."""
    term, sort = search_term(request), request.GET.get("sort", "")
    chosen = {
        facet: [each.replace("\0", "") for each in request.GET.getlist(facet)[:5] if each] for facet in search.FACETS
    }
    listed = Listing.objects.exclude(listed_at=None)
    found = list(search.find(listed, term, chosen, sort).values_list("pk", "facets"))
    page = paginate(request, found, 24)
    assets = Asset.objects.briefly().in_bulk([pk for pk, _facets in page])
    counts = search.labelled(search.tally("".join([facets for _pk, facets in found])))
    context = {
        "title": _("Marketplace"),
        "page": page,
        "assets": [assets[pk] for pk, _facets in page],
        "facets": [
            (label, _links(request, facet, counts[facet], chosen[facet])) for facet, label in search.FACETS.items()
        ],
        "chosen": [(facet, value) for facet, values in chosen.items() for value in values],
        "sorts": {name: label for name, label in search.SORTS.items() if term or name != "best"},
    }
    return render(request, "market/marketplace.html", context)


def _links(request: UserRequest, facet: str, counts: list[search.Count], chosen: list[str]) -> list[tuple[Any, ...]]:
    """Each value with whether it is chosen, and the query that turns that round."""
    shown = {each.value for each in counts}
    links = []
    for each in [*(search.Count(value, value, 0) for value in chosen if value not in shown), *counts]:
        query = {name: values for name, values in request.GET.lists() if name != "page"}
        query[facet] = sorted(set(chosen) ^ {each.value})
        links.append((each, each.value in chosen, urlencode(query, doseq=True)))
    return links


def asset_detail(request: UserRequest, pk: int) -> HttpResponse:
    asset = _asset(request, pk)
    context = {
        "title": str(asset),
        "asset": asset,
        "page": paginate(request, _subscriptions(request).filter(asset=asset)),
        "managers": asset.source.members.select_related("user"),
        "developed": request.user.rights.ids(Right.DEVELOP),
        "is_publisher": asset.topic.workspace.is_overseen_by(request.user),
    }
    return render(request, "market/asset.html", context | profile_of(asset, request.user)._asdict())


def _asset(request: UserRequest, pk: int) -> Asset:
    return Asset.objects.select_related(*ASSET_RELATED).fetch(request.user, pk=pk)


def asset_attachment(request: UserRequest, pk: int, attachment: int) -> HttpResponse:
    found = get_object_or_404(attachments_of(_asset(request, pk)), pk=attachment)
    return download(found.name, bytes(found.data))


def asset_asyncapi(request: UserRequest, pk: int) -> HttpResponse:
    asset = _asset(request, pk)
    text = json.dumps(asyncapi_of(asset, request.user), indent=2, ensure_ascii=False)
    return download(f"{asset}.asyncapi.json", text.encode(), "application/json")


def access_review(request: UserRequest) -> HttpResponseBase:
    form = ReviewFilter(request.GET, label_suffix="")
    found = review.under_review(request.user, **form.cleaned_data) if form.is_valid() else Grant.objects.none()
    if "export" in request.GET and form.is_valid():
        return review.export_review(found)
    page = paginate(request, found)
    rows = [(grant, review.may_revoke(request.user, grant)) for grant in page]
    context = {"title": _("Access review"), "form": form, "page": page, "rows": rows}
    return render(request, "market/review.html", context | {"revokes": any(may for _grant, may in rows)})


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
