"""Processes that run `topics.kafka.sifting`. All threads share them, and they last only while one has use for them.

A `ProcessPoolExecutor` is slower, through its small pipes, and its processes outlive one that is killed.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

_MOST = 3  # more would only wait for the process that takes their results
_COMMAND = [sys.executable, "-P", "-m", "topics.kafka.sifting"]


class _Helper:
    """It answers in order, and ends with its input. If it dies, the answers that it owes are None."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self.process: Any = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, pipesize=2**20, start_new_session=True)
        self.owed: deque[Future[Any]] = deque()
        self._writing = threading.Lock()
        threading.Thread(target=self._listen, name="helper", daemon=True).start()

    def submit(self, job: object) -> Future[Any]:
        with self._writing:
            self.owed.append(future := Future[Any]())
            pickle.dump(job, self.process.stdin, 5)
            self.process.stdin.flush()
        return future

    def _listen(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                answer = pickle.load(self.process.stdout)  # noqa: S301
                self.owed.popleft().set_result(answer)
        self.process.kill()
        with self._writing, suppress(OSError), self.process:
            while self.owed:
                self.owed.popleft().set_result(None)


class Helpers:
    def __init__(self) -> None:
        self._running: list[_Helper] = []
        self._users, self._guard = 0, threading.Lock()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._guard:
            self._users += 1
        try:
            yield
        finally:
            with self._guard:
                self._users -= 1
                while self._running and not self._users:
                    self._running.pop().process.kill()

    def submit(self, *job: object) -> Future[Any]:
        """Raises an `OSError` or a `ValueError` if none can be started, or the one that it goes to has just died."""
        with self._guard:
            self._running = [each for each in self._running if each.process.returncode is None]
            while len(self._running) < min(os.cpu_count() or 1, _MOST):
                self._running.append(_Helper())
            helper = min(self._running, key=lambda each: len(each.owed))
        return helper.submit(job)


helpers = Helpers()
