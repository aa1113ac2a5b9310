from django.contrib import admin

from topics.relays.forms import hosts, operating
from topics.relays.models import AllowedHost, Relay
from workspaces.base.admin import ServiceAdmin
from workspaces.rights import Right


@admin.register(Relay)
class RelayAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    operations = {"stop": operating.StopForm}
    list_display = ["name", "kind", "workspace", "source", "state_badge"]
    list_filter = ["kind", "state"]
    list_select_related = ["workspace", "source"]
    search_fields = ["name", "=workspace__slug", "source__name"]
    fields = readonly_fields = [*list_display, "problem", "group", "last_error", "created_at"]


@admin.register(AllowedHost)
class AllowedHostAdmin(ServiceAdmin):
    creator = hosts.AllowHostForm
    operations = {"end": hosts.EndHostForm}
    row_operations = ("end",)
    list_display = ["host", "workspace", "state_badge", "created_at"]
    list_filter = ["state"]
    list_select_related = ["workspace"]
    search_fields = ["host"]
    fields = readonly_fields = list_display
