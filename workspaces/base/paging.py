"""Paging by IDs. Finding the rows that a user may see is the costly part of a list, so it is done only once."""

import json
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet, prefetch_related_objects
from django.db.models.query import ModelIterable

from workspaces.bulk import rows_of
from workspaces.prepared import prepared

_MOST_IDS = 10_000  # a longer list is counted instead


def _is_plain(rows: Any) -> bool:
    """Whether it gives whole objects, which their IDs are enough to load again."""
    if not isinstance(rows, QuerySet) or rows._iterable_class is not ModelIterable:
        return False
    return not (rows.query.annotation_select or rows.query.combinator)


def load(rows: Any, ids: Sequence[int]) -> list[Any]:
    """These of a plain query's objects, with all that it selects along, and without its filters."""
    names, deferring = rows.query.deferred_loading
    by_ids = _loader(rows.model, json.dumps(rows.query.select_related), frozenset(names), deferring)
    found = {each.pk: each for each in by_ids(ids)}
    page = [found[pk] for pk in ids if pk in found]
    for field, known in rows._known_related_objects.items():
        for each in page:
            if not field.is_cached(each) and (owner := known.get(getattr(each, field.attname))):
                field.set_cached_value(each, owner)
    prefetch_related_objects(page, *rows._prefetch_related_lookups)
    return page


@cache
def _loader(model: Any, related: str, names: frozenset[str], deferring: bool) -> Callable[..., list[Any]]:
    rows = model._base_manager.order_by()
    rows.query.select_related, rows.query.deferred_loading = json.loads(related), (names, deferring)
    return prepared(lambda ids: rows.filter(pk__in=ids))


class ByIds(Paginator[Any]):
    object_list: Any

    @cached_property
    def _ids(self) -> list[int] | None:
        if not _is_plain(self.object_list):
            return None
        ids = [pk for (pk,) in rows_of(self.object_list.values_list("pk")[: _MOST_IDS + 1])]
        return ids if len(ids) <= _MOST_IDS else None

    @cached_property
    def count(self) -> int:
        return super().count if self._ids is None else len(self._ids)

    def page(self, number: int | str) -> Page[Any]:
        page = super().page(number)
        if self._ids:
            page.object_list = load(self.object_list, self._ids[page.start_index() - 1 : page.end_index()])
        return page
