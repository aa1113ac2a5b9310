"""Editing, expanding, handing over and deleting topics."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from topics.models import Action, Grant, Permission, Terms, Topic, WithRequest
from topics.services import proposals, rules
from topics.services.credentials import require_open
from topics.services.extras import add_attachments, parse_tags, remember_tags
from topics.services.grants import end_direct_grants, require_usable, start_grant
from topics.sync.waking import apply_on_commit
from workspaces.base.uploads import Upload
from workspaces.errors import invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.signals import ending, impact_of
from workspaces.text import folded, tidy
from workspaces.writes import advance, edit, operation, record, reload

HANDOVER = "handover"


def _held(actor: User, topic: Topic, right: Right) -> Topic:
    topic = reload(actor, topic, "workspace", "cluster")
    actor.rights.require(right, topic.workspace_id)
    return topic


@operation
def edit_topic(
    *,
    actor: User,
    topic: Topic,
    owners: Sequence[str] | None = None,
    partitions: int | None = None,
    attachments: Sequence[Upload] = (),
    **details: Any,
) -> WithRequest:
    topic = _held(actor, topic, Right.DEVELOP)
    if "tags" in details:
        details["tags"] = parse_tags(actor, details["tags"])
        remember_tags(details["tags"], topic.workspace.organization_id)
    add_attachments(actor, topic, attachments)
    given = details | ({} if owners is None else {"owners": owners})
    rules.check_required(topic.cluster, dict.fromkeys(topic.cluster.required_fields, True) | given)
    edit(actor, "topic.edited", topic, details)
    before = sorted(topic.owners.values_list("username", flat=True))
    if owners is not None and before != (after := sorted(set(map(folded, owners)))):
        actor.rights.require(Right.OWN, topic.workspace_id)  # else a developer could let anyone in
        topic.owners.set(rules.find_owners(topic.workspace, owners))
        record(actor, "topic.edited", topic, before={"owners": before}, after={"owners": after})
    if partitions is None or partitions == topic.partitions:
        return WithRequest(topic, None)
    return expand_topic(actor=actor, topic=topic, partitions=partitions)


@operation
def expand_topic(*, actor: User, topic: Topic, partitions: int, reason: str = "") -> WithRequest:
    topic = _held(actor, topic, Right.DEVELOP)
    if Action.EXPAND not in topic.cluster.needs_approval:
        add_partitions(actor, topic, partitions)
        return WithRequest(topic, None)
    _check_expansion(topic, partitions)
    return WithRequest(topic, proposals.propose(actor, Action.EXPAND, topic, {"partitions": partitions}, reason))


def _check_expansion(topic: Topic, partitions: int) -> None:
    require_usable(topic)
    if partitions <= topic.partitions and not topic.ordered:
        raise invalid("partitions", _("Kafka can only add partitions, and the topic has %d.") % topic.partitions)
    rules.check_partitions(topic, 0 if topic.ordered else partitions)


def add_partitions(actor: User, topic: Topic, partitions: int) -> None:
    """For a service that has authorized the actor."""
    _check_expansion(topic, partitions)
    record(actor, "topic.expanded", topic, before={"partitions": topic.partitions}, after={"partitions": partitions})
    topic.change(partitions=partitions, expanding=True)
    apply_on_commit(topic.cluster_id)


@operation
def offer_topic(*, actor: User, topic: Topic, workspace: str, reason: str = "") -> WithRequest:
    """An owner of the other workspace must consent, unless the actor is one."""
    topic = _held(actor, topic, Right.OWN)
    receiver = Workspace.objects.filter(slug=folded(workspace), deleted_at=None).first()
    if receiver is None or receiver.pk == topic.workspace_id:
        raise invalid("workspace", _("Give the ID of another workspace."))
    if actor.rights.has(Right.OWN, receiver.pk):
        hand_over(actor, topic, receiver)
        return WithRequest(topic, None)
    _check_handover(topic, receiver)
    return WithRequest(topic, proposals.propose(actor, HANDOVER, topic, {}, reason, party=receiver))


def _check_handover(topic: Topic, receiver: Workspace) -> None:
    require_usable(topic)
    require_open(topic.cluster, receiver)
    rules.check_budget(topic, receiver, topic.partitions, "workspace")


def hand_over(actor: User, topic: Topic, receiver: Workspace) -> None:
    """For a service that has authorized the actor. Its name, records and settings stay."""
    _check_handover(topic, receiver)
    reason = _("The topic was handed over to %s.") % receiver
    ended = topic.grants.standing().exclude(kind=Grant.Kind.SUBSCRIPTION)
    if receiver.organization_id == topic.workspace.organization_id:
        ended = ended.filter(workspace__in=[topic.workspace, receiver])
    else:
        ending.send(Topic, instance=topic, actor=actor, reason=reason)
    groups = sorted({name for grant in ended.filter(workspace=receiver) for name in grant.groups})
    end_direct_grants(actor, ended.select_related("workspace"), reason)
    proposals.cancel_all(actor, reason, topic=topic)
    record(actor, "topic.handed_over", topic, after={"workspace": receiver.slug})  # in the old owner's trail
    edit(actor, "topic.received", topic, {"workspace": receiver})
    topic.owners.clear()
    start_grant(actor, topic, receiver, Grant.Kind.OWN, Terms(Permission.BOTH, [], groups))
    notify(set(team_of(receiver)) - {actor.pk}, Event.HANDED_OVER, topic, topic.get_absolute_url())


def deletion_impact(topic: Topic) -> list[str]:
    shares = topic.grants.standing().filter(kind=Grant.Kind.SHARE).values_list("workspace__slug", flat=True)
    return [_("The share with %s ends.") % slug for slug in dict.fromkeys(shares)] + impact_of(topic)


@operation
def delete_topic(*, actor: User, topic: Topic, confirm: str, reason: str = "") -> WithRequest:
    topic = _held(actor, topic, Right.OWN)
    if tidy(confirm) != topic.name:
        raise invalid("confirm", _("Type the topic's name, “%s”, to confirm.") % topic.name)
    if topic.state == Topic.State.REQUESTED:
        proposals.cancel_all(actor, _("The topic is no longer wanted."), topic=topic)
        return WithRequest(reload(actor, topic), None)
    if Action.DELETE in topic.cluster.needs_approval and topic.is_usable:
        return WithRequest(topic, proposals.propose(actor, Action.DELETE, topic, {}, reason))
    start_deleting(actor, topic)
    return WithRequest(topic, None)


def start_deleting(actor: User | None, topic: Topic) -> None:
    """For a service that has authorized the actor."""
    changes = topic.touched() | {"missing": False, "drift": {}}
    advance(actor, "topic.deletion_confirmed", topic.start_deleting, changes=changes, audited=("kafka_id",))
    reason = _("The topic was deleted.")
    topic.attachments.all().delete()
    ending.send(Topic, instance=topic, actor=actor, reason=reason)
    end_direct_grants(actor, topic.grants.standing().select_related("workspace"), reason)
    apply_on_commit(topic.cluster_id)
