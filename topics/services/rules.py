"""What a topic's name, size and configuration must be. Nothing here reads Kafka."""

import re
from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from topics import config_keys
from topics.models import Cluster, Topic
from topics.models.topic import HOLDS_ITS_NAME, HOUR_MS
from workspaces.errors import invalid
from workspaces.models import Workspace
from workspaces.text import folded

MAX_CONFIG_KEYS = 100


def check_spelling(name: str, field: str = "name") -> None:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name) or name in (".", ".."):
        raise invalid(field, _("Kafka takes up to 249 letters (A-Z), digits, “.”, “_” and “-”, and no spaces."))
    if name.startswith("__"):
        raise invalid(field, _("Names that start with “__” are for Kafka's own topics."))


def check_name(cluster: Cluster, workspace: Workspace, name: str) -> None:
    check_spelling(name)
    head, dot, _rest = name.lower().partition(".")
    if dot and head != workspace.slug and Workspace.objects.filter(slug=head).exists():
        message = _("Names that start with “%(head)s.” belong to that workspace. Try “%(own)s…”.")
        raise invalid("name", message % {"head": head, "own": workspace.prefix})
    if twin := cluster.topics.filter(name_key=Topic.key_of(name), state__in=HOLDS_ITS_NAME).first():
        if twin.name == name:
            raise invalid("name", _("This name is taken on the cluster."))
        raise invalid("name", _("This collides with another topic's name: Kafka treats “.” and “_” as the same."))


def check_partitions(cluster: Cluster, partitions: int) -> None:
    if not cluster.min_partitions <= partitions <= cluster.max_partitions:
        limits = {"low": cluster.min_partitions, "high": cluster.max_partitions}
        raise invalid("partitions", _("This cluster allows %(low)d to %(high)d partitions.") % limits)


def check_retention(cluster: Cluster, milliseconds: int) -> None:
    low, high = cluster.min_retention_hours, cluster.max_retention_hours
    if high is None:
        if milliseconds != -1 and milliseconds < low * HOUR_MS:
            raise ValidationError(_("This cluster keeps records for at least %d hours.") % low)
    elif not low * HOUR_MS <= milliseconds <= high * HOUR_MS:
        raise ValidationError(
            _("This cluster keeps records for %(low)d to %(high)d hours.") % {"low": low, "high": high}
        )


def parse_config(cluster: Cluster, replicas: int, typed: Mapping[str, object]) -> dict[str, str | None]:
    """Checked, and spelled as Kafka does. None, which removes an override, stays None. Errors are by key."""
    if len(typed) > MAX_CONFIG_KEYS:
        raise invalid("config", _("At most %d keys can be given.") % MAX_CONFIG_KEYS)
    parsed: dict[str, str | None] = {}
    errors = {}
    for typed_key, value in typed.items():
        key = folded(typed_key)
        try:
            if key in parsed:
                raise ValidationError(_("This key is given twice."))
            parsed[key] = _parse_value(cluster, replicas, key, value)
        except ValidationError as error:
            errors[key or "config"] = error.messages
    if errors:
        raise ValidationError(errors)
    return parsed


def _parse_value(cluster: Cluster, replicas: int, key: str, typed: object) -> str | None:
    if key not in config_keys.COMMON_KEYS:
        known = key in config_keys.KEYS
        raise ValidationError(
            _("This cluster's policy doesn't let teams set it.") if known else _("Kafka has no such key.")
        )
    if typed is None:
        return None
    if not isinstance(typed, str | int | float):
        raise ValidationError(_("Give text or a number."))
    value = config_keys.parse(key, typed)
    if key == "retention.ms":
        check_retention(cluster, int(value))
    if key == "min.insync.replicas" and int(value) > replicas:
        raise ValidationError(_("The topic has %d replicas. With more than that, no write could succeed.") % replicas)
    return value
