from importlib import import_module

from django.apps import AppConfig


class ProgressConfig(AppConfig):
    name = "topics.progress"

    def ready(self) -> None:
        import_module("topics.progress.receivers")
