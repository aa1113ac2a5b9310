from pathlib import Path
from typing import Any, cast

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files import File
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.http import Http404

from topics.models import Cluster
from topics.relays.agent.documents import MAX_FILE_BYTES
from topics.relays.agent.services import import_agent
from workspaces.base.uploads import Upload
from workspaces.errors import ConflictError, why
from workspaces.models import Workspace
from workspaces.services.roles import find_user
from workspaces.text import folded


def _upload(path: Path) -> Upload:
    with path.open("rb") as file:
        return Upload.of(cast(Any, File(file, path.name)), MAX_FILE_BYTES)


class Command(BaseCommand):
    help = "Import kafka-msg-agent's rest-consumer.xml as stopped pushes."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--user", required=True, help="a developer or owner of the workspace, as whom to act")
        parser.add_argument("--workspace", required=True)
        parser.add_argument("--cluster", help="(default: the default one)")
        parser.add_argument("--definitions", type=Path, nargs="+", default=[], help=".thrift or metadata XML files")
        parser.add_argument("--preview", action="store_true", help="say what would happen, and change nothing")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            actor = find_user(options["user"])
            outcome = import_agent(
                actor=actor,
                workspace=Workspace.objects.fetch(actor, slug=folded(options["workspace"])),
                cluster=options["cluster"] and Cluster.objects.fetch(actor, slug=folded(options["cluster"])),
                file=_upload(options["file"]),
                definitions=list(map(_upload, options["definitions"])),
                preview=options["preview"],
            )
        except Http404:
            raise CommandError("The user sees no such workspace or cluster.") from None
        except (ValidationError, PermissionDenied, ConflictError, OSError) as error:
            raise CommandError(why(error)) from None
        ending = "This was a preview." if options["preview"] else "Imported. Stop the agent, then start the pushes."
        self.stdout.write("\n".join([*outcome.lines(), ending]))
