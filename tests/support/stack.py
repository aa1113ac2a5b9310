"""The real `topicmarket` command, run as a user would run it."""

import http.client
import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil

from portal.environment import ENCRYPTION_KEY, new_keys
from portal.local.ports import free_block
from tests.support.snapshots import clean_environment, copy_migrated
from tests.support.waiting import eventually, lane
from tests.support.world import Api

COMMAND = os.environ.get("TEST_COMMAND") or str(Path(sys.executable).with_name("topicmarket"))


class Stack:
    def __init__(self, data, *arguments, from_nothing="TEST_COMMAND" in os.environ, **environment):
        self.data, self.arguments, self.environment = Path(data), arguments, clean_environment(**environment)
        self.port = free_block(8300 + lane() * 10, 1)
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.data.with_suffix(".log")
        self._from_nothing = from_nothing or "DATABASE_URL" in environment
        self._tokens = {}

    def __enter__(self):
        if not self._from_nothing and not self.data.exists():
            self.data.mkdir(0o700)
            copy_migrated(self.data / "db.sqlite3")
            if ENCRYPTION_KEY not in self.environment:
                (self.data / "keys.json").write_text(json.dumps(new_keys()))
        command = [COMMAND, *self.arguments, "--data", self.data, "--port", str(self.port)]
        with self.log.open("w") as log:
            self.process = psutil.Popen(command, stdout=log, stderr=log, env=self.environment, cwd=self.data.parent)
        eventually(lambda: self.process.poll() is not None or "Ctrl-C" in self.output, 240)
        assert self.process.poll() is None, self.output
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    @property
    def output(self):
        return self.log.read_text()

    def password(self, username):
        return re.search(rf"^  {username} +(\S+)", self.output, re.MULTILINE)[1]

    def run(self, *arguments):
        command = [COMMAND, *arguments, "--data", self.data]
        return subprocess.run(command, capture_output=True, text=True, env=self.environment, timeout=120)

    def api(self, username):
        if username not in self._tokens:
            self._tokens[username] = self.run("token", username).stdout.strip()
        return Remote(self.port, self._tokens[username])

    def child(self, words):
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):  # it has just been killed
                if words in " ".join(child.cmdline()):
                    return child
        return None

    def is_healthy(self, port=None):
        try:
            return Remote(port or self.port, "").send("GET", "/healthz", None)[0] == 200
        except OSError:
            return False


class Remote(Api):
    def __init__(self, port, token):
        self.port, self.headers = port, {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(self, method, path, body):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, None if body is None else json.dumps(body), self.headers)
            response = connection.getresponse()
            text = response.read()
            return response.status, json.loads(text) if "json" in response.getheader("Content-Type", "") else text

    def live(self, path, seconds=20):
        return eventually(lambda: (found := self.get(path))["sync"] == "live" and found, seconds)
