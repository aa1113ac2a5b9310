"""The one shell around the pages and the admin: Unfold's look, and a navigation that follows the roles."""

from functools import cache, cached_property
from typing import Any, NamedTuple

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest
from django.templatetags.static import static
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.settings import get_config

from approvals.models import count_awaiting, count_unread
from market.models import Asset
from workspaces.links import path_to
from workspaces.models import Pulse, User, Workspace
from workspaces.prepared import prepared_count
from workspaces.rights import Right

_BLUE = ("eff6ff", "dbeafe", "bfdbfe", "93c5fd", "60a5fa", "3b82f6", "2563eb", "1d4ed8", "1e40af", "1e3a8a", "172554")
_ADMIN_PAGES = (
    ("market.Asset", "inventory_2", _("Assets")),
    ("market.Subscription", "link", _("Subscriptions")),
    ("market.AssetSource", "shelves", _("Asset sources")),
    ("topics.Cluster", "dns", _("Cluster settings")),
    ("topics.Topic", "stream", _("All topics")),
    ("topics.Grant", "verified_user", _("Grants")),
    ("topics.Credential", "vpn_key", _("Credentials")),
    ("topics.ApplicationPrefix", "deployed_code", _("Application prefixes")),
    ("topics.Adoption", "move_to_inbox", _("Moving in")),
    ("relays.Relay", "alt_route", _("All relays")),
    ("relays.AllowedHost", "public", _("Push hosts")),
    ("approvals.Request", "assignment", _("All requests")),
    ("workspaces.Organization", "apartment", _("Organizations")),
    ("workspaces.Workspace", "workspaces", _("Workspaces")),
    ("workspaces.User", "person", _("Users")),
    ("workspaces.AuditEntry", "history", _("Audit trail")),
)
_to_list = prepared_count(lambda ids: Asset.objects.filter(source__in=ids, state=Asset.State.AWAITING_LISTING))


class Link(NamedTuple):
    label: StrOrPromise
    icon: str
    url: str
    waiting: int = 0


class Navigation:
    """Lazy, so that a fragment of a page pays for none of it."""

    def __init__(self, request: HttpRequest, user: User) -> None:
        self.request = request
        self.user = user

    @cached_property
    def workspaces(self) -> list[Workspace]:
        return list(Workspace.objects.for_user(self.user).where(self.user, Right.VIEW).select_related("organization"))

    @cached_property
    def workspace(self) -> Workspace | None:
        chosen = [each for each in self.workspaces if each.pk == self.request.session.get("workspace")]
        return next(iter(chosen or self.workspaces), None)

    def missing_processes(self) -> list[Pulse.Role]:
        return Pulse.missing() if self.user.rights.platform_admin else []

    @cached_property
    def to_decide(self) -> int:
        return count_awaiting(self.user)

    @cached_property
    def to_list(self) -> int:
        return _to_list(self.user.rights.ids(Right.MANAGE_SOURCE))

    @cached_property
    def main(self) -> list[Link]:
        rights = self.user.rights
        member = bool(rights.ids(Right.VIEW))
        decides = self.to_decide or rights.platform_admin or any(map(rights.ids, _DECIDING))
        unread = count_unread(self.user)
        links = [
            Link(_("Home"), "home", path_to("home")),
            Link(_("Marketplace"), "storefront", path_to("marketplace")),
            member and Link(_("My Subscriptions"), "subscriptions", path_to("subscriptions")),
            (rights.sees_all or bool(rights.ids(Right.BELONG)))
            and Link(_("Consumer progress"), "monitoring", path_to("all-progress")),
            (rights.sees_all or bool(rights.ids(Right.BELONG))) and Link(_("Clusters"), "lan", path_to("clusters")),
            Link(_("My Requests"), "outgoing_mail", path_to("requests")),
            decides and Link(_("Pending Approvals"), "approval", path_to("approvals"), self.to_decide),
            (rights.sees_all or bool(rights.ids(Right.OWN) or rights.ids(Right.MANAGE_SOURCE)))
            and Link(_("Access review"), "fact_check", path_to("access-review")),
            Link(_("Notifications"), "notifications", path_to("notifications"), unread),
        ]
        return [link for link in links if isinstance(link, Link)]

    @cached_property
    def in_workspace(self) -> list[Link]:
        if self.workspace is None:
            return []
        slug = self.workspace.slug
        develops = self.user.rights.has(Right.DEVELOP, self.workspace.pk)
        links = [
            Link(_("Topics"), "stream", path_to("topics", slug)),
            develops and Link(_("Connection"), "key", path_to("connection", slug)),
            Link(_("Relays"), "alt_route", path_to("relays", slug)),
            Link(_("Lineage"), "account_tree", path_to("lineage", slug)),
            Link(_("Alerts"), "notifications_active", path_to("alerts", slug)),
            Link(_("Applications"), "deployed_code", path_to("applications", slug)),
            Link(_("Why am I denied?"), "troubleshoot", path_to("why-denied", slug)),
            Link(_("Members"), "group", path_to("workspace", slug)),
            Link(_("Activity"), "history", f"{path_to('audit')}?workspace={self.workspace.slug}"),
        ]
        return [link for link in links if isinstance(link, Link)]

    @cached_property
    def administration(self) -> list[Link]:
        manages = self.user.rights.ids(Right.MANAGE_SOURCE)
        links = [Link(_("Overview"), "dashboard", path_to("admin:index"))] if manages else []
        for label, icon, title in _ADMIN_PAGES if self.user.is_staff else ():
            model_admin: Any = admin.site.get_model_admin(apps.get_model(label))
            if model_admin.has_view_permission(self.request):
                count = self.to_list if model_admin.model is Asset else 0
                links.append(Link(title, icon, model_admin.list_url(), count))
        if self.user.rights.sees_all or self.user.rights.ids(Right.MANAGE_ORGANIZATION):
            links.append(Link(_("Changed by hand"), "difference", path_to("drift")))
        return links

    @cached_property
    def active_url(self) -> str | None:
        """The link with the longest path that leads to this page."""
        path = self.request.path
        if self.workspace and (path.startswith(("/topics/", "/grants/")) or path.endswith("/new-topic/")):
            path = self.in_workspace[0].url
        elif self.workspace and (path.startswith(("/relays/", "/dead-letters/")) or path.endswith(_RELAY_FORMS)):
            path = path_to("relays", self.workspace.slug)
        urls = [link.url for link in (*self.main, *self.in_workspace, *self.administration)]
        leading = [url for url in urls if url == path or (url != "/" and path.startswith(url.partition("?")[0]))]
        return max(leading, key=len, default=None)


_RELAY_FORMS = ("/new-forward/", "/new-push/", "/ask-host/", "/import-agent/", "/thrift/")
_DECIDING = (Right.MANAGE_ORGANIZATION, Right.MANAGE_SOURCE, Right.OWN)


@cache
def _look() -> dict[str, Any]:
    unfold = get_config()
    primary = dict(zip(unfold["COLORS"]["primary"], (f"#{shade}" for shade in _BLUE), strict=True))
    return {
        "site_title": "Topic Market",
        "site_header": "Topic Market",
        "site_favicons": [{"rel": "icon", "href": static("portal/icon.svg"), "type": "image/svg+xml"}],
        "colors": unfold["COLORS"] | {"primary": primary},
        "form_classes": unfold["FORMS"]["classes"],
        "styles": [static(f"portal/{name}.css") for name in ("portal", "clusters", "relays")],
        "scripts": [static("portal/portal.js")],
        "border_radius": "6px",
        "show_history": True,
    }


def context(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if user is None or not user.is_authenticated:
        return _look()
    return _look() | {"has_permission": True, "is_nav_sidebar_enabled": True, "navigation": Navigation(request, user)}
