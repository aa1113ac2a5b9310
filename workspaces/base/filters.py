"""List filters. None of them has a queryset of its own, so none can tell hidden from missing."""

from typing import Any

import django_filters as filters
from django import forms

from workspaces.ids import MAX_ID
from workspaces.text import folded


class SlugFilter(filters.CharFilter):
    def filter(self, queryset: Any, value: str) -> Any:
        return super().filter(queryset, folded(value or ""))


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=MAX_ID, **kwargs)
