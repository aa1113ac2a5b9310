import json
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from portal.keys import require_right_key
from portal.local import StartError, bootstrap, demo
from portal.local.kafka import EmbeddedKafka
from topics.models import Cluster
from topics.sync.apply import apply
from workspaces.models import Organization, User
from workspaces.writes import exclusive


class Command(BaseCommand):
    help = "Migrate the database, and make the first admin if there are no users. `topicmarket up` runs this."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--kafka", action="store_true", help="wait for the embedded Kafka, and register it")
        parser.add_argument("--demo", action="store_true", help="add the demo's people and topics")

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", verbosity=0, skip_checks=True)
        try:
            require_right_key()
            password = bootstrap.ensure_admin()
            if password and not options["demo"]:
                self.stdout.write(f"Sign in as admin, with the password {password}")
                self.stdout.write("It is shown only this once. `topicmarket changepassword admin` sets another.")
            elif password:
                self._remember({"admin": password})
            self.stdout.flush()
            if options["kafka"]:
                kafka = EmbeddedKafka.load(settings.DATA_DIR / "kafka")
                bootstrap.await_brokers(kafka)
                cluster = bootstrap.register_local(kafka)
                if options["demo"]:
                    self._demo(cluster)
        except (StartError, ImproperlyConfigured, ValidationError) as error:
            raise CommandError(error) from None

    def _demo(self, cluster: Cluster) -> None:
        passwords = self._remember({})
        if "curator" not in passwords or not User.objects.filter(username="curator").exists():
            if User.objects.count() > 1 or Organization.objects.exists():
                raise StartError("This data folder is in real use. Give the demo its own, with --data DIR.")
            with exclusive():  # all or nothing; no other process is running yet
                passwords = self._remember(demo.seed())
        apply(cluster.pk)
        self.stdout.write("Sign in as one of these:")
        for username, (_, role) in demo.CAST.items():
            self.stdout.write(f"  {username:<14}{passwords.get(username, '(as you set it)'):<27}{role}")

    def _remember(self, new: dict[str, str]) -> dict[str, str]:
        """The demo's passwords are kept, so that each start can print them."""
        path = settings.DATA_DIR / "demo-passwords.json"
        passwords = (json.loads(path.read_text()) if path.exists() else {}) | new
        if new:
            path.write_text(json.dumps(passwords, indent=2))
        return passwords
