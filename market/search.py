"""Finding assets: keeping each one's `Listing` up to date, and ranking, filtering and counting them."""

import operator
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from itertools import islice
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.functions import Length
from django.db.models.lookups import GreaterThan
from django.utils.translation import gettext_lazy as _

from market import words
from market.models import Asset, AssetSource, Listing
from market.sql import Has
from topics.models import Cluster, Permission
from topics.models.extras import Tag
from topics.query.models import Schema
from workspaces.models import Organization
from workspaces.prepared import planned_once
from workspaces.text import tidy
from workspaces.writes import recount

FACETS = {
    "source": _("Source"),
    "organization": _("Organization"),
    "cluster": _("Cluster"),
    "tag": _("Tag"),
    "permission": _("Permission"),
}
SORTS = {"best": _("Best match"), "newest": _("Newest"), "popular": _("Most subscribed")}
_WEIGHTS = {"name": 8, "tags": 5, "fields": 3, "words": 1}
_MOST_VALUES = 12


def index(asset: Asset) -> None:
    topic = asset.topic
    paths = [] if asset.state == Asset.State.UNAVAILABLE else [each.path for each in Schema.of(topic).fields]
    values = {
        "source": [asset.source.slug],
        "organization": [topic.workspace.organization.slug],
        "cluster": [topic.cluster.slug],
        "tag": [tag.casefold() for tag in asset.tags],
        "permission": [each.value for each in Permission if asset.offers.covers(each)],
    }
    entry = {
        "listed_at": asset.listed_at if asset.state == Asset.State.LISTED else None,
        "facets": "".join(f"\t{facet}={value}" for facet, found in values.items() for value in found) + "\t",
        "name": words.indexed(topic.name),
        "tags": words.indexed(*asset.tags),
        "fields": words.indexed(*paths),
        "words": words.indexed(topic.name, *asset.tags, *paths, asset.description),
    }
    asset.listing = Listing.objects.update_or_create(asset=asset, defaults=entry)[0]


def find(rows: QuerySet[Listing], text: str, chosen: Mapping[str, Iterable[str]], sort: str) -> QuerySet[Listing]:
    for facet, values in chosen.items():
        for value in values:
            rows = rows.filter(GreaterThan(Has("facets", f"\t{facet}={tidy(value).casefold()}\t"), 0))
    found = words.terms(text)
    if text.strip() and not found:
        return rows.none()
    points = []
    for word, needles in found:
        hits = reduce(operator.add, (Has("words", needle) for needle in needles))
        rows = rows.filter(GreaterThan(hits, (len(needles) - 1) // 2))
        scored = [(column, needle, weight) for needle in needles[:4] for column, weight in _WEIGHTS.items()]
        scored += [("name", f" {word} ", 2), ("words", word, 2)]
        certain = needles[0] if len(needles) == 1 else ""  # every row that is found has it, so it ranks none higher
        points += [
            Has(column, part) * weight for column, part, weight in scored if column != "words" or part not in certain
        ]
    newest, popular = F("listed_at").desc(nulls_last=True), "-subscribers"
    if points and sort in ("", "best"):
        return rows.order_by(_total(points).desc(), Length("name"), popular, "-pk")
    return rows.order_by(*[popular] * (sort == "popular"), newest, "-pk")


def _total(points: list[Any]) -> Any:
    """As a balanced tree, since SQLite limits how deeply an expression nests."""
    half = len(points) // 2
    return _total(points[:half]) + _total(points[half:]) if half else points[0]


class Count(NamedTuple):
    value: str
    label: str
    assets: int


def tally(entries: str) -> dict[str, dict[str, int]]:
    """From the joined `facets` of the listings that were found. The most common values come first."""
    counts: dict[str, dict[str, int]] = {facet: {} for facet in FACETS}
    for entry, number in _tally(entries):
        facet, _sign, value = entry.partition("=")
        if entry and entry != "permission=both":
            counts[facet][value] = number
    return counts


def labelled(tallied: Mapping[str, Mapping[str, int]]) -> dict[str, list[Count]]:
    counts = {facet: dict(islice(found.items(), _MOST_VALUES)) for facet, found in tallied.items()}
    labels: dict[str, dict[str, Any]] = {
        facet: dict(model.objects.filter(slug__in=counts[facet]).values_list("slug", "name"))
        for facet, model in (("source", AssetSource), ("organization", Organization), ("cluster", Cluster))
    }
    labels["tag"] = dict(Tag.objects.filter(organization=None, key__in=counts["tag"]).values_list("key", "name"))
    labels["permission"] = dict(Permission.choices)
    return {
        facet: [Count(value, str(labels[facet].get(value, value)), number) for value, number in found.items()]
        for facet, found in counts.items()
    }


@lru_cache(maxsize=4)
def _tally(entries: str) -> list[tuple[str, int]]:
    """Everyone's first look at the marketplace counts the same text, and it is the longest."""
    return Counter(entries.split("\t")).most_common()


def count_subscribers(asset_id: int) -> None:
    recount(_count_subscribers, asset_id)


def _count_subscribers(asset_ids: set[int]) -> None:
    """In SQL of its own, because the ORM would take longer to build this than an approval takes to run."""
    with planned_once(), connection.cursor() as cursor:
        cursor.execute(
            "UPDATE market_listing SET subscribers = (SELECT COUNT(DISTINCT workspace_id) FROM market_subscription "  # noqa: S608
            "WHERE asset_id = market_listing.asset_id AND state = 'active') "
            f"WHERE asset_id IN ({', '.join(['%s'] * len(asset_ids))})",
            list(asset_ids),
        )
