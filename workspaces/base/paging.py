"""Paging by IDs. Finding the rows that a user may see is the costly part of a list, so it is done only once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.db.models.query import ModelIterable

from workspaces.bulk import rows_of

_MOST_IDS = 10_000  # a longer list is counted instead


def _is_plain(rows: Any) -> bool:
    """Whether it gives whole objects, which their IDs are enough to load again."""
    if not isinstance(rows, QuerySet) or rows._iterable_class is not ModelIterable:
        return False
    return not (rows.query.annotation_select or rows.query.combinator)


def load(rows: Any, ids: Sequence[int]) -> list[Any]:
    """These of a plain query's objects, with all that it selects along, and without its filters."""
    chosen = rows.model._base_manager.order_by().prefetch_related(*rows._prefetch_related_lookups)
    chosen.query.select_related, chosen.query.deferred_loading = rows.query.select_related, rows.query.deferred_loading
    chosen._known_related_objects = rows._known_related_objects
    found = {each.pk: each for each in chosen.filter(pk__in=ids)}
    return [found[pk] for pk in ids if pk in found]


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
