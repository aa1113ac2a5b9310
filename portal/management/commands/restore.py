from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from portal.backups import restore
from portal.environment import alone
from workspaces.text import stamp


class Command(BaseCommand):
    help = "Load a backup into an empty database. A SQLite database that is in the way is kept under another name."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with alone("Stop it first."):
                manifest = restore(options["file"])
        except OSError as error:
            raise CommandError(f"Can't read {options['file']}: {error.strerror}.") from None
        self.stdout.write(f"Restored the state of {stamp(manifest.made_at)}.")
        self.stdout.write("Every cluster is observe-only until a platform admin has reviewed it in the admin.")
