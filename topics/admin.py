from typing import Any

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from topics.forms import access, clusters, topics
from topics.models import Cluster, Credential, Grant, Topic
from workspaces.base.admin import ServiceAdmin, badge
from workspaces.base.pages import UserRequest
from workspaces.rights import Right

_BY_CLUSTER = ("cluster", admin.RelatedOnlyFieldListFilter)


@admin.register(Cluster)
class ClusterAdmin(ServiceAdmin):
    creator = clusters.RegisterForm
    operations = {
        "test": clusters.TestForm,
        "edit": clusters.EditForm,
        "policy": clusters.PolicyForm,
        "set-endpoint": clusters.EndpointForm,
        "remove-endpoint": clusters.RemoveEndpointForm,
        "remove": clusters.RemoveForm,
    }
    list_display = ["slug", "name", "health", "brokers", "bootstrap_servers", "is_default"]
    readonly_fields = ["health"]
    fieldsets = [
        (None, {"fields": ["slug", "name", "description", "health", "problem", "kafka_id", "brokers", "is_default"]}),
        (
            _("The portal's connection"),
            {"fields": ["bootstrap_servers", "security_protocol", "sasl_mechanism", "username"]},
        ),
        (_("Policy"), {"fields": list(clusters.PolicyForm.base_fields)}),
    ]
    change_form_outer_after_template = "topics/admin_endpoints.html"

    def detail_context(self, request: UserRequest, instance: Any) -> dict[str, Any]:
        return {"endpoints": instance.endpoints.all()}

    @admin.display(description=_("state"))
    def health(self, cluster: Cluster) -> str:
        return badge("failed", _("Unreachable")) if cluster.problem else badge("active", _("Reachable"))


@admin.register(Topic)
class TopicAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    operations = topics.DRIFT_OPERATIONS
    list_display = ["name", "workspace", "cluster", "state_badge", "sync_badge", "partitions", "replicas"]
    list_filter = ["state", "sync", _BY_CLUSTER]
    list_select_related = ["workspace", "cluster"]
    search_fields = ["name", "=workspace__slug"]
    fields = readonly_fields = [*list_display, "sync_error", "description", "config", "drift", "kafka_id", "created_at"]


@admin.register(Grant)
class GrantAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    list_display = ["topic", "workspace", "kind", "permission", "sync_badge", "created_at", "ended_at"]
    list_filter = ["kind", "permission", "sync", _BY_CLUSTER]
    list_select_related = ["workspace", "topic"]
    search_fields = ["topic__name", "=workspace__slug"]
    fields = readonly_fields = [*list_display, "sync_error"]


@admin.register(Credential)
class CredentialAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    operations = {"retry": access.RetryCredentialForm}
    list_display = ["username", "workspace", "cluster", "state_badge", "sync_badge", "created_at"]
    list_filter = ["state", "sync", _BY_CLUSTER]
    list_select_related = ["workspace", "cluster"]
    search_fields = ["username"]
    fields = readonly_fields = [*list_display, "sync_error"]
