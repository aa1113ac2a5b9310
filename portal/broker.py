"""The default task broker: Kombu's folder of files, made safe against torn reads, and with a doorbell.

The stock transport lets a worker take a file that is still being written, and finds new files by polling.
"""

import contextlib
import os
import select
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


def _open_bell(folder: Path, queue: str) -> int:
    """A named pipe. Opened for reading and writing, it never blocks and never reports an end."""
    path = folder / f"{queue}.bell"
    with contextlib.suppress(FileExistsError):
        os.mkfifo(path)
    return os.open(path, os.O_RDWR | os.O_NONBLOCK)


class Channel(filesystem.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:  # type: ignore[override]
        folder = Path(self.data_folder_out)
        draft = folder / f"{time.time_ns()}_{uuid.uuid4().hex}"
        draft.write_text(dumps(message))
        draft.rename(f"{draft}.{queue}.msg")
        bell = _open_bell(folder, queue)
        with contextlib.suppress(BlockingIOError):
            os.write(bell, b"!")
        os.close(bell)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            # Whoever removes the file has the task. One that a power cut left torn is dropped.
            with contextlib.suppress(FileNotFoundError, ValueError):
                text = path.read_bytes()
                path.unlink()
                return loads(text)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
    client: Any
    cycle: Any
    _callbacks: Any

    def __init__(self, client: Any, **kwargs: Any) -> None:
        super().__init__(client, **kwargs)
        self._bells: dict[str, int] = {}

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        for queue in self._callbacks.keys() - self._bells.keys():
            self._bells[queue] = _open_bell(Path(self.client.transport_options["data_folder_in"]), queue)
        try:
            self.cycle.get(self._deliver, timeout=timeout)
        except Empty:
            rung, _, _ = select.select(list(self._bells.values()), [], [], min(timeout or 0.5, 0.5))
            for bell in rung:
                with contextlib.suppress(BlockingIOError):
                    os.read(bell, 65536)
            raise TimeoutError from None  # the worker asks again at once
