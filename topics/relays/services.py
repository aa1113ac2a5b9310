"""Creating, changing, starting and stopping relays."""

import base64
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from topics.kafka import offsets
from topics.kafka.errors import KafkaError
from topics.kafka.records import Record
from topics.models import Permission, Topic
from topics.models.sealing import seal, unseal
from topics.query.decoding import Decoder
from topics.query.search import milliseconds
from topics.query.services import recent
from topics.relays import allowing, letters, rules
from topics.relays.deciding import parts_of
from topics.relays.models import Relay, Route
from topics.relays.routing import router
from topics.relays.standing import lacking, obstacle_of
from topics.services.credentials import ensure_secret
from topics.services.reading import locate, reading
from topics.sync.reasons import explain
from workspaces.errors import ConflictError, UnavailableError, blaming, invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.text import tidy
from workspaces.writes import advance, create, edit, operation, record, reload

MAX_RELAYS = 500  # of one workspace
SETTINGS = ("max_bytes", "order", "batch_size", "concurrency", "rate_limit", "timeout")


def draft(actor: User, kind: str, workspace: Workspace, source: Topic, **fields: Any) -> Relay:
    """One that is not saved yet, for an actor who may make it."""
    workspace, source = reload(actor, workspace), reload(actor, source, "cluster")
    relay = Relay(kind=kind, workspace=workspace, source=source, cluster=source.cluster, **fields)
    actor.rights.require(relay.right, workspace.pk)
    relay.name = tidy(relay.name)
    relay.group = relay.group or f"{workspace.prefix}relay.{relay.name[:100]}.{relay.token}"
    return relay


def create_relay(
    *, actor: User, kind: str, workspace: Workspace, source: Topic, routes: Sequence[Any], **fields: Any
) -> Relay:
    relay = draft(actor, kind, workspace, source, **fields)
    return save_new(actor=actor, relay=relay, routes=_parsed(relay, routes))


def _parsed(relay: Relay, typed: Sequence[Any]) -> list[Route]:
    earlier = list(relay.routes.all()) if relay.pk else []
    routes = rules.parse_routes(typed, earlier)
    for number, route in enumerate(routes, 1):
        with blaming("routes", _("Route %d") % number):
            if relay.as_agent != bool(route.event):
                raise ValidationError(_("Each route of a push from kafka-msg-agent names an event, and no other does."))
    fresh = {route.url for route in routes} - {"", *(route.url for route in earlier)}
    for host in allowing.closed_hosts(relay.workspace, sorted(fresh)):
        raise invalid("routes", allowing.not_allowed(host))
    return routes


@operation
def save_new(*, actor: User, relay: Relay, routes: list[Route]) -> Relay:
    actor.rights.require(relay.right, relay.workspace_id)
    if relay.workspace.relays.count() >= MAX_RELAYS:
        raise ConflictError(_("A workspace has at most %d relays.") % MAX_RELAYS)
    _check_name(relay, relay.name)
    check_topics(relay, routes)
    claimed = relay.cluster.group_claims.filter(name=relay.group).exclude(workspace=relay.workspace)
    if claimed.exists() or relay.source.relays.filter(group=relay.group).exists():
        raise invalid("name", _("The group “%(name)s” belongs to another workspace.") % {"name": relay.group})
    ensure_secret(actor, relay.workspace, relay.cluster)
    if relay.is_push:
        relay.sealed_secret = _new_secret()
    create(actor, "relay.created", relay, "kind", "source", "start_from")
    _set_routes(actor, relay, routes)
    return relay


def _check_name(relay: Relay, name: str) -> None:
    if relay.workspace.relays.filter(name=name).exclude(pk=relay.pk).exists():
        raise invalid("name", _("The workspace has a relay of this name."))


def check_topics(relay: Relay, routes: list[Route]) -> None:
    held = relay.workspace.grants.unexpired()
    if reason := lacking(relay.source, Permission.CONSUME, held.filter(topic=relay.source)):
        raise invalid("source", reason)
    upstream = _upstream(relay)
    for number, route in enumerate(routes, 1):
        if topic := route.destination:
            with blaming("routes", _("Route %d") % number):
                if topic.cluster_id != relay.cluster_id:
                    raise ValidationError(_("%s is on another cluster than the source.") % topic)
                if reason := lacking(topic, Permission.PRODUCE, held.filter(topic=topic)):
                    raise ValidationError(reason)
                if topic.pk in upstream:
                    raise ValidationError(_("Records would go round in a cycle: %s leads back to the source.") % topic)


def _upstream(relay: Relay) -> set[int]:
    """The source, and every topic from which anybody's relays lead to it."""
    found = edge = {relay.source_id}
    while edge:
        feeding = Route.objects.filter(destination__in=edge).values_list("relay__source", flat=True)
        edge = set(feeding) - found
        found = found | edge
    return found


def _set_routes(actor: User, relay: Relay, routes: list[Route]) -> None:
    earlier = list(Route.objects.filter(relay=relay))
    before, after = (
        [(each.destination_id, each.url, each.event, each.rules, each.sealed_headers) for each in side]
        for side in (earlier, routes)
    )
    if before != after:
        told = [{"routes": list(map(str, side))} if side else {} for side in (earlier, routes)]
        Route.objects.filter(relay=relay).delete()
        for route in routes:
            route.relay = relay
        Route.objects.bulk_create(routes)
        record(actor, "relay.routes_set", relay, before=told[0], after=told[1])


def edit_relay(*, actor: User, relay: Relay, routes: Sequence[Any] | None = None, **changes: Any) -> Relay:
    """A running one takes the change up where it stands."""
    relay = Relay.objects.fetch_to_run(actor, relay.pk)
    return _save_changes(actor=actor, relay=relay, routes=None if routes is None else _parsed(relay, routes), **changes)


@operation
def _save_changes(*, actor: User, relay: Relay, routes: list[Route] | None, **changes: Any) -> Relay:
    relay = Relay.objects.fetch_to_run(actor, relay.pk)
    if "name" in changes:
        changes["name"] = tidy(changes["name"])
        _check_name(relay, changes["name"])
    if relay.positions is not None and changes.get("start_from", relay.start_from) != relay.start_from:
        raise invalid("start_from", _("It has run already. Stop it, and reset its group's offsets instead."))
    if relay.as_agent and changes.get("batch_size"):
        raise invalid("batch_size", _("kafka-msg-agent's receivers take one event a request."))
    edit(actor, "relay.edited", relay, changes)
    if routes is not None:
        check_topics(relay, routes)
        _set_routes(actor, relay, routes)
    Relay.objects.filter(pk=relay.pk).touch()
    return Relay.objects.fetch_to_run(actor, relay.pk)


def start_relay(*, actor: User, relay: Relay) -> Relay:
    """The first start fixes where it begins, so nothing written after this call is missed."""
    relay = Relay.objects.fetch_to_run(actor, relay.pk)
    for host in allowing.closed_hosts(relay.workspace, filter(None, (route.url for route in relay.routes.all()))):
        raise ConflictError(allowing.not_allowed(host))
    return _start(actor=actor, relay=relay, positions=_beginning(relay) if relay.positions is None else {})


def _beginning(relay: Relay) -> dict[str, int]:
    if relay.start_from == "earliest" or relay.source.state != Topic.State.ACTIVE:
        return {}
    with reading(relay.cluster) as wire:
        layout = locate(wire, relay.source)
        places = [place for place, _partition in layout.places()]
        found = offsets.look_up(wire, layout, places, offsets.LATEST, stable=True)
        if relay.start_from != "latest":
            found = offsets.at_time(wire, layout, found, milliseconds(datetime.fromisoformat(relay.start_from)))
    if len(found) < len(places):
        raise UnavailableError(_("The partition can't be read just now."))
    return {str(number): offset for (_name, number), offset in found.items()}


@operation
def _start(*, actor: User, relay: Relay, positions: dict[str, int]) -> Relay:
    relay = Relay.objects.fetch_to_run(actor, relay.pk)
    if (obstacle := obstacle_of(relay)) and not obstacle.passes:
        raise ConflictError(obstacle.reason)
    if letters.room(relay.pk) <= 0:
        raise ConflictError(letters.too_many())
    ensure_secret(actor, relay.workspace, relay.cluster)
    begins = positions if relay.positions is None else relay.positions
    changes = {"problem": "", "positions": begins, "revision": relay.revision + 1}
    advance(actor, "relay.started", relay.start, changes=changes)
    return relay


def may_stop(actor: User, relay: Relay) -> bool:
    return actor.rights.platform_admin or actor.rights.has(Right.DEVELOP, relay.workspace_id)


@operation
def stop_relay(*, actor: User, relay: Relay) -> Relay:
    relay = reload(actor, relay, "workspace")
    if not may_stop(actor, relay):
        actor.rights.require(Right.DEVELOP, relay.workspace_id)
    advance(actor, "relay.stopped", relay.stop, changes={"problem": ""})
    return relay


@operation
def delete_relay(*, actor: User, relay: Relay) -> None:
    relay = Relay.objects.fetch_to_run(actor, relay.pk)
    record(actor, "relay.deleted", relay, before={"state": relay.state, "dead_letters": relay.letters.count()})
    relay.delete()


@operation
def signing_secret(*, actor: User, relay: Relay) -> str:
    relay = Relay.objects.fetch_to_run(actor, relay.pk)
    record(actor, "relay.secret_shown", relay)
    return unseal(relay.sealed_secret)


def _new_secret() -> str:
    return seal(f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}")


@operation
def renew_secret(*, actor: User, relay: Relay) -> Relay:
    relay = Relay.objects.fetch_to_run(actor, relay.pk)
    if not relay.is_push:
        raise ConflictError(_("Only a push has a signing secret."))
    changes = {"sealed_secret": _new_secret(), "secret_made_at": timezone.now(), "revision": relay.revision + 1}
    Relay.objects.filter(pk=relay.pk).update(**changes)
    record(actor, "relay.secret_renewed", relay)
    return relay


class Trial(NamedTuple):
    record: Record
    decoder: Decoder
    targets: Sequence[str]
    problem: str  # why it would become a dead letter


def try_routes(*, actor: User, source: Topic, routes: Sequence[Any], limit: int = 50) -> list[Trial]:
    """Where the newest records would go. Nothing is sent."""
    page, parsed = recent(actor=actor, topic=source, purpose="rules_tried", limit=limit), rules.parse_routes(routes)
    route, records = router(parsed, page.decoder, as_agent=any(each.event for each in parsed)), page.found.records
    try:
        verdicts = route([each.value for each in records])
    except KafkaError as error:
        raise UnavailableError(explain(error)) from None
    return [Trial(each, page.decoder, *parts_of(verdict)) for each, verdict in zip(records, verdicts, strict=True)]
