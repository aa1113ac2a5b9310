"""Running child processes: restarting those that die, and leaving none behind."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

_GRACE_SECONDS = 8
_STEADY_SECONDS = 30
_PR_SET_PDEATHSIG = 1


def _end_with_parent() -> None:
    """So that even `kill -9` on the supervisor leaves nothing running."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


@dataclass
class Child:
    name: str
    command: list[str]
    log: Path | None = None  # None: the terminal
    pause: float = 0.0  # before the next restart; it grows while the child keeps dying
    due: float | None = None

    def start(self) -> None:
        with self.log.open("ab") if self.log else contextlib.nullcontext() as output:
            # In its own session, Ctrl-C reaches only the supervisor, and its own children can be found.
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=_end_with_parent,
            )
        self.started, self.due = time.monotonic(), None

    def kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def tend(self) -> None:
        now = time.monotonic()
        if self.due is not None:
            if now >= self.due:
                self.start()
        elif (status := self.process.poll()) is not None:
            self.kill_group()
            self.pause = 0.2 if now - self.started > _STEADY_SECONDS else min(self.pause * 2 or 0.2, 15)
            self.due = now + self.pause
            where = f" Its log is {self.log}." if self.log else ""
            print(f"{self.name} stopped with status {status}; starting it again.{where}", file=sys.stderr, flush=True)


class Supervisor:
    def __init__(self) -> None:
        self.children: list[Child] = []

    def __enter__(self) -> Self:
        return self

    def start(self, name: str, command: list[str], log: Path | None = None) -> Child:
        child = Child(name, command, log)
        child.start()
        self.children.append(child)
        return child

    def tend(self, seconds: float) -> None:
        for child in self.children:
            child.tend()
        time.sleep(seconds)

    def __exit__(self, *_: object) -> None:
        running = [child for child in self.children if child.due is None]
        try:
            for child in running:
                child.process.terminate()
            deadline = time.monotonic() + _GRACE_SECONDS
            while time.monotonic() < deadline and any(child.process.poll() is None for child in running):
                time.sleep(0.05)
        finally:  # a second Ctrl-C cuts the wait short
            for child in running:
                child.kill_group()
