from typing import Any

from django.apps import AppConfig
from django.contrib.admin.apps import SimpleAdminConfig
from django.db.models.signals import class_prepared
from django.dispatch import receiver


@receiver(class_prepared)
def _spare_migrations(sender: Any, **_: Any) -> None:
    """Each state field listens for every later model. Migrating makes thousands of both, which have no transitions."""
    for field in sender._meta.local_fields if sender.__module__ == "__fake__" else ():
        if listener := getattr(field, "_collect_transitions", None):
            class_prepared.disconnect(listener)


class PortalConfig(AppConfig):
    name = "portal"
    default = True


class AdminConfig(SimpleAdminConfig):
    """The admin's modules are loaded with the URLs, so that workers go without them."""

    default = False
    default_site = "portal.admin_site.PortalSite"
