"""Keys, backups and a TLS proxy's settings, through the real command."""

import json
import random

import requests

from portal.environment import ENCRYPTION_KEY, new_keys
from tests.support.clients import App
from tests.support.postgresql import postgresql
from tests.support.stack import Stack


def moved_in(admin, broker):
    admin.post("clusters/", slug="main", name="Main", **broker.connection())
    admin.post("organizations/", slug="acme", name="Acme")
    for slug in ("shop", "partner"):
        admin.post("workspaces/", slug=slug, name=slug, organization="acme")
    topic = admin.post("topics/", workspace="shop", name="shop.sales")["id"]
    grant = admin.post("grants/", topic=topic, workspace="partner", permission="produce")["id"]
    admin.live(f"grants/{grant}/")
    return topic, grant


def refusal(done):
    assert done.returncode and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def test_a_restore_brings_everything_back_and_no_revoked_right_unseen(tmp_path, broker):
    keys, backup, attachment = new_keys(), tmp_path / "backup.zip", random.Random(1).randbytes(5_000_000)
    with Stack(tmp_path / "first", "up", "--no-kafka", **keys) as first:
        admin = first.api("admin")
        topic, grant = moved_in(admin, broker)
        partner = App(admin.live("workspaces/partner/connection/"))
        headers = {"Authorization": admin.headers["Authorization"]}
        requests.post(
            f"{first.url}/api/v1/attachments/", {"topic": topic}, files={"file": ("a.bin", attachment)}, headers=headers
        )
        trail = admin.all("audit/")
        assert first.run("backup", backup).returncode == 0
        assert "running" in refusal(first.run("restore", backup))
        admin.delete(f"grants/{grant}/")
        later = admin.post("topics/", workspace="shop", name="shop.later")["id"]
        admin.live(f"topics/{later}/")
        admin.live(f"grants/{grant}/")
    (tmp_path / "torn.zip").write_bytes(backup.read_bytes()[:-100])
    assert "damaged" in refusal(first.run("restore", tmp_path / "torn.zip"))
    assert "encryption key" in refusal(Stack(tmp_path / "keyless").run("restore", backup))
    with postgresql() as database:
        second = Stack(
            tmp_path / "second", "up", "--no-kafka", DATABASE_URL=database.url, TOPICMARKET_SWEEP_SECONDS="1", **keys
        )
        assert (done := second.run("restore", backup)).returncode == 0, done.stderr
        assert "not empty" in refusal(second.run("restore", backup))
        assert second.run("backup", tmp_path / "again.zip").returncode == 0
        with second:
            admin.port = second.port
            assert admin.all("audit/")[-len(trail) :] == trail
            assert admin.get("attachments/1/content/") == attachment
            review = admin.get("clusters/main/review/")
            assert "Add the ACL ALLOW User:partner WRITE on TOPIC shop.sales" in review["writes"]
            assert "observe_only" in admin.patch("clusters/main/", {"observe_only": False}, 400)
            assert not partner.can_write("shop.sales")
            admin.delete(f"grants/{grant}/")
            admin.post("clusters/main/review/", 409, digest=review["digest"])
            admin.post("clusters/main/review/", digest=admin.get("clusters/main/review/")["digest"])
            admin.live(f"topics/{admin.post('topics/', workspace='shop', name='shop.new')['id']}/")
            assert not partner.can_write("shop.sales")
            assert broker.topics().keys() == {"shop.sales", "shop.later", "shop.new"}
    assert (done := first.run("restore", tmp_path / "again.zip")).returncode == 0, done.stderr
    assert len(list(first.data.glob("db.sqlite3.before-*"))) == 1


def test_the_key_rotates_and_a_wrong_or_missing_one_stops_every_role(tmp_path, broker):
    stack = Stack(tmp_path / "data", "up", "--no-kafka")
    assert "TOPICMARKET_SECRET_KEY" in refusal(stack.run("worker"))
    with stack:
        moved_in(admin := stack.api("admin"), broker)
        password = admin.get("workspaces/shop/connection/")["password"]
    acls, old = broker.acls(), json.loads((stack.data / "keys.json").read_text())[ENCRYPTION_KEY]
    assert "3 secrets" in stack.run("rotate_key").stdout
    second, third = (
        json.loads((stack.data / "keys.json").read_text())[ENCRYPTION_KEY].split(",")[0],
        new_keys()[ENCRYPTION_KEY],
    )
    stack.environment[ENCRYPTION_KEY] = old
    for role in (["web", "--port", str(stack.port)], ["worker"], ["beat"], ["relay"]):
        assert "encryption key is not the one" in refusal(stack.run(*role))
    stack.environment[ENCRYPTION_KEY] = f"{third}, {second}"
    assert "3 secrets" in stack.run("rotate_key").stdout
    stack.environment[ENCRYPTION_KEY] = third
    with stack:
        assert (admin.get("workspaces/shop/connection/")["password"], broker.acls()) == (password, acls)


def test_behind_a_tls_proxy_the_deployment_check_is_clean(tmp_path):
    stack = Stack(tmp_path / "data", "up", "--no-kafka", TOPICMARKET_URL="https://portal.example.com", **new_keys())
    assert (done := stack.run("check", "--deploy", "--fail-level", "WARNING")).returncode == 0, done.stderr
    with stack:
        plain = requests.get(f"{stack.url}/login/", allow_redirects=False)
        proxied = requests.get(
            f"{stack.url}/login/", headers={"Host": "portal.example.com", "X-Forwarded-Proto": "https"}
        )
    assert plain.headers["Location"] == "https://portal.example.com/login/"
    assert "default-src 'self'" in proxied.headers["Content-Security-Policy"]
    assert "max-age" in proxied.headers["Strict-Transport-Security"] and "Secure" in proxied.headers["Set-Cookie"]
