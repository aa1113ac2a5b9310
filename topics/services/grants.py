"""Sharing topics, and the two steps by which every grant starts and ends."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.models import Request
from approvals.notifications import Event, notify, team_of
from topics.models import Grant, Permission, Terms, Topic
from topics.services import proposals
from topics.services.credentials import ensure_credential
from topics.services.terms import check_terms, claim_groups, parse_terms, release_groups
from topics.sync.waking import apply_on_commit
from workspaces.errors import ConflictError, invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.saving import insert
from workspaces.writes import edit, operation, record, reload, snapshot, wrong_state

ACCESS = "access"
_AUDITED = ("kind", "permission", "ips", "groups", "expires_at")
_TOPIC = ("workspace", "cluster")


def start_grant(
    actor: User | None,
    topic: Topic,
    workspace: Workspace,
    kind: str,
    terms: Terms,
    *,
    reviewed: bool = True,
    has_credential: bool = False,
) -> Grant:
    """For a service that has authorized the actor."""
    check_terms(topic, workspace, terms)
    if not has_credential:
        ensure_credential(actor, workspace, topic.cluster)
    claim_groups(topic.cluster, workspace, terms.groups)
    place = {"topic": topic, "workspace": workspace, "cluster": topic.cluster}
    grant = insert(Grant(**place, kind=kind, approved_by=actor if reviewed else None, **terms._asdict()))
    record(actor, "grant.started", grant, after=snapshot(grant, *_AUDITED))
    apply_on_commit(topic.cluster_id)
    return grant


def end_grant(actor: User | None, grant: Grant, reason: str = "") -> None:
    """For a service that has authorized the actor."""
    grant.change(ended_at=timezone.now())
    release_groups(grant.cluster_id, grant.workspace, grant.groups)
    record(actor, "grant.ended", grant, before=snapshot(grant, *_AUDITED), comment=reason)
    apply_on_commit(grant.cluster_id)


def end_direct_grants(actor: User | None, grants: Iterable[Grant], reason: str) -> None:
    """Those that no subscription stands behind. Workspaces other than the topic's own are told."""
    for grant in grants:
        end_grant(actor, grant, reason)
        if grant.kind == Grant.Kind.SHARE:
            tell_of_ending(actor, grant.workspace, grant.topic, grant.get_absolute_url(), reason)


def tell_of_ending(actor: User | None, workspace: Workspace, topic: Topic, url: str, reason: str) -> None:
    team = set(team_of(workspace)) - {actor.pk if actor else None}
    notify(team, Event.ACCESS_ENDED, f"{workspace} → {topic}", url, reason)


def require_usable(topic: Topic) -> None:
    if topic.missing:
        raise ConflictError(_("The topic is missing from Kafka."))
    if not topic.is_usable:
        raise wrong_state(topic)


def share(*, actor: User, topic: Topic, workspace: Workspace, **terms: Any) -> Grant:
    """`terms`, here and below, are those of `parse_terms`."""
    topic = reload(actor, topic, *_TOPIC)
    actor.rights.require(Right.OWN, topic.workspace_id)
    return _share(actor=actor, topic=topic, workspace=workspace, terms=parse_terms(topic, workspace, **terms))


@operation
def _share(*, actor: User, topic: Topic, workspace: Workspace, terms: Terms) -> Grant:
    topic = reload(actor, topic, *_TOPIC)
    actor.rights.require(Right.OWN, topic.workspace_id)
    return give_share(actor, topic, reload(actor, workspace), terms)


def give_share(actor: User, topic: Topic, workspace: Workspace, terms: Terms) -> Grant:
    """It replaces the shares that it covers, so that revoking it leaves none of them behind."""
    for narrower in [grant for grant in _check_share(topic, workspace, terms) if terms.covers(Terms.of(grant))]:
        end_grant(actor, narrower, _("A wider grant replaces it."))
    kind = Grant.Kind.OWN if workspace.pk == topic.workspace_id else Grant.Kind.SHARE
    return start_grant(actor, topic, workspace, kind, terms)


def _check_share(topic: Topic, workspace: Workspace, terms: Terms) -> list[Grant]:
    """Gives the grants that the workspace holds on the topic, subscriptions aside."""
    require_usable(topic)
    if workspace.organization_id != topic.workspace.organization_id:
        raise invalid("workspace", _("It belongs to another organization. That takes the marketplace."))
    held = list(topic.grants.standing().filter(workspace=workspace).exclude(kind=Grant.Kind.SUBSCRIPTION))
    if any(Terms.of(grant).covers(terms) for grant in held):
        raise invalid("workspace", _("It has this access already. Change that grant instead."))
    return held


def request_access(*, actor: User, topic: Topic, workspace: Workspace, reason: str = "", **terms: Any) -> Request:
    topic = reload(actor, topic, *_TOPIC)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    wanted = parse_terms(topic, workspace, **terms)
    return _request_access(actor=actor, topic=topic, workspace=workspace, terms=wanted, reason=reason)


@operation
def _request_access(*, actor: User, topic: Topic, workspace: Workspace, terms: Terms, reason: str) -> Request:
    topic, workspace = reload(actor, topic, *_TOPIC), reload(actor, workspace)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    _check_share(topic, workspace, terms)
    ensure_credential(actor, workspace, topic.cluster)
    return proposals.propose(actor, ACCESS, topic, terms._asdict(), reason, party=workspace, asker=workspace)


def change_grant(*, actor: User, grant: Grant, **terms: Any) -> Grant:
    """What isn't given stays. New ACLs are in place before old ones go, so running clients notice nothing."""
    grant = _owners_to_change(actor, grant)
    kept = Terms.of(grant)
    if not Permission(terms.get("permission", kept.permission)).consumes:
        kept = kept._replace(groups=[])
    wanted = parse_terms(grant.topic, grant.workspace, **kept._asdict() | terms)
    return _change_grant(actor=actor, grant=grant, terms=wanted, seen=Terms.of(grant))


@operation
def _change_grant(*, actor: User, grant: Grant, terms: Terms, seen: Terms) -> Grant:
    grant = _owners_to_change(actor, grant)
    if Terms.of(grant) != seen:
        raise ConflictError(_("Someone else has just changed this grant. Look at it again."))
    if terms != seen:
        if grant.workspace.organization_id != grant.topic.workspace.organization_id and not seen.covers(terms):
            raise ConflictError(_("Outside the organization, a grant can be narrowed but not widened."))
        check_terms(grant.topic, grant.workspace, terms)
        claim_groups(grant.cluster, grant.workspace, terms.groups)
        edit(actor, "grant.changed", grant, terms._asdict())
        release_groups(grant.cluster_id, grant.workspace, seen.groups)
        grant.change(reminded=grant.reminded and terms.expires_at == seen.expires_at, approved_by=actor)
        apply_on_commit(grant.cluster_id)
    return grant


@operation
def revoke(*, actor: User, grant: Grant, comment: str = "") -> Grant:
    """By an owner of the topic, or by an owner of the workspace that gives the share up."""
    grant = _owners_to_change(actor, grant, or_holder=True)
    if grant.kind == Grant.Kind.OWN and grant.topic.grants.standing().filter(kind=Grant.Kind.OWN).count() == 1:
        raise ConflictError(_("A workspace keeps a right on its own topic. Change the permission instead."))
    end_direct_grants(actor, [grant], comment)
    return grant


def _owners_to_change(actor: User, grant: Grant, *, or_holder: bool = False) -> Grant:
    grant = reload(actor, grant, "topic__workspace", "topic__cluster", "workspace")
    if not (or_holder and actor.rights.has(Right.OWN, grant.workspace_id)):
        actor.rights.require(Right.OWN, grant.topic.workspace_id)
    if grant.kind == Grant.Kind.SUBSCRIPTION:
        raise ConflictError(_("This grant belongs to a subscription, and changes only through it."))
    if grant.ended_at:
        raise ConflictError(_("This grant has ended already."))
    return grant
