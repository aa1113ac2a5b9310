"""The admin site. It shares its sign-in and its navigation with the pages."""

from typing import Any, cast

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLResolver
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from unfold.sites import UnfoldAdminSite

from market.overview import overview_for
from workspaces.links import path_to
from workspaces.models import User
from workspaces.rights import Right

_KEPT = {"index", "login", "jsi18n", "app_list"}


class PortalSite(UnfoldAdminSite):
    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        self.disable_action("delete_selected")

    def get_urls(self) -> list[Any]:
        """Without the stock search, autocomplete and shortcut views, which don't go through `for_admin`."""
        return [url for url in super().get_urls() if isinstance(url, URLResolver) or url.name in _KEPT]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        guarded = super().admin_view(view, cacheable)

        def serve(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            if request.user.is_authenticated and not self.has_permission(request):
                raise PermissionDenied(
                    _("The admin is for platform admins, auditors, organization admins and asset managers.")
                )
            return guarded(request, *args, **kwargs)

        return serve

    def has_permission(self, request: HttpRequest) -> bool:
        return bool(request.user.is_active and request.user.is_staff)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return {}  # portal.shell gives it to every template

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect_to_login(request.GET.get("next") or path_to("admin:index"))

    def index(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        user = cast(User, request.user)
        overview = overview_for(user) if user.rights.ids(Right.MANAGE_SOURCE) else None
        return render(request, "portal/admin_home.html", {"title": _("Administration"), "overview": overview})

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")
