"""Serving operation forms and lists as pages."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from workspaces.base.forms import OperationForm
from workspaces.base.paging import ByIds
from workspaces.links import path_to
from workspaces.models import User, Workspace
from workspaces.rights import Right

PAGE_SIZE = 25
FORMS_BY_URL_NAME: dict[str, type[OperationForm[Any]]] = {}


class UserRequest(HttpRequest):
    """What a view gets: the middleware lets in only those who are signed in."""

    user: User


def operate(
    request: UserRequest,
    form_class: type[OperationForm[Any]],
    target: Any,
    *,
    back: str,
    link_to: Callable[[Any], str],
    away: str = "home",
    initial: Mapping[str, Any] | None = None,
) -> HttpResponse:
    if not form_class.permitted(request.user, target):
        raise PermissionDenied(_("Your roles don't allow this."))
    data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    initial = {**(initial or {}), **_prefilled(request)}
    form = form_class(data, actor=request.user, target=target, initial=initial, files=files)
    if form.is_valid():
        result = form.run()
        if not form.errors and not form.to_confirm:
            messages.add_message(request, form.level, form.done)
            if form_class.removes_target:
                return redirect(away)
            return redirect(form.next_url() or (link_to(result) if result else back))
    context = {"form": form, "title": form.title, "target": target, "back": form.next_url() or back}
    return render(request, form.template_name_page, context, status=400 if form.errors else 200)


def _prefilled(request: HttpRequest) -> dict[str, str]:
    return {name: value.replace("\0", "") for name, value in request.GET.dict().items()}


def operation_paths(prefix: str, model: Any, forms: Mapping[str, type[OperationForm[Any]]]) -> list[URLPattern]:
    """A page `<prefix><verb>/` for each form, named `<model>-<verb>`. The prefix's parameter finds the target."""

    def view(form_class: type[OperationForm[Any]]) -> Callable[..., HttpResponse]:
        @never_cache
        def serve(request: UserRequest, **lookup: Any) -> HttpResponse:
            target = model.objects.fetch(request.user, **lookup)
            back = target.get_absolute_url()
            return operate(request, form_class, target, back=back, link_to=lambda made: made.get_absolute_url())

        return serve

    patterns = []
    for verb, form_class in forms.items():
        name = f"{model._meta.model_name}-{verb}"
        FORMS_BY_URL_NAME[name] = form_class
        patterns.append(path(f"{prefix}{verb}/", view(form_class), name=name))
    return patterns


def form_path(route: str, name: str, form_class: type[OperationForm[None]]) -> URLPattern:
    """The page of an operation that has no target."""

    @never_cache
    def serve(request: UserRequest) -> HttpResponse:
        return operate(request, form_class, None, back=path_to("home"), link_to=lambda made: made.get_absolute_url())

    FORMS_BY_URL_NAME[name] = form_class
    return path(route, serve, name=name)


def paginate(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int = PAGE_SIZE) -> Page[Any]:
    page = ByIds(rows, size).get_page(request.GET.get("page"))
    page.object_list = list(page.object_list)
    return page


def search_term(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:200]


def enter_workspace(request: UserRequest, workspace: Workspace) -> None:
    """Make it the one that the switcher shows, now and on later pages."""
    if request.user.rights.has(Right.VIEW, workspace.pk) and request.session.get("workspace") != workspace.pk:
        request.session["workspace"] = workspace.pk


def overseen_workspace(request: UserRequest, slug: str) -> Workspace:
    workspace = Workspace.objects.select_related("organization").fetch(request.user, slug=slug)
    if not workspace.is_overseen_by(request.user):
        raise PermissionDenied(_("Only a member of the workspace may do this."))
    enter_workspace(request, workspace)
    return workspace
