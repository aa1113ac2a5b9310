import subprocess
import sys

from portal.local import certificates
from tests.support.brokers import Broker
from tests.support.clients import App


def test_on_an_mtls_cluster_the_admin_records_principals_and_the_portal_does_the_rest(people, tmp_path):
    (portal_ca, portal_pem), (team_ca, team_pem) = certificates.issue("portal"), certificates.issue("orders-app")
    (tmp_path / "trusted.pem").write_bytes(portal_ca + team_ca)
    overrides = {
        "listener.security.protocol.map": "CLIENT:SASL_PLAINTEXT,TLS:SSL,CONTROLLER:SASL_PLAINTEXT",
        "ssl.client.auth": "required",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": str(tmp_path / "trusted.pem"),
        "super.users": "User:topicmarket;User:CN=portal",
    }
    with Broker(tmp_path / "kafka", overrides=overrides) as broker:
        fields = broker.connection(tls=True, security_protocol="SSL", client_pem=portal_pem.decode())
        del fields["username"], fields["password"]
        assert "external_users" in people.admin.post("clusters/", 400, slug="mtls", name="mTLS", **fields)
        people.admin.post("clusters/", slug="mtls", name="mTLS", external_users=True, **fields)
        people.topic()
        (grant,) = people.owner.all("grants/")
        assert (grant["sync"], "record its principal" in grant["sync_error"]) == ("failed", True)
        assert "has yet to record" in people.owner.page("/workspaces/orders/connection/")

        assert "principal" in people.admin.post(
            "clusters/mtls/principals/", 400, workspace="orders", principal="User:*"
        )
        people.admin.post("clusters/mtls/principals/", 201, workspace="orders", principal=" User:cn = orders-app ")
        connection = people.connection("orders")
        assert (connection["username"], connection["password"], broker.users()) == ("CN=orders-app", None, set())
        app = App(connection | {"client_pem": team_pem.decode()})
        assert app.can_write("orders.events")

        (tmp_path / "client.pem").write_bytes(team_pem)
        for client in ("confluent-kafka", "kafka-python"):
            program = people.owner.get(f"grants/{grant['id']}/connection/")["snippets"][client]
            done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, timeout=60)
            assert done.stdout.splitlines()[:2] == [b"sent", b"b'hello'"], done.stderr

        people.admin.post(f"credentials/{connection['credential']}/retire/")
        people.sweep()
        assert not app.can_write("orders.events")
