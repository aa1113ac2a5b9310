from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RelaysConfig(AppConfig):
    name = "topics.relays"
    verbose_name = _("Relays")

    def ready(self) -> None:
        import_module("topics.relays.kinds")
        import_module("topics.relays.receivers")
