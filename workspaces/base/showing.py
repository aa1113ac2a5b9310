"""How the admin's detail pages show the values that Django would show badly."""

from typing import Any

from django.contrib import admin
from django.db import models
from django.utils.html import format_html, format_html_join

from workspaces.base.pages import UserRequest
from workspaces.links import path_to


def admin_url(instance: Any, view: str = "change") -> str:
    return path_to(f"admin:{instance._meta.app_label}_{instance._meta.model_name}_{view}", instance.pk)


def reader_of(request: UserRequest, model: Any, name: str) -> Any:
    """What to list among an admin's fields in place of `name`."""
    field = next((each for each in model._meta.fields if each.name == name), None)
    if not isinstance(field, models.ForeignKey | models.JSONField):
        return name

    @admin.display(description=field.verbose_name)
    def read(instance: Any) -> str:
        value = getattr(instance, name)
        return _linked(request, value) if isinstance(value, models.Model) else _listed(value)

    read.__name__ = f"{name}_shown"
    return read


def _linked(request: UserRequest, other: Any) -> str:
    """A link only to a page that the user may open."""
    theirs: Any = admin.site.get_model_admin(type(other))
    if theirs.has_view_permission(request) and theirs.get_queryset(request).filter(pk=other.pk).exists():
        return format_html('<a class="tm-link" href="{}">{}</a>', admin_url(other), other)
    return str(other)


def _listed(value: Any) -> str:
    if isinstance(value, dict):
        return format_html_join("", "<div>{}: {}</div>", value.items()) or "-"
    return ", ".join(map(str, value or ())) or "-"
