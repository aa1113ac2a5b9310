"""The Celery application, and the commands that run its worker and its scheduler."""

import gc
import os
import threading
from typing import Any

from celery import Celery, beat, signals
from django.db import close_old_connections, connection
from django.utils.module_loading import import_string

_SCHEDULER = "portal.scheduler.Scheduler"
_WITH_TASKS = (
    "portal.accounts",
    "portal",
    "approvals",
    "topics",
    "topics.sync",
    "topics.progress",
    "topics.query",
    "topics.reassignment",
    "market",
)
app = Celery("topicmarket", include=[f"{package}.tasks" for package in _WITH_TASKS])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.setup_logging.connect
def _keep_djangos_logging(**_: Any) -> None:
    """Having a receiver is what stops Celery from setting up its own."""


@signals.task_prerun.connect
def _drop_broken_connections(**_: Any) -> None:
    if not connection.in_atomic_block:
        close_old_connections()


@signals.worker_ready.connect
def spare_the_collector(**_: Any) -> None:
    gc.freeze()
    gc.set_threshold(100_000)  # a poll or a sweep makes that many objects, and next to no cycles


def run_worker(queues: str, extra: list[str], *, with_beat: bool) -> None:
    """On threads, since tasks mostly wait for Kafka: a dead cluster then ties up a thread, not a process."""
    if queues == "background":
        os.nice(10)  # a sweep or a poll gives way to pages and approvals
    if with_beat:
        signals.worker_ready.connect(_start_beat)
    options = ["--queues", queues, "--hostname", f"{queues.replace(',', '+')}@%h", "--pool", "threads"]
    _run("worker", [*options, "--without-gossip", "--without-mingle", "--without-heartbeat", *extra])


def _start_beat(**_: Any) -> None:
    """A thread, where Celery's own --beat would take the memory of another process."""
    threading.Thread(
        target=beat.Service(app, scheduler_cls=import_string(_SCHEDULER)).start, name="beat", daemon=True
    ).start()


def run_beat(extra: list[str]) -> None:
    _run("beat", ["--scheduler", _SCHEDULER, *extra])


def _run(command: str, arguments: list[str]) -> None:
    """`app.start` would load all of Celery's commands, and their interactive shell takes 9 MB."""
    context = import_string("celery.bin.base.CLIContext")(app, no_color=False, workdir=None, quiet=True)
    import_string(f"celery.bin.{command}.{command}").main(arguments, f"topicmarket {command}", obj=context)
