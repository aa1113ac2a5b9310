import socket

import pytest

from tests.support.stack import Stack

SEND = """
import time
from workspaces.background import send_on_commit
began = time.monotonic()
send_on_commit("topics.resume")
print(time.monotonic() - began)
"""


@pytest.mark.parametrize("scheme", ["redis", "amqp"])
def test_sending_a_task_does_not_wait_for_a_broker_that_is_down(tmp_path, scheme):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        url = f"{scheme}://127.0.0.1:{refusing.getsockname()[1]}"
        done = Stack(tmp_path / "data", CELERY_BROKER_URL=url).run("shell", "--no-imports", "-c", SEND)
    assert (done.returncode, "Connection refused" in done.stderr) == (0, True), done.stderr
    assert float(done.stdout) < 4  # Kombu's own retries take 6 s
