import subprocess
import sys

import pytest

from topics.models import Credential


def test_the_secret_comes_only_once_it_is_proved_and_is_encrypted_and_audited(world):
    assert world.developer.get("workspaces/orders/connection/") == {"sync": "pending", "sync_error": ""}
    world.settle()
    assert not world.audited("credential.shown")
    password = world.developer.get("workspaces/orders/connection/")["password"]
    assert [entry["actor"] for entry in world.audited("credential.shown")] == ["developer"]
    assert password not in str(Credential.objects.values()) + str(world.auditor.all("audit/"))


def test_the_page_hides_the_secret_until_asked(world):
    password = world.connection("orders")["password"]
    assert password not in world.developer.page("/workspaces/orders/connection/")
    shown = world.developer.browser.post("/workspaces/orders/connection/")
    assert password in shown.text
    assert "no-store" in shown["Cache-Control"]


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
@pytest.mark.parametrize("client", ["confluent-kafka", "kafka-python"])
def test_a_downloaded_python_client_runs_unchanged(people, broker, tmp_path, client, tls):
    people.register(broker, tls=tls)
    people.topic()
    (grant,) = people.owner.ids("grants/")
    program = tmp_path / "client.py"
    program.write_bytes(people.owner.browser.post(f"/grants/{grant}/", {"format": client, "download": "1"}).content)
    done = subprocess.run([sys.executable, program], capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout.splitlines() == ["sent", "b'hello'"]
