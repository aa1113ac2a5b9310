"""A throwaway Redis server. It keeps nothing, so a restart loses every task."""

import shutil
import subprocess
import time

from portal.local.ports import free_block, is_free
from tests.support.waiting import eventually, lane, require


class Redis:
    def __init__(self):
        self.port = free_block(16379 + lane() * 10, 1)
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        program = require(shutil.which("redis-server"), "Redis")
        command = [program, "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(lambda: not is_free(self.port))
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.__exit__()
        time.sleep(2)
        self.__enter__()
