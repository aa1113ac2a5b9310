"""Celery's scheduler, which also takes the pulse of the workers."""

import logging
import time
from typing import Any

from celery import beat
from django.db import DatabaseError, InterfaceError, close_old_connections
from kombu.exceptions import OperationalError

from workspaces.models import Pulse

logger = logging.getLogger(__name__)


class Scheduler(beat.Scheduler):
    """It keeps no file, since each task is safe to run early or twice."""

    _pulse_at = 0.0

    def tick(self, *args: Any, **kwargs: Any) -> float:
        if time.monotonic() >= self._pulse_at:
            self._pulse_at = time.monotonic() + Pulse.SECONDS
            try:
                close_old_connections()
                Pulse.give(Pulse.Role.BEAT)
                for queue in (Pulse.Role.APPLY.value, Pulse.Role.BACKGROUND.value):
                    self.app.send_task("portal.pulse", (queue, time.time()), queue=queue, expires=60, retry=False)
            except (DatabaseError, InterfaceError, OperationalError) as error:
                logger.warning("The scheduler could not take the pulse: %s", error)
        return float(super().tick(*args, **kwargs))
