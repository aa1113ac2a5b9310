from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from workspaces import audit_trail, forms
from workspaces.base.admin import ServiceAdmin
from workspaces.base.pages import UserRequest
from workspaces.models import AuditEntry, Organization, Token, User, Workspace
from workspaces.rights import Right
from workspaces.signals import impact_of


class MembersAdmin(ServiceAdmin):
    search_fields = ["slug", "name"]
    change_form_outer_after_template = "workspaces/admin_members.html"

    def detail_context(self, request: UserRequest, instance: Any) -> dict[str, Any]:
        return {"members": instance.members.select_related("user")}


@admin.register(User)
class UserAdmin(ServiceAdmin):
    creator = forms.UserCreateForm
    operations = {"edit": forms.UserEditForm, "password": forms.SetPasswordForm}
    list_display = ["username", "name", "email", "is_active", "platform_admin", "is_auditor"]
    list_filter = ["is_active", "is_auditor"]
    search_fields = ["username", "name", "email"]
    ordering = ["username"]
    fields = readonly_fields = [*list_display, "last_login", "created_at"]

    change_form_outer_after_template = "workspaces/admin_user.html"

    def detail_context(self, request: UserRequest, instance: Any) -> dict[str, Any]:
        return {"secrets": impact_of(instance), "tokens": Token.objects.for_user(request.user).filter(user=instance)}

    @admin.display(description=_("platform admin"), boolean=True, ordering="is_superuser")
    def platform_admin(self, user: User) -> bool:
        return user.is_superuser


@admin.register(Organization)
class OrganizationAdmin(MembersAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    creator = forms.OrganizationCreateForm
    operations = {
        "edit": forms.OrganizationEditForm,
        "set-member": forms.OrganizationMemberForm,
        "remove-member": forms.OrganizationRemoveForm,
    }
    list_display = ["slug", "name", "created_at"]
    fields = ["slug", "name", "description"]


@admin.register(Workspace)
class WorkspaceAdmin(MembersAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    creator = forms.WorkspaceCreateForm
    operations = forms.WORKSPACE_OPERATIONS
    list_display = ["slug", "name", "organization", "created_at"]
    list_filter = [("organization", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["organization"]
    fields = ["slug", "name", "organization", "description"]


class SeenValues(admin.AllValuesFieldListFilter):
    """The choices of both filters come from one pass over the trail."""

    def __init__(self, field: Any, request: Any, params: Any, model: Any, model_admin: Any, field_path: str) -> None:
        super().__init__(field, request, params, model, model_admin, field_path)
        if not hasattr(request, "seen_values"):
            request.seen_values = (
                model_admin.get_queryset(request).order_by().values("object_type", "action").distinct()
            )
        self.lookup_choices: Any = sorted({each[field_path] for each in request.seen_values})


@admin.register(AuditEntry)
class AuditAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION, Right.MANAGE_SOURCE)
    actions = ["export"]
    list_before_template = "workspaces/admin_audit.html"
    list_display = ["at", "actor", "action", "object_name", "workspace", "change"]
    list_filter = ["at", ("object_type", SeenValues), ("action", SeenValues)]
    search_fields = ["object_name", "=actor", "=workspace", "=party"]
    fields = readonly_fields = [*list_display, "party", "object_type", "object_id", "comment"]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup == "object_id" or super().lookup_allowed(lookup, value, request)

    @admin.display(description=_("change"))
    def change(self, entry: AuditEntry) -> str:
        return render_to_string("workspaces/audit_change.html", {"entry": entry})

    @admin.action(description=_("Export as CSV"), permissions=["view"])
    def export(self, request: UserRequest, entries: QuerySet[AuditEntry]) -> HttpResponseBase:
        return audit_trail.export(entries)
