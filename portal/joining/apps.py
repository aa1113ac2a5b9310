from importlib import import_module

from django.apps import AppConfig


class JoiningConfig(AppConfig):
    name = "portal.joining"

    def ready(self) -> None:
        import_module("portal.joining.kinds")
