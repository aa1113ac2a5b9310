"""A relay's thread. Whatever fails, it starts afresh from what is committed."""

import logging
import time

from django.utils.translation import gettext as _

from topics.kafka.errors import KafkaError, Problem
from topics.relays.running import books
from topics.relays.running.forwarding import Forwarding
from topics.relays.running.session import HaltError, Job, Session
from topics.sync.reasons import explain

logger = logging.getLogger(__name__)
_REFUSALS = 4  # in a row. A new ACL reaches the brokers one by one.
_STEADY_SECONDS = 20


def keep_running(job: Job) -> None:
    wait, refusals = 0.0, 0
    while not job.stopping.wait(wait):
        began = time.monotonic()
        try:
            refused = _attempt(job)
            if time.monotonic() - began > _STEADY_SECONDS:
                wait, refusals = 0, 0
            refusals = refusals + 1 if refused else 0
            if refusals >= _REFUSALS and (reason := books.why_refused(job.relay)):
                books.halt(job.relay, reason)
        except Exception as error:
            logger.exception("The relay %s failed", job.relay.pk)
            job.tally.note(_("It failed, and starts again (%s).") % type(error).__name__)
        wait = min(wait * 2 or 0.2, 10)


def _attempt(job: Job) -> bool:
    """Whether it ended because Kafka refused it."""
    try:
        _session(job).run()
    except HaltError as error:
        books.halt(job.relay, str(error))
    except KafkaError as error:
        if error.problem == Problem.NOT_ALLOWED:
            return True
        job.tally.note(explain(error))
    return False


def _session(job: Job) -> Session:
    if job.relay.is_push:
        from topics.relays.running.pushing import Pushing  # a process with no push goes without the HTTP client

        return Pushing(job)
    return Forwarding(job)
