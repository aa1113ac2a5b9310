"""Form fields that take input as people type it."""

import re
from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from workspaces.models.base import MAX_COMMENT, MAX_DESCRIPTION
from workspaces.text import split_list, tidy


class LongTextField(forms.CharField):
    def __init__(self, *, rows: int = 3, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea(attrs={"rows": rows}), **kwargs)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def description_field(**kwargs: Any) -> LongTextField:
    return LongTextField(label=_("Description"), max_length=MAX_DESCRIPTION, required=False, **kwargs)


def comment_field(**kwargs: Any) -> LongTextField:
    return LongTextField(**{"label": _("Comment"), "max_length": MAX_COMMENT, "required": False, **kwargs})


class ListField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return split_list(super().clean(value))

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value


class MomentField(forms.DateTimeField):
    """A date or a time, year first. With the year last, day and month can't be told apart."""

    default_error_messages = {"invalid": _("Write the year first, as in 2027-01-31 or 2027-01-31 14:30.")}
    _START = re.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})日?\s*T?\s*(.*)", re.IGNORECASE)

    def to_python(self, value: Any) -> datetime | None:
        if isinstance(value, str) and (value := tidy(value)):
            parts = self._START.fullmatch(value)
            if not parts:
                raise ValidationError(self.error_messages["invalid"], code="invalid")
            year, month, day, clock = parts.groups()
            # An unescaped "+" reaches a query string as a space.
            clock = re.sub(r"(?<=\d) (\d\d:\d\d)$", r"+\1", clock.upper()).replace(" UTC", "Z")
            value = f"{year}-{month:0>2}-{day:0>2} {clock}".strip()
        return super().to_python(value)


class SlugChoiceField(forms.ModelChoiceField[Any]):
    """Offers nothing until the form's `limit` gives it a scoped queryset."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(None, to_field_name="slug", **kwargs)

    def label_from_instance(self, obj: Any) -> str:
        return obj.name if obj.name.lower() == obj.slug else f"{obj.name} ({obj.slug})"
