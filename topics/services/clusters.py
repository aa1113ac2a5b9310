"""Registering and operating clusters. The connection is tested before the transaction starts."""

from typing import Any

from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from topics.kafka.cluster import examine
from topics.kafka.errors import KafkaError, Problem
from topics.kafka.wire import Wire
from topics.models import Cluster, Endpoint
from topics.models.sealing import seal
from topics.services import addresses
from topics.sync.reasons import explain
from topics.sync.tasks import apply_on_commit
from workspaces.errors import ConflictError, invalid
from workspaces.models import ReservedName, User, Workspace
from workspaces.text import folded, tidy
from workspaces.writes import create, edit, operation, record, reload

CONNECTION = (*addresses.FIELDS, "username")
_FIELD_AT_FAULT = {
    Problem.BAD_CERTIFICATE: "ca_certificate",
    Problem.NO_TLS: "security_protocol",
    Problem.NO_SASL: "security_protocol",
    Problem.HUNG_UP: "security_protocol",
    Problem.BAD_MECHANISM: "sasl_mechanism",
    Problem.BAD_LOGIN: "password",
    Problem.NOT_ALLOWED: "username",
}


def register_cluster(*, actor: User, slug: str, password: str, **fields: Any) -> Cluster:
    actor.rights.require_platform_admin()
    cluster = Cluster(slug=tidy(slug), sealed_password=seal(password), **addresses.cleaned(fields))
    cluster.full_clean()
    return _save_new(actor=actor, cluster=cluster, facts=_examine(cluster))


@operation
def _save_new(*, actor: User, cluster: Cluster, facts: dict[str, Any]) -> Cluster:
    actor.rights.require_platform_admin()
    if twin := Cluster.objects.filter(kafka_id=facts["kafka_id"]).first():
        raise invalid("bootstrap_servers", _("This cluster is registered already, as “%s”.") % twin)
    for field, value in facts.items():
        setattr(cluster, field, value)
    cluster.is_default = cluster.is_default or not Cluster.objects.exists()
    _reserve(cluster.username)
    create(actor, "cluster.registered", cluster, "name", "kafka_id", "bootstrap_servers", "username")
    _keep_one_default(cluster)
    cluster.endpoints.create(slug="default", **{field: getattr(cluster, field) for field in addresses.FIELDS})
    return cluster


def edit_cluster(*, actor: User, cluster: Cluster, password: str = "", **fields: Any) -> Cluster:
    cluster = _operated(actor, cluster)
    changes = addresses.cleaned(fields)
    if password or any(changes[field] != getattr(cluster, field) for field in CONNECTION if field in changes):
        for field, value in (changes | ({"sealed_password": seal(password)} if password else {})).items():
            setattr(cluster, field, value)
        cluster.full_clean()
        changes |= _examine(cluster)
    return _save_changes(actor=actor, cluster=cluster, changes=changes, password=password)


def test_connection(*, actor: User, cluster: Cluster) -> Cluster:
    """Raises what is wrong, by field. Else refreshes what is known about the cluster."""
    cluster = _operated(actor, cluster)
    return _save_changes(actor=actor, cluster=cluster, changes=_examine(cluster), password="")


@operation
def _save_changes(*, actor: User, cluster: Cluster, changes: dict[str, Any], password: str) -> Cluster:
    cluster = _operated(actor, cluster)
    if changes.get("username", cluster.username) != cluster.username:
        _reserve(changes["username"])
    edit(actor, "cluster.edited", cluster, changes)
    if password:
        cluster.sealed_password = seal(password)
        cluster.save(update_fields=["sealed_password"])
        record(actor, "cluster.password_changed", cluster)
    _keep_one_default(cluster)
    apply_on_commit(cluster.pk)
    return cluster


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
    return {"endpoint": endpoint.slug} | {field: getattr(endpoint, field) for field in addresses.FIELDS}


def _operated(actor: User, cluster: Cluster) -> Cluster:
    cluster = reload(actor, cluster)
    actor.rights.require_platform_admin()
    return cluster


def _examine(cluster: Cluster) -> dict[str, Any]:
    try:
        with Wire(cluster.login()) as wire:
            facts = examine(wire)
    except KafkaError as error:
        raise invalid(_FIELD_AT_FAULT.get(error.problem, "bootstrap_servers"), explain(error)) from None
    replicas = facts.default_replicas or min(facts.brokers, 3)
    return {"kafka_id": facts.id, "brokers": facts.brokers, "default_replicas": replicas, "problem": ""}


def _reserve(username: str) -> None:
    if Workspace.objects.filter(slug=username).exists():
        raise invalid("username", _("A workspace has this ID. Give the portal a Kafka user of its own."))
    ReservedName.objects.get_or_create(name=username)


def _keep_one_default(cluster: Cluster) -> None:
    if cluster.is_default:
        Cluster.objects.exclude(pk=cluster.pk).update(is_default=False)
