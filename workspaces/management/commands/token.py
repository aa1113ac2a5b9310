from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from workspaces.services.accounts import issue_token
from workspaces.services.roles import find_user


class Command(BaseCommand):
    help = "Print a new API token for a user. It can't be shown again."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--name", default="command line")
        parser.add_argument(
            "--days", type=int, choices=range(1, 3651), metavar="N", help="until it expires (default: never)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            user = find_user(options["user"])
        except ValidationError as error:
            raise CommandError(error.messages[0]) from None
        expires_at = options["days"] and timezone.now() + timedelta(days=options["days"])
        self.stdout.write(issue_token(actor=None, user=user, name=options["name"][:100], expires_at=expires_at))
