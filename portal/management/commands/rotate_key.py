import os
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from portal import environment
from portal.environment import ENCRYPTION_KEY
from portal.keys import reseal


class Command(BaseCommand):
    help = "Seal every stored secret with a new encryption key. docs/production.md has the steps."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        stored = environment.stored_keys()
        if stored.get(ENCRYPTION_KEY) != os.environ[ENCRYPTION_KEY]:
            if len(settings.ENCRYPTION_KEYS) < 2:
                raise CommandError(
                    f"First set {ENCRYPTION_KEY} to NEW,OLD for every process. `topicmarket keys` prints one."
                )
            self.stdout.write(
                f"{reseal()} secrets are sealed with the first key. Keep the old one only for old backups."
            )
            return
        with environment.alone("Stop it first."):
            new, old = environment.new_keys()[ENCRYPTION_KEY], settings.ENCRYPTION_KEYS
            settings.ENCRYPTION_KEYS = [new, *old]
            # The old keys stay, so that earlier backups open, and so that a crash just here loses nothing.
            environment.store_keys(stored | {ENCRYPTION_KEY: ",".join(settings.ENCRYPTION_KEYS)})
            self.stdout.write(
                f"{reseal()} secrets are sealed with a new key. keys.json keeps the old one, for old backups."
            )
