"""The Celery application, and the commands that run its worker and its scheduler."""

import gc
import os
from typing import Any

from celery import Celery, signals

_WITH_TASKS = ("approvals", "topics", "topics.sync", "topics.progress", "topics.query", "topics.reassignment", "market")
app = Celery("topicmarket", include=[f"{package}.tasks" for package in _WITH_TASKS])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.setup_logging.connect
def _keep_djangos_logging(**_: Any) -> None:
    """Having a receiver is what stops Celery from setting up its own."""


@signals.worker_ready.connect
def _freeze(**_: Any) -> None:
    gc.freeze()


def run_worker(queues: str, extra: list[str]) -> None:
    """On threads, since tasks mostly wait for Kafka: a dead cluster then ties up a thread, not a process."""
    if queues == "background":
        os.nice(10)  # a sweep or a poll gives way to pages and approvals
    options = ["--queues", queues, "--hostname", f"{queues.replace(',', '+')}@%h", "--pool", "threads"]
    app.start(["--quiet", "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat", *extra])


def run_beat(extra: list[str]) -> None:
    app.start(["--quiet", "beat", "--scheduler", "celery.beat:Scheduler", *extra])
