"""Handing work to Celery. It is loaded when it is first needed, which in a relay process may be never."""

from dataclasses import dataclass

from django.conf import settings
from django.db import connection, transaction
from django.utils.module_loading import import_string


@dataclass(frozen=True)
class _Job:
    task: str
    arguments: tuple[object, ...]

    def send(self) -> None:
        import_string(settings.TASK_APP).send_task(self.task, self.arguments, retry=False)


def send_on_commit(task: str, *arguments: object) -> None:
    """Once, however often the transaction asks. A broker that is down fails nothing: beat catches up on the work."""
    job = _Job(task, arguments)
    if not any(getattr(hook, "__self__", None) == job for _, hook, _ in connection.run_on_commit):
        transaction.on_commit(job.send, robust=True)
