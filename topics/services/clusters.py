"""Registering and operating clusters. The connection is tested before the transaction starts."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Count, ProtectedError, Sum
from django.utils.translation import gettext as _

from topics.kafka.cluster import examine
from topics.kafka.errors import KafkaError, Problem
from topics.kafka.topics import read_all
from topics.kafka.wire import Wire
from topics.models import Cluster, Endpoint, Protocol, Topic
from topics.models.sealing import seal
from topics.models.topic import USABLE
from topics.services import addresses, certificates
from topics.services.credentials import touch_credentials
from topics.services.reading import reading
from topics.sync import preview
from topics.sync.reasons import explain
from topics.sync.waking import apply_on_commit
from workspaces.errors import ConflictError, invalid
from workspaces.models import Organization, ReservedName, User, Workspace
from workspaces.text import folded, tidy
from workspaces.writes import create, edit, operation, record, reload

CONNECTION = (*addresses.FIELDS, "username")
ENDPOINT = ("kind", *addresses.FIELDS)
_BEARS_ON_USERS = ("produce_quota", "consume_quota", "matches_cidr")
_FIELD_AT_FAULT = {
    Problem.BAD_CERTIFICATE: "ca_certificate",
    Problem.NO_TLS: "security_protocol",
    Problem.NO_SASL: "security_protocol",
    Problem.HUNG_UP: "security_protocol",
    Problem.BAD_MECHANISM: "sasl_mechanism",
    Problem.BAD_LOGIN: "password",
    Problem.NOT_ALLOWED: "username",
}


def register_cluster(*, actor: User, slug: str, password: str = "", client_pem: str = "", **fields: Any) -> Cluster:
    actor.rights.require_platform_admin()
    organizations = fields.pop("organizations", [])
    cluster = Cluster(slug=tidy(slug), restricted=bool(organizations), **addresses.cleaned(fields))
    cluster.sealed_password = seal(_secret(cluster, password, client_pem, required=True))
    cluster.full_clean()
    return _save_new(actor=actor, cluster=cluster, facts=_examine(cluster), organizations=organizations)


def _secret(cluster: Cluster, password: str, client_pem: str, *, required: bool) -> str:
    """What the portal logs in with: a password, or with client certificates, its own and the key to it."""
    if cluster.security_protocol == Protocol.SSL:
        return certificates.identity(client_pem) if client_pem or required else ""
    if required and not password:
        raise invalid("password", _("SASL needs a password."))
    return password


@operation
def _save_new(*, actor: User, cluster: Cluster, facts: dict[str, Any], organizations: list[Organization]) -> Cluster:
    actor.rights.require_platform_admin()
    if twin := Cluster.objects.filter(kafka_id=facts["kafka_id"]).first():
        raise invalid("bootstrap_servers", _("This cluster is registered already, as “%s”.") % twin)
    for field, value in facts.items():
        setattr(cluster, field, value)
    cluster.is_default = cluster.is_default or not Cluster.objects.exists()
    _reserve(cluster.username)
    create(actor, "cluster.registered", cluster, "name", "kafka_id", "bootstrap_servers", "username")
    _keep_one_default(cluster)
    cluster.organizations.set(organizations)
    cluster.endpoints.create(slug="default", **{field: getattr(cluster, field) for field in addresses.FIELDS})
    return cluster


def edit_cluster(*, actor: User, cluster: Cluster, password: str = "", client_pem: str = "", **fields: Any) -> Cluster:
    cluster = _operated(actor, cluster)
    changes = addresses.cleaned(fields)
    if changes.get("external_users", cluster.external_users) != cluster.external_users and cluster.credentials.exists():
        raise invalid("external_users", _("This can't change once the cluster has credentials."))
    moved = any(changes[field] != getattr(cluster, field) for field in CONNECTION if field in changes)
    had_password = bool(cluster.sasl_mechanism)
    for field in changes.keys() - {"organizations"}:
        setattr(cluster, field, changes[field])
    secret = _secret(cluster, password, client_pem, required=had_password != bool(cluster.sasl_mechanism))
    if secret or moved:
        cluster.sealed_password = seal(secret) if secret else cluster.sealed_password
        cluster.full_clean()
        changes |= _examine(cluster)
    return _save_changes(actor=actor, cluster=cluster, changes=changes, password=secret)


def test_connection(*, actor: User, cluster: Cluster) -> Cluster:
    """Raises what is wrong, by field. Else refreshes what is known about the cluster."""
    cluster = _operated(actor, cluster)
    return _save_changes(actor=actor, cluster=cluster, changes=_examine(cluster), password="")


@operation
def _save_changes(*, actor: User, cluster: Cluster, changes: dict[str, Any], password: str) -> Cluster:
    cluster = _operated(actor, cluster)
    if changes.get("username", cluster.username) != cluster.username:
        _reserve(changes["username"])
    if (organizations := changes.pop("organizations", None)) is not None:
        _restrict(actor, cluster, organizations)
    affects_users = any(changes[field] != getattr(cluster, field) for field in _BEARS_ON_USERS if field in changes)
    edit(actor, "cluster.edited", cluster, changes)
    if affects_users:
        touch_credentials(cluster)
    if password:
        cluster.sealed_password = seal(password)
        cluster.save(update_fields=["sealed_password"])
        record(actor, "cluster.password_changed", cluster)
    _keep_one_default(cluster)
    apply_on_commit(cluster.pk)
    return cluster


def _restrict(actor: User, cluster: Cluster, organizations: list[Organization]) -> None:
    """With none, it is open to all. What an organization has there already goes on working."""
    before, after = (sorted(each.slug for each in group) for group in (cluster.organizations.all(), organizations))
    if before != after:
        cluster.organizations.set(organizations)
        cluster.restricted = bool(organizations)
        cluster.save(update_fields=["restricted"])
        record(actor, "cluster.edited", cluster, before={"organizations": before}, after={"organizations": after})


def pending_writes(*, actor: User, cluster: Cluster) -> list[str]:
    """What the workers would write to it now."""
    cluster = reload(actor, cluster)
    actor.rights.require_sees_all()
    with reading(cluster, patience=15) as wire:
        return preview.pending_writes(wire, cluster)


def load(clusters: Iterable[Cluster]) -> dict[int, tuple[int, int]]:
    """How many topics and partitions each has: the portal's now, and the others as of the last sweep."""
    ours = Topic.objects.filter(state__in=USABLE).values_list("cluster").annotate(Count("pk"), Sum("partitions"))
    counts = {pk: (topics, partitions) for pk, topics, partitions in ours}
    return {
        each.pk: (
            each.other_topics + counts.get(each.pk, (0, 0))[0],
            each.other_partitions + counts.get(each.pk, (0, 0))[1],
        )
        for each in clusters
    }


@operation
def remove_cluster(*, actor: User, cluster: Cluster) -> None:
    cluster = _operated(actor, cluster)
    record(actor, "cluster.removed", cluster, before={"bootstrap_servers": cluster.bootstrap_servers})
    try:
        cluster.delete()
    except ProtectedError:
        raise ConflictError(_("Only a cluster that never had a topic or a credential can be removed.")) from None


@operation
def set_endpoint(*, actor: User, cluster: Cluster, slug: str, **fields: Any) -> Endpoint:
    """Add the endpoint of that name, or replace it."""
    cluster = _operated(actor, cluster)
    endpoint = cluster.endpoints.filter(slug=folded(slug)).first() or Endpoint(cluster=cluster, slug=folded(slug))
    before = _describe(endpoint) if endpoint.pk else {}
    for field, value in addresses.cleaned({"ca_certificate": "", **fields}).items():
        setattr(endpoint, field, value)
    endpoint.full_clean()
    endpoint.save()
    if before != _describe(endpoint):
        record(actor, "cluster.endpoint_set", cluster, before=before, after=_describe(endpoint))
    return endpoint


@operation
def remove_endpoint(*, actor: User, cluster: Cluster, slug: str) -> None:
    cluster = _operated(actor, cluster)
    endpoint = cluster.endpoints.filter(slug=folded(slug)).first()
    if endpoint is None:
        raise invalid("slug", _("The cluster has no such endpoint."))
    if cluster.endpoints.count() == 1:
        raise ConflictError(_("A cluster needs at least one endpoint."))
    record(actor, "cluster.endpoint_removed", cluster, before=_describe(endpoint))
    endpoint.delete()


def _describe(endpoint: Endpoint) -> dict[str, str]:
    return {"endpoint": endpoint.slug} | {field: getattr(endpoint, field) for field in ENDPOINT}


def _operated(actor: User, cluster: Cluster) -> Cluster:
    cluster = reload(actor, cluster)
    actor.rights.require_platform_admin()
    return cluster


def _examine(cluster: Cluster) -> dict[str, Any]:
    try:
        with Wire(cluster.login()) as wire:
            facts = examine(wire)
            ours = set(cluster.topics.filter(state__in=USABLE).values_list("name", flat=True)) if cluster.pk else set()
            others = [seen.partitions for name, seen in read_all(wire).items() if name not in ours]
    except KafkaError as error:
        raise invalid(_FIELD_AT_FAULT.get(error.problem, "bootstrap_servers"), explain(error)) from None
    replicas = facts.default_replicas or min(facts.brokers, 3)
    found = {"kafka_id": facts.id, "brokers": facts.brokers, "default_replicas": replicas, "problem": ""}
    found["version"] = facts.version
    return found | {"matches_cidr": facts.matches_cidr, "other_topics": len(others), "other_partitions": sum(others)}


def _reserve(username: str) -> None:
    if Workspace.objects.filter(slug=username).exists():
        raise invalid("username", _("A workspace has this ID. Give the portal a Kafka user of its own."))
    ReservedName.objects.get_or_create(name=username, is_prefix=False)


def _keep_one_default(cluster: Cluster) -> None:
    if cluster.is_default:
        Cluster.objects.exclude(pk=cluster.pk).update(is_default=False)
