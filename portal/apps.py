from django.apps import AppConfig
from django.contrib.admin.apps import SimpleAdminConfig


class PortalConfig(AppConfig):
    name = "portal"
    default = True


class AdminConfig(SimpleAdminConfig):
    """The admin's modules are loaded with the URLs, so that workers go without them."""

    default = False
    default_site = "portal.admin_site.PortalSite"
