"""SASL/PLAIN through the portal's token endpoint, and the ready settings, on `topicmarket demo`."""

import base64
import shlex
import shutil
import subprocess
import time

import pytest
import requests

from portal.local.kafka import EmbeddedKafka
from tests.support.clients import App
from tests.support.java import java
from tests.support.stack import Remote
from tests.support.waiting import eventually, require


@pytest.fixture
def grant(developer):
    """Gives the connection of a new topic's own grant, for an endpoint."""
    topic = developer.post("topics/", workspace="orders", name=f"orders.t{time.time_ns()}")
    developer.live(f"topics/{topic['id']}/")
    (own,) = developer.ids(f"grants/?topic={topic['id']}")
    return lambda endpoint: developer.get(f"grants/{own}/connection/?endpoint={endpoint}") | {"topic": topic["name"]}


def ask_for_token(demo, username, password, cluster_id=None):
    caller = Remote(demo.port, "")
    caller.headers = {"Authorization": f"Basic {base64.b64encode(f'{username}:{password}'.encode()).decode()}"}
    return caller.send("POST", f"/kafka/{cluster_id or EmbeddedKafka.load(demo.data / 'kafka').cluster_id}/token", None)


@pytest.mark.parametrize("endpoint", ["plain", "plain-tls", "tls"])
def test_the_same_id_and_secret_work_under_the_same_acls(grant, endpoint):
    connection = grant(endpoint)
    assert connection["password"] == grant("default")["password"]
    assert App(connection).can_write(connection["topic"])
    assert not App(connection).can_write("billing.invoices-issued.v1")
    assert not App(connection | {"password": "wrong"}).can_write(connection["topic"])


def test_a_token_is_short_lived_and_good_for_one_user_on_one_cluster(demo, grant):
    connection = grant("plain")
    status, answer = ask_for_token(demo, "orders", connection["password"])

    def introspect(cluster_id):
        return requests.post(f"{demo.url}/kafka/{cluster_id}/introspect", {"token": answer["access_token"]}).json()

    assert status == 200
    assert 0 < introspect(EmbeddedKafka.load(demo.data / "kafka").cluster_id)["exp"] - time.time() <= 60
    assert ask_for_token(demo, "Orders", connection["password"])[0] == 401
    assert ask_for_token(demo, "orders", connection["password"], "another-cluster")[0] == 401
    as_token = connection | {"password": f"$accessToken:{answer['access_token']}"}
    assert App(as_token).can_write(connection["topic"])
    assert not App(as_token | {"username": "topicmarket"}).can_write(connection["topic"])
    assert introspect("another-cluster") == {"active": False}


def test_a_retired_credential_gets_no_token(demo):
    owner = demo.api("finance-dev")
    old = owner.live("workspaces/billing/connection/?endpoint=plain")
    owner.post(f"credentials/{old['credential']}/rotate/", retire_now=True)
    assert ask_for_token(demo, "billing", old["password"])[0] == 401
    assert App(owner.live("workspaces/billing/connection/?endpoint=plain")).can_write("billing.invoices-issued.v1")


def test_a_stopped_portal_doesnt_hold_the_broker_up(demo, grant):
    plain, scram = grant("plain"), grant("default")
    web = demo.child("portal web")
    frozen = [web, *web.children()]
    try:
        for process in frozen:
            process.suspend()
        assert not App(plain).can_write(plain["topic"])
        assert App(scram).can_write(scram["topic"])
    finally:
        for process in frozen:
            process.resume()
    eventually(lambda: App(plain).can_write(plain["topic"]))


@pytest.mark.parametrize("endpoint", ["plain", "plain-tls"])
def test_the_kcat_script_runs_unchanged(grant, tmp_path, endpoint):
    require(shutil.which("kcat"), "kcat")
    done = subprocess.run(
        ["sh", "-ec", grant(endpoint)["snippets"]["kcat"]], cwd=tmp_path, capture_output=True, timeout=60
    )
    assert (done.returncode, done.stdout) == (0, b"hello\n"), done.stderr


@pytest.mark.parametrize(("endpoint", "with_jaas"), [("default", False), ("plain-tls", False), ("tls", True)])
def test_the_properties_the_jaas_file_and_the_console_commands_run_unchanged(grant, tmp_path, endpoint, with_jaas):
    snippets = grant(endpoint)["snippets"]
    lines = snippets["properties"].splitlines(keepends=True)
    (tmp_path / "client.properties").write_text(
        "".join(x for x in lines if not (with_jaas and x.startswith("sasl.jaas")))
    )
    (tmp_path / "kafka_client_jaas.conf").write_text(snippets["jaas"])
    flags = ["-Djava.security.auth.login.config=kafka_client_jaas.conf"] * with_jaas
    producing, consuming = (shlex.split(line)[1:] for line in snippets["console"].splitlines()[1:])
    big = "x" * 5_000_000

    def run(*arguments, text=""):
        return subprocess.run(
            java(*flags, *arguments), input=text, text=True, cwd=tmp_path, capture_output=True, timeout=90
        )

    assert run("org.apache.kafka.tools.ConsoleProducer", *producing, text=f"{big}\n").returncode == 0
    assert big in run("org.apache.kafka.tools.consumer.ConsoleConsumer", *consuming, "--max-messages", 1).stdout
