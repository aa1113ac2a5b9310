from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from topics.adoption.forms import AdoptForm, StartForm
from topics.adoption.services import progress
from topics.forms import access, clusters, config, credentials
from topics.forms.restoring import ReviewForm
from topics.models import Adoption, ApplicationPrefix, Cluster, Credential, Grant, Topic
from topics.services import clusters as cluster_services
from workspaces.base.admin import ServiceAdmin, badge
from workspaces.base.pages import UserRequest
from workspaces.errors import UnavailableError
from workspaces.rights import Right

_BY_CLUSTER = ("cluster", admin.RelatedOnlyFieldListFilter)


@admin.register(Cluster)
class ClusterAdmin(ServiceAdmin):
    creator = clusters.RegisterForm
    operations = {
        "review": ReviewForm,
        "test": clusters.TestForm,
        "edit": clusters.EditForm,
        "policy": clusters.PolicyForm,
        "registry": clusters.RegistryForm,
        "set-endpoint": clusters.EndpointForm,
        "remove-endpoint": clusters.RemoveEndpointForm,
        "quota": clusters.QuotaForm,
        "principal": clusters.PrincipalForm,
        "adopt": AdoptForm,
        "remove": clusters.RemoveForm,
    }
    in_sections = ("set-endpoint", "remove-endpoint", "quota", "principal")
    list_display = ["slug", "name", "health", "brokers", "bootstrap_servers", "is_default"]
    readonly_fields = ["health"]
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "slug",
                    "name",
                    "description",
                    "health",
                    "problem",
                    "kafka_id",
                    "brokers",
                    "is_default",
                    "external_users",
                    "matches_cidr",
                ]
            },
        ),
        (
            _("The portal's connection"),
            {"fields": ["bootstrap_servers", "security_protocol", "sasl_mechanism", "username", "registry_url"]},
        ),
        (_("Policy"), {"fields": list(clusters.PolicyForm.base_fields)}),
    ]
    change_form_outer_after_template = "topics/admin_cluster.html"

    def detail_context(self, request: UserRequest, instance: Any) -> dict[str, Any]:
        context = {"endpoints": instance.endpoints.all(), "quotas": instance.quotas.select_related("workspace")}
        if instance.external_users:
            context["principals"] = instance.credentials.current().select_related("workspace").defer("ledger")
        if instance.observe_only:
            try:
                context["writes"] = cluster_services.pending_writes(actor=request.user, cluster=instance)
            except UnavailableError as error:
                context["writes_problem"] = error
        return context

    @admin.display(description=_("state"))
    def health(self, cluster: Cluster) -> str:
        if cluster.problem:
            return badge("failed", _("Unreachable"))
        return badge("wait", _("Observe only")) if cluster.observe_only else badge("active", _("Reachable"))


@admin.register(Topic)
class TopicAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    operations = config.DRIFT_OPERATIONS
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
    fields = readonly_fields = [
        *list_display,
        "sync_error",
        "ips",
        "groups",
        "expires_at",
        "approved_by",
        "still_allowed_by",
    ]


@admin.register(Credential)
class CredentialAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    operations = credentials.OPERATIONS
    list_display = ["username", "workspace", "cluster", "state_badge", "sync_badge", "created_at"]
    list_filter = ["state", "sync", _BY_CLUSTER]
    list_select_related = ["workspace", "cluster"]
    search_fields = ["username"]
    fields = readonly_fields = [*list_display, "sync_error", "origin", "retire_at", "quota"]


@admin.register(ApplicationPrefix)
class PrefixAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_ORGANIZATION,)
    operations = {"end": access.EndPrefixForm}
    list_display = ["prefix", "workspace", "cluster", "state_badge", "created_at"]
    list_filter = ["state", _BY_CLUSTER]
    list_select_related = ["workspace", "cluster"]
    search_fields = ["prefix", "=workspace__slug"]
    fields = readonly_fields = [*list_display, "problem", "topics"]


@admin.register(Adoption)
class AdoptionAdmin(ServiceAdmin):
    operations = {"start": StartForm}
    list_display = ["__str__", "state_badge", "actor", "created_at"]
    list_select_related = ["cluster", "actor"]
    list_before_template = "topics/admin_adoptions.html"

    def changelist_view(self, request: UserRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"clusters": Cluster.objects.for_user(request.user)})

    def detail_view(self, request: UserRequest, object_id: int) -> HttpResponse:
        adoption = self.fetch(request, object_id)
        found = progress(adoption)
        context = {"title": _("Adoption"), "adoption": adoption, "progress": found, "waiting": bool(found["step"])}
        return render(request, "topics/adoption.html", context | {"preview": adoption.preview})
