from typing import Any

from django.core.management.base import BaseCommand

from portal.local import traffic


class Command(BaseCommand):
    help = "Send and read the demo's traffic. `topicmarket demo` runs this."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        traffic.run()
