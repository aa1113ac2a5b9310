"""A cluster's Schema Registry."""

import re
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from topics.kafka import errors
from topics.kafka.values import RegistryLogin
from topics.models import Cluster
from topics.models.sealing import seal, unseal
from topics.sync.reasons import explain
from workspaces.background import send_on_commit
from workspaces.errors import invalid
from workspaces.models import User
from workspaces.text import tidy
from workspaces.writes import edit, operation, reload

if TYPE_CHECKING:
    from topics.kafka.registry import Registry


def registry_of(cluster: Cluster) -> Registry | None:
    if not cluster.registry_url:
        return None
    from topics.kafka.registry import registry_at  # large, and most processes never need it

    password = cluster.sealed_registry_password and unseal(cluster.sealed_registry_password)
    return registry_at(RegistryLogin(cluster.registry_url, cluster.registry_username, password))


def set_registry(*, actor: User, cluster: Cluster, url: str, username: str = "", password: str = "") -> Cluster:
    """It is tested first. With no URL the cluster has none. With the same URL and no password, the old one stays."""
    cluster = reload(actor, cluster)
    actor.rights.require_platform_admin()
    url = tidy(url).rstrip("/")
    if url and not re.fullmatch(r"https?://[\w.\[\]:-]+(/[\w./-]*)?", url, re.ASCII):
        raise invalid("url", _("Give a URL like https://registry.example.com:8081, with no password in it."))
    kept = cluster.sealed_registry_password if url == cluster.registry_url and username else ""
    cluster.registry_url, cluster.registry_username = url, username
    cluster.sealed_registry_password = seal(password) if url and password else kept
    try:
        if registry := registry_of(cluster):
            registry.subjects()
    except errors.KafkaError as error:
        raise invalid("url", explain(error)) from None
    except ValueError:
        raise invalid("url", _("Give a URL like https://registry.example.com:8081, with no password in it.")) from None
    return _save(actor=actor, wanted=cluster)


@operation
def _save(*, actor: User, wanted: Cluster) -> Cluster:
    cluster = reload(actor, wanted)
    actor.rights.require_platform_admin()
    Cluster.objects.filter(pk=cluster.pk).update(sealed_registry_password=wanted.sealed_registry_password)
    send_on_commit("query.schemas")
    changes = {"registry_url": wanted.registry_url, "registry_username": wanted.registry_username}
    return edit(actor, "cluster.edited", cluster, changes)
