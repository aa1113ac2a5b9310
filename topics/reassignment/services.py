"""Executing, throttling, cancelling and rolling back. Each records what is wanted; the worker tells Kafka."""

from operator import attrgetter
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from approvals.models import Request
from approvals.services import open_request
from topics.kafka.errors import KafkaError, Problem
from topics.kafka.layout import read_layout
from topics.models import Cluster
from topics.reassignment.checking import check_free, managed
from topics.reassignment.drafts import Draft, planned_by, review
from topics.reassignment.models import Reassignment, Target, cluster_of, topic_of
from topics.reassignment.plans import DEFAULT_RATE, parse_plan
from topics.reassignment.verifying import replicas_at, surviving
from topics.services.grants import require_usable
from topics.services.reading import reading
from topics.sync.reasons import explain
from workspaces.background import send_on_commit
from workspaces.errors import ConflictError, invalid, why
from workspaces.models import User
from workspaces.writes import advance, create, edit, operation, reload, wrong_state

KIND = "reassignment"
Kind = Reassignment.Kind


def tend_on_commit(cluster_id: int) -> None:
    send_on_commit("reassignment.tend", cluster_id)


def require_writable(cluster: Cluster) -> None:
    if cluster.observe_only:
        raise ConflictError(explain(KafkaError(Problem.READ_ONLY)))


def execute(
    *, actor: User, target: Target, plan: object, current: object = None, throttle: int = DEFAULT_RATE, reason: str = ""
) -> Reassignment:
    """`current` is the layout that the plan was made from. An owner's plan becomes a request to the platform admins."""
    target = planned_by(actor, target)
    wanted, made_from = parse_plan(plan, current)
    draft = review(actor=actor, target=target, wanted=wanted, made_from=made_from)
    return submit(actor=actor, draft=draft, kind=Kind.PLAN, throttle=throttle, reason=reason)


def require_changes(draft: Draft) -> None:
    if not draft.changes:
        raise invalid("plan", _("This plan changes nothing."))


@operation
def submit(*, actor: User, draft: Draft, kind: str, **fields: Any) -> Reassignment:
    target = planned_by(actor, draft.target)
    move = Reassignment(cluster=cluster_of(target), kind=kind, actor=actor, synchronous=draft.synchronous, **fields)
    require_writable(move.cluster)
    if not move.only_leaders:
        require_changes(draft)
    steps = draft.steps if move.only_leaders else draft.changes
    move.entries, move.partitions, move.bytes_total = steps, len(steps), draft.bytes_to_copy
    move.topic_ids = {step.topic: str(draft.layout.topics[step.topic].id) for step in steps}
    ours = managed(move.cluster, draft.layout, move.topic_ids) if len(move.topic_ids) == 1 else []
    move.topic = topic_of(target) or next(iter(ours), None)
    check_free(move)
    if actor.rights.platform_admin:
        create(actor, "reassignment.queued", move, "kind", "partitions", "throttle", "reason")
        tend_on_commit(move.cluster_id)
    else:
        _ask(actor, move)
    return move


def _ask(actor: User, move: Reassignment) -> None:
    def attach(request: Request) -> None:
        move.request, move.state = request, Reassignment.State.REQUESTED
        create(actor, "reassignment.requested", move, "kind", "partitions", "throttle")

    assert move.topic
    require_usable(move.topic)
    about: dict[str, Any] = {"key": str(move.topic_id), "subject": move.topic.name, "workspace": move.topic.workspace}
    open_request(actor=actor, kind=KIND, reason=move.reason, attach=attach, **about)


def approve(actor: User, move: Reassignment, throttle: int) -> None:
    """For the decision on its request."""
    require_writable(move.cluster)
    try:
        check_free(move)
    except ValidationError as error:
        raise ConflictError(why(error)) from None
    advance(actor, "reassignment.queued", move.approve, changes={"throttle": throttle}, audited=("throttle",))
    tend_on_commit(move.cluster_id)


def _operated(actor: User, move: Reassignment) -> Reassignment:
    move = reload(actor, move)
    actor.rights.require_platform_admin()
    return move


@operation
def set_throttle(*, actor: User, move: Reassignment, throttle: int) -> Reassignment:
    move = _operated(actor, move)
    if move.state not in (move.State.QUEUED, move.State.RUNNING):
        raise wrong_state(move)
    edit(actor, "reassignment.throttled", move, {"throttle": throttle})
    Reassignment.objects.filter(pk=move.pk).update(mark=None)
    tend_on_commit(move.cluster_id)
    return move


@operation
def cancel(*, actor: User, move: Reassignment, comment: str = "") -> Reassignment:
    """Partitions that are on their way go back. Those that have arrived stay, until it is rolled back."""
    move = _operated(actor, move)
    advance(actor, "reassignment.cancelling", move.start_cancelling, comment=comment)
    tend_on_commit(move.cluster_id)
    return move


def can_roll_back(move: Reassignment) -> bool:
    return move.ended_at is not None and move.started_at is not None


def rollback_of(*, actor: User, move: Reassignment) -> Draft:
    """For the partitions that are not where they were before it. Topics that were deleted since are left out."""
    move = reload(actor, move, "cluster", "topic")
    target = planned_by(actor, move.target)
    if not can_roll_back(move):
        raise ConflictError(_("Only a reassignment that has run and ended can be rolled back."))
    with reading(move.cluster) as wire:
        layout = read_layout(wire, list(move.topic_ids))
    moved = [step for step in surviving(move, layout) if replicas_at(layout, step.place) != step.before]
    if not moved:
        raise ConflictError(_("Every partition is where it was before."))
    wanted, made_from = ({step.place: side(step) for step in moved} for side in map(attrgetter, ("before", "after")))
    return review(actor=actor, target=target, wanted=wanted, made_from=made_from)


def roll_back(*, actor: User, move: Reassignment, throttle: int = DEFAULT_RATE, reason: str = "") -> Reassignment:
    draft = rollback_of(actor=actor, move=move)
    return submit(actor=actor, draft=draft, kind=Kind.ROLLBACK, undoes=move, throttle=throttle, reason=reason)
