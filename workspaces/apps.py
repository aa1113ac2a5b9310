from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class WorkspacesConfig(AppConfig):
    name = "workspaces"
    verbose_name = _("People")

    def ready(self) -> None:
        from workspaces.append_only import guard_audit_trail

        post_migrate.connect(guard_audit_trail, sender=self)
