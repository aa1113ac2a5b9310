"""What a local stack needs in its database: an admin, and the embedded Kafka as the cluster `local`."""

import secrets
import time

from portal.local import StartError
from portal.local.kafka import EmbeddedKafka
from topics.kafka.errors import KafkaError
from topics.kafka.values import Login
from topics.kafka.wire import Wire
from topics.models import Cluster, Protocol
from topics.services import clusters
from workspaces.models import User
from workspaces.services.accounts import create_user


def new_password() -> str:
    return "-".join(secrets.token_hex(2) for _ in range(5))


def ensure_admin() -> str | None:
    """Gives the password if the admin is new."""
    if User.objects.exists():
        return None
    password = new_password()
    create_user(actor=None, username="admin", name="Platform admin", password=password, is_superuser=True)
    return password


def await_brokers(kafka: EmbeddedKafka, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    with Wire(kafka.login()) as wire:
        while time.monotonic() < deadline:
            try:
                if len(wire.metadata().brokers) == kafka.brokers:
                    return
            except KafkaError:
                pass
            time.sleep(0.1)
    raise StartError(f"Kafka did not answer within {seconds:.0f} s. Its logs are in the data folder.")


def register_local(kafka: EmbeddedKafka) -> Cluster:
    actor = User.objects.platform_admins().earliest("pk")
    login = kafka.login()
    plain = _address(login)
    cluster = Cluster.objects.filter(kafka_id=kafka.cluster_id).first()
    if cluster is None:
        if Cluster.objects.filter(slug="local").exists():
            raise StartError(f"The database's cluster “local” is not the Kafka in {kafka.folder}. Was it deleted?")
        account = {"username": login.username, "password": login.password}
        cluster = clusters.register_cluster(actor=actor, slug="local", name="Local Kafka", **account, **plain)
    elif cluster.bootstrap_servers != plain["bootstrap_servers"]:
        cluster = clusters.edit_cluster(actor=actor, cluster=cluster, **plain)
    else:
        Cluster.objects.filter(pk=cluster.pk).update(problem="", brokers=kafka.brokers)
        return cluster
    tls, with_plain = _address(kafka.login(tls=True)), {"sasl_mechanism": "PLAIN"}
    for slug, address in {
        "default": plain,
        "tls": tls,
        "plain": plain | with_plain,
        "plain-tls": tls | with_plain,
    }.items():
        clusters.set_endpoint(actor=actor, cluster=cluster, slug=slug, **address)
    return cluster


def _address(login: Login) -> dict[str, str]:
    return {
        "bootstrap_servers": ",".join(login.addresses),
        "security_protocol": Protocol.SASL_SSL if login.tls else Protocol.SASL_PLAINTEXT,
        "sasl_mechanism": login.mechanism,
        "ca_certificate": login.ca_certificate,
    }
