from copy import copy
from typing import Any

from django.contrib import admin
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from approvals import forms
from approvals.deciders import may_decide
from approvals.kinds import KINDS
from approvals.models import Request
from approvals.presenting import RELATED, present
from workspaces.base.admin import ServiceAdmin
from workspaces.base.pages import UserRequest
from workspaces.prepared import prepared
from workspaces.rights import Right

_requests = prepared(lambda pk: Request.objects.filter(pk=pk))


class KindFilter(admin.ChoicesFieldListFilter):
    def __init__(self, field: Any, *args: Any, **kwargs: Any) -> None:
        labelled = copy(field)
        labelled.choices = [(code, kind.label) for code, kind in KINDS.items()]
        super().__init__(labelled, *args, **kwargs)


@admin.register(Request)
class RequestAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION, Right.MANAGE_SOURCE)
    operations = forms.OPERATIONS
    list_display = ["subject", "kind_label", "state_badge", "requester", "created_at", "decided_by"]
    list_filter = ["state", ("kind", KindFilter)]
    list_select_related = RELATED
    search_fields = ["subject", "=requester__username"]
    fields = readonly_fields = [*list_display, "facts", "reason", "decided_at", "comment"]

    def fetch(self, request: UserRequest, object_id: int) -> Any:
        """A decider is spared the search through all that they administer."""
        found = next(iter(_requests(object_id)), None)
        if found and self.has_view_permission(request) and may_decide(request.user, found):
            return found
        return super().fetch(request, object_id)

    @admin.display(description=_("kind"), ordering="kind")
    def kind_label(self, request: Request) -> str:
        return str(request.handler.label)

    @admin.display(description=_("details"))
    def facts(self, request: Request) -> str:
        return format_html_join("", "<div>{}: {}</div>", present([request])[0].facts)
