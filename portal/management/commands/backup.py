from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from portal.backups import back_up


class Command(BaseCommand):
    help = "Write the whole database, attachments included, to one file. The portal may be running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["file"].exists():
            raise CommandError(f"{options['file']} exists. Choose another name.")
        try:
            back_up(options["file"])
        except OSError as error:
            raise CommandError(f"Can't write {options['file']}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {options['file']}. It holds no key, and a restore needs the encryption key too.")
