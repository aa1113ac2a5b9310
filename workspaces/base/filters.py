"""List filters. None of them has a queryset of its own, so none can tell hidden from missing."""

from typing import Any

import django_filters as filters
from django import forms

from workspaces.text import folded


class SlugFilter(filters.CharFilter):
    def filter(self, queryset: Any, value: str) -> Any:
        return super().filter(queryset, folded(value or ""))


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField
