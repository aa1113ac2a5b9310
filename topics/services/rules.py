"""What a topic's name, size and configuration must be. Nothing here reads Kafka."""

import re
from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.db.models import Sum
from django.utils.translation import gettext as _

from topics import config_keys
from topics.kafka.values import is_internal
from topics.models import Cluster, Topic
from topics.models.topic import HOLDS_ITS_NAME, HOUR_MS, USABLE
from workspaces.errors import invalid
from workspaces.models import Workspace, WorkspaceMember
from workspaces.text import folded

MAX_CONFIG_KEYS = 100


def check_spelling(name: str, field: str = "name") -> None:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name) or name in (".", ".."):
        raise invalid(field, _("Kafka takes up to 249 letters (A-Z), digits, “.”, “_” and “-”, and no spaces."))
    if is_internal(name):
        raise invalid(field, _("Names that start with “__” are for Kafka's own topics."))


def check_name(topic: Topic) -> None:
    """Of a topic that is not on Kafka yet."""
    cluster, workspace, name = topic.cluster, topic.workspace, topic.name
    check_spelling(name)
    head, dot, _rest = name.lower().partition(".")
    if dot and head != workspace.slug and Workspace.objects.filter(slug=head).exists():
        message = _("Names that start with “%(head)s.” belong to that workspace. Try “%(own)s…”.")
        raise invalid("name", message % {"head": head, "own": workspace.prefix})
    if not name.startswith(required := cluster.prefix_for(workspace)):
        raise invalid("name", _("On this cluster a name must start with “%s”.") % required)
    if cluster.name_pattern and not re.fullmatch(cluster.name_pattern, name):
        raise invalid("name", _("On this cluster a name must match %s") % cluster.name_pattern)
    for prefix in cluster.prefixes.held().values_list("prefix", flat=True):
        if name.startswith(prefix):
            raise invalid("name", _("Names that start with “%s” belong to an application.") % prefix)
    if twin := cluster.topics.filter(name_key=topic.name_key, state__in=HOLDS_ITS_NAME).exclude(pk=topic.pk).first():
        if twin.name == name:
            raise invalid("name", _("This name is taken on the cluster."))
        raise invalid("name", _("This collides with another topic's name: Kafka treats “.” and “_” as the same."))


def check_partitions(topic: Topic, partitions: int) -> None:
    cluster = topic.cluster
    if topic.ordered:
        if partitions != 1:
            raise invalid("partitions", _("An ordered topic has one partition, for good."))
    elif not cluster.min_partitions <= partitions <= cluster.max_partitions:
        limits = {"low": cluster.min_partitions, "high": cluster.max_partitions}
        raise invalid("partitions", _("This cluster allows %(low)d to %(high)d partitions.") % limits)
    check_budget(topic, topic.workspace, partitions, "partitions")


def check_budget(topic: Topic, workspace: Workspace, partitions: int, field: str) -> None:
    if budget := topic.cluster.partition_budget:
        others = workspace.topics.filter(cluster=topic.cluster, state__in=(Topic.State.REQUESTED, *USABLE))
        used = others.exclude(pk=topic.pk).aggregate(total=Sum("partitions"))["total"] or 0
        if used + partitions > budget:
            message = _(
                "A workspace may have %(budget)d partitions on this cluster, and %(name)s uses %(used)d elsewhere."
            )
            raise invalid(field, message % {"budget": budget, "name": workspace, "used": used})


def bad_replicas(cluster: Cluster) -> ValidationError:
    message = _("This cluster allows %(low)d to %(high)d replicas: at most one for each running broker.")
    return invalid("replicas", message % {"low": cluster.min_replicas, "high": cluster.brokers})


def check_replicas(cluster: Cluster, replicas: int) -> None:
    if not cluster.min_replicas <= replicas < 1000:
        raise bad_replicas(cluster)


def check_required(cluster: Cluster, given: Mapping[str, object]) -> None:
    if lacking := [field for field in cluster.required_fields if not given.get(field)]:
        raise ValidationError(dict.fromkeys(lacking, _("This cluster's policy requires it.")))


def find_owners(workspace: Workspace, usernames: Iterable[str]) -> list[int]:
    members = workspace.members.exclude(role=WorkspaceMember.Role.VIEWER)
    eligible = dict(members.values_list("user__username", "user"))
    if strangers := [name for name in usernames if folded(name) not in eligible]:
        raise invalid("owners", _("“%s” is not a developer or an owner of the workspace.") % strangers[0])
    return [eligible[folded(name)] for name in usernames]


def check_ranges(cluster: Cluster, replicas: int, config: Mapping[str, str]) -> None:
    for key, value in config.items():
        _check_range(cluster, replicas, key, value)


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
    if key not in config_keys.KEYS:
        raise ValidationError(_("Kafka has no such key."))
    if key not in cluster.permitted_keys:
        raise ValidationError(_("This cluster's policy doesn't let teams set it."))
    if typed is None:
        return None
    if not isinstance(typed, str | int | float):
        raise ValidationError(_("Give text or a number."))
    value = config_keys.parse(key, typed)
    _check_range(cluster, replicas, key, value)
    return value


def _check_range(cluster: Cluster, replicas: int, key: str, value: str) -> None:
    if key == "retention.ms":
        check_retention(cluster, int(value))
    if key == "max.message.bytes" and int(value) > cluster.max_message_bytes:
        raise ValidationError(_("This cluster allows messages of up to %d bytes.") % cluster.max_message_bytes)
    if key == "min.insync.replicas" and int(value) > replicas:
        raise ValidationError(_("The topic has %d replicas. With more than that, no write could succeed.") % replicas)
