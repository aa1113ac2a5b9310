from typing import Any

from django.contrib import admin
from django.db.models import Count
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from market.forms.assets import DelistForm, DeprecateForm, DescribeAssetForm, ListForm, ReprieveForm
from market.forms.sources import AddManagerForm, RemoveManagerForm, SourceCreateForm, SourceEditForm, TermForm
from market.forms.subscriptions import RevokeForm
from market.models import Asset, AssetSource, Subscription
from workspaces.admin import MembersAdmin
from workspaces.base.admin import ServiceAdmin
from workspaces.base.pages import UserRequest
from workspaces.rights import Right
from workspaces.templatetags.texts import markdown

_TABS = (Asset.State.AWAITING_LISTING, Asset.State.LISTED, Asset.State.DELISTED, Asset.State.UNAVAILABLE)


@admin.register(AssetSource)
class SourceAdmin(MembersAdmin):
    open_to = (Right.MANAGE_SOURCE,)
    creator = SourceCreateForm
    operations = {
        "edit": SourceEditForm,
        "term": TermForm,
        "set-member": AddManagerForm,
        "remove-member": RemoveManagerForm,
    }
    list_display = ["slug", "name", "created_at"]
    fields = ["slug", "name", "description", "max_term_days"]


@admin.register(Asset)
class AssetAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_SOURCE,)
    operations = {
        "list": ListForm,
        "delist": DelistForm,
        "describe": DescribeAssetForm,
        "deprecate": DeprecateForm,
        "reprieve": ReprieveForm,
    }
    row_operations = ("list", "delist")
    list_display = ["name", "publisher", "source", "permission", "state_badge", "review_subscriptions"]
    list_filter = ["state", ("source", admin.RelatedOnlyFieldListFilter), "permission"]
    list_select_related = ["topic__workspace__organization", "source"]
    list_before_template = "market/admin_tabs.html"
    search_fields = ["topic__name", "description"]
    fields = readonly_fields = [*list_display, "require_review", "about", "tags", "approved_at", "listed_at", "ends_at"]
    change_form_outer_after_template = "market/admin_subscriptions.html"

    def changelist_view(self, request: UserRequest, extra_context: Any = None) -> HttpResponse:
        counts = dict(self.get_queryset(request).values_list("state").annotate(Count("pk")).order_by())
        tabs = [(state.value, state.label, counts.get(state, 0)) for state in _TABS]
        return super().changelist_view(request, {"state_tabs": tabs, "total": sum(counts.values())})

    def detail_context(self, request: UserRequest, instance: Any) -> dict[str, Any]:
        running = Subscription.objects.for_admin(request.user).filter(asset=instance, state__in=["active", "pending"])
        return {"subscriptions": running.select_related("workspace", "asset", "grant").order_by("-pk")[:200]}

    @admin.display(description=_("topic"), ordering="topic__name")
    def name(self, asset: Asset) -> str:
        return asset.topic.name

    @admin.display(description=_("description"))
    def about(self, asset: Asset) -> str:
        page = format_html('<a href="{}">{}</a>', asset.get_absolute_url(), _("See its page, fields and attachments"))
        return format_html('<div class="tm-prose">{}<p>{}</p></div>', markdown(asset.description), page)

    @admin.display(description=_("publisher"))
    def publisher(self, asset: Asset) -> str:
        return f"{asset.topic.workspace.organization.name} / {asset.topic.workspace.name}"


@admin.register(Subscription)
class SubscriptionAdmin(ServiceAdmin):
    open_to = (Right.MANAGE_SOURCE,)
    operations = {"revoke": RevokeForm}
    row_operations = ("revoke",)
    list_display = ["name", "subscriber", "permission", "state_badge", "on_kafka", "created_at"]
    list_filter = ["state", "permission"]
    list_select_related = ["asset__topic", "workspace__organization", "grant"]
    search_fields = ["asset__topic__name", "=workspace__slug"]
    fields = readonly_fields = [*list_display, "ips", "groups", "expires_at", "reason", "request", "comment"]

    @admin.display(description=_("topic"), ordering="asset__topic__name")
    def name(self, subscription: Subscription) -> str:
        return subscription.asset.topic.name

    @admin.display(description=_("subscriber"), ordering="workspace__slug")
    def subscriber(self, subscription: Subscription) -> str:
        return f"{subscription.workspace.organization.name} / {subscription.workspace}"

    @admin.display(description=_("on Kafka"))
    def on_kafka(self, subscription: Subscription) -> str:
        if subscription.grant and subscription.grant.still_allowed_by:
            return render_to_string("topics/loophole.html", {"grant": subscription.grant})
        return self.sync_badge(subscription.grant) if subscription.grant else "-"
