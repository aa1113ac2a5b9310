"""A throwaway PostgreSQL server, from the system's binaries."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from portal.local.ports import free_block
from tests.support.waiting import lane, require


@contextmanager
def postgresql():
    """Gives its `url`, and `restart`, which is a crash."""
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    programs = Path(require(found, "PostgreSQL")).resolve().parent
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_block(15432 + lane() * 10, 1)
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=portal", "--auth=trust", "--encoding=UTF8", "--no-sync")
        run(
            "pg_ctl",
            "-o",
            f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 -N 200",
            "-l",
            f"{folder}/log",
            "-w",
            "start",
        )
        try:
            restart = partial(run, "pg_ctl", "-m", "immediate", "-l", f"{folder}/log", "-w", "restart")
            yield SimpleNamespace(url=f"postgres://portal@127.0.0.1:{port}/postgres", restart=restart)
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")
