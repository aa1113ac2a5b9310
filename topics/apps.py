from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TopicsConfig(AppConfig):
    name = "topics"
    verbose_name = _("Kafka")

    def ready(self) -> None:
        import_module("topics.kinds")
        import_module("topics.receivers")
