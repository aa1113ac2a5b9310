from importlib import import_module

from django.apps import AppConfig


class ReassignmentConfig(AppConfig):
    name = "topics.reassignment"

    def ready(self) -> None:
        import_module("topics.reassignment.kinds")
        import_module("topics.reassignment.receivers")
