"""An admin that reads through `for_admin` and writes only through services."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from workspaces.base.forms import OperationForm
from workspaces.base.pages import UserRequest, operate
from workspaces.base.paging import ByIds
from workspaces.base.showing import admin_url, reader_of
from workspaces.ids import is_id
from workspaces.links import path_to
from workspaces.models.base import not_found
from workspaces.rights import Right


def badge(value: str, label: object) -> str:
    return format_html('<span class="tm-badge {}">{}</span>', value, label)


class ServiceAdmin(ModelAdmin):
    """Django's own add, change and delete are off. `creator` and `operations` take their place."""

    open_to: ClassVar[tuple[Right, ...]] = ()  # besides platform admins and auditors
    creator: ClassVar[type[OperationForm[None]] | None] = None
    operations: ClassVar[Mapping[str, type[OperationForm[Any]]]] = {}
    row_operations: ClassVar[tuple[str, ...]] = ()
    in_sections: ClassVar[tuple[str, ...]] = ()  # operations that the page's own sections link to
    list_per_page = 25
    paginator = ByIds
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    view_on_site = False

    def get_urls(self) -> list[URLPattern]:
        views: dict[str, tuple[str, Any]] = {
            "changelist": ("", self.changelist_view),
            "change": ("<int:object_id>/change/", self.detail_view),
            "history": ("<int:object_id>/history/", self.history_view),
            "add": ("add/", self.add_view),
        }
        views |= {verb: (f"<int:object_id>/{verb}/", self._operation_view(verb)) for verb in self.operations}
        prefix = f"{self.opts.app_label}_{self.opts.model_name}"
        return [
            path(route, self.admin_site.admin_view(view), name=f"{prefix}_{name}")
            for name, (route, view) in views.items()
        ]

    def get_queryset(self, request: UserRequest) -> QuerySet[Any]:
        rows = self.model.objects.for_admin(request.user)
        return rows.select_related(*self.list_select_related) if self.list_select_related else rows

    def fetch(self, request: UserRequest, object_id: int) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        instance = self.get_queryset(request).filter(pk=object_id).first()
        if instance is None:
            raise not_found()
        return instance

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Only the declared filters: by default, any column can be probed, a password hash too."""
        fields = [entry[0] if isinstance(entry, tuple) else entry for entry in self.list_filter]
        suffixes = ("exact", "id__exact", "gte", "lt", "isnull")
        if not all(is_id(number) for number in re.findall(r"\d+", value)):
            return False
        return lookup in {*fields, *(f"{field}__{suffix}" for field in fields for suffix in suffixes)}

    def has_view_permission(self, request: UserRequest, obj: Any = None) -> bool:
        rights = request.user.rights
        return rights.sees_all or any(rights.ids(right) for right in self.open_to)

    def has_module_permission(self, request: UserRequest) -> bool:
        return request.user.is_authenticated and self.has_view_permission(request)

    def has_add_permission(self, request: UserRequest) -> bool:
        return self.creator is not None and self.creator.permitted(request.user, None)

    def has_change_permission(self, request: UserRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: UserRequest, obj: Any = None) -> bool:
        return False

    def get_list_display(self, request: UserRequest) -> list[Any]:
        @admin.display(description=_("Actions"))
        def next_steps(instance: Any) -> str:
            links = [(a["path"], a["title"]) for a in self._offers(request, instance, self.row_operations)]
            return format_html_join(" ", '<a class="tm-button small" href="{}">{}</a>', links)

        return [*self.list_display, *([next_steps] if self.row_operations else [])]

    def detail_view(self, request: UserRequest, object_id: int) -> HttpResponse:
        instance = self.fetch(request, object_id)
        context = {"title": str(instance), **self.detail_context(request, instance)}
        return self.change_view(request, str(object_id), extra_context=context)

    def get_fieldsets(self, request: UserRequest, obj: Any = None) -> list[Any]:
        return [
            (title, {"fields": [reader_of(request, self.model, name) for name in section["fields"]]})
            for title, section in super().get_fieldsets(request, obj)
        ]

    def get_form(self, request: UserRequest, obj: Any = None, **kwargs: Any) -> Any:
        return super().get_form(request, obj, fields=[])

    def detail_context(self, request: UserRequest, instance: Any) -> dict[str, Any]:
        return {}

    def render_change_form(self, request: UserRequest, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        verbs = tuple(verb for verb in self.operations if verb not in self.in_sections)
        context["actions_detail"] = self._offers(request, context["original"], verbs)
        return super().render_change_form(request, context, **kwargs)

    def history_view(self, request: UserRequest, object_id: int) -> HttpResponse:
        instance = self.fetch(request, object_id)
        trail = path_to("admin:workspaces_auditentry_changelist")
        return redirect(f"{trail}?object_type={self.opts.model_name}&object_id={instance.pk}")

    def add_view(self, request: UserRequest) -> HttpResponse:
        if self.creator is None:
            raise PermissionDenied
        return operate(request, self.creator, None, back=self.list_url(), link_to=admin_url)

    def list_url(self) -> str:
        return path_to(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")

    def _operation_view(self, verb: str) -> Any:
        def serve(request: UserRequest, object_id: int) -> HttpResponse:
            instance = self.fetch(request, object_id)
            here, away = admin_url(instance), self.list_url()
            return operate(request, self.operations[verb], instance, back=here, link_to=lambda made: here, away=away)

        return serve

    def _offers(self, request: UserRequest, instance: Any, verbs: tuple[str, ...]) -> list[dict[str, Any]]:
        return [
            {"title": self.operations[verb].title, "path": admin_url(instance, verb)}
            for verb in verbs
            if self.operations[verb].offered(request.user, instance)
        ]

    @admin.display(description=_("state"), ordering="state")
    def state_badge(self, instance: Any) -> str:
        return badge(instance.state, instance.get_state_display())

    @admin.display(description=_("on Kafka"))
    def sync_badge(self, instance: Any) -> str:
        return badge(f"sync-{instance.sync}", instance.get_sync_display())
