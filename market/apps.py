from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class MarketConfig(AppConfig):
    name = "market"
    verbose_name = _("Marketplace")

    def ready(self) -> None:
        import_module("market.kinds")
        import_module("market.receivers")
