"""The worker's part. Each round reads Kafka afresh and takes the next step, so it can be killed at any point.

A move is throttled before Kafka hears of it, and reaches a final state only after its throttles are gone.
"""

import time
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from topics.kafka import moves as kafka_moves
from topics.kafka.errors import KafkaError, Problem, UnavailableError
from topics.kafka.pool import borrow
from topics.kafka.wire import Wire
from topics.models import Cluster
from topics.reassignment import counts, throttling
from topics.reassignment.checking import Sight, check_counts, look, steps_for
from topics.reassignment.measuring import measure, seconds_left
from topics.reassignment.models import Reassignment
from topics.reassignment.plans import refusal
from topics.reassignment.verifying import Finding, Standing, compare, surviving
from topics.sync.reasons import explain
from workspaces.errors import why
from workspaces.locks import try_lock
from workspaces.writes import advance, exclusive, note

State = Reassignment.State
DOUBT_SECONDS = 15  # for which a broker's metadata may lag behind the controller
_IN_PLACE = (Standing.DONE, Standing.NOT_LEADING)


class Ending(NamedTuple):
    state: str
    failure: str = ""
    note: str = ""


def tend(cluster_id: int) -> None:
    with try_lock("move", cluster_id) as held:
        if not held or (cluster := Cluster.objects.filter(pk=cluster_id).first()) is None:
            return
        try:
            with borrow(cluster.login()) as wire:
                _round(wire, cluster)
        except KafkaError as error:
            with exclusive():
                cluster.reassignments.under_way().update(problem=_hindrance(error))


def _round(wire: Wire, cluster: Cluster) -> None:
    moves = list(Reassignment.objects.under_way().filter(cluster=cluster).select_related("cluster").order_by("pk"))
    names = list({name for move in moves for name in move.topic_ids})
    sight = look(wire, names)
    for move in (move for move in moves if move.state == State.QUEUED):
        _start(wire, move, sight)
    fault = _throttle(wire, cluster, moves, sight)
    if [move for move in moves if _tell_kafka(wire, move, sight, fault)]:
        sight = look(wire, names)
    endings = {move: ending for move in moves if (ending := _follow(wire, move, sight, fault))}
    if endings and (fault := _throttle(wire, cluster, [move for move in moves if move not in endings], sight)):
        raise fault
    for move, ending in endings.items():
        counts.await_counts(wire, move, sight)
        _end(move, ending, sight)


def _throttle(wire: Wire, cluster: Cluster, moves: list[Reassignment], sight: Sight) -> KafkaError | None:
    """Those that Kafka is about to hear of, or is at work on. A failure must not hold up a cancellation."""
    copying = [
        (move.throttle, surviving(move, sight.layout))
        for move in moves
        if (move.state == State.RUNNING and not move.submitted)
        or any(each.standing == Standing.MOVING for each in compare(move, sight))
    ]
    try:
        throttling.align(wire, cluster, copying)
    except KafkaError as error:
        return error
    return None


def _hindrance(error: KafkaError) -> str:
    """With no address in it, since a topic's owners read it too."""
    if isinstance(error, UnavailableError) and error.problem != Problem.READ_ONLY:
        return _("Kafka is not answering. This goes on by itself when it does.")
    return explain(error)


def _start(wire: Wire, move: Reassignment, sight: Sight) -> None:
    steps = surviving(move, sight.layout)
    try:
        steps_for(sight, {step.place: step.after for step in steps}, {step.place: step.before for step in steps})
        if not counts.lower_minimums(wire, move, sight):
            return
        check_counts(wire, move.cluster, sight, steps, ())
    except ValidationError as error:
        _give_up(move, why(error))
        return
    with exclusive():
        move.refresh_from_db(fields=["state", "throttle"])
        if move.state == State.QUEUED:
            advance(None, "reassignment.started", move.start, changes={"started_at": timezone.now()})
            counts.hold_counts(move, sight)


def _give_up(move: Reassignment, failure: str) -> None:
    """What Kafka has begun of it is cancelled first."""
    with exclusive():
        move.refresh_from_db(fields=["state"])
        if move.state != State.CANCELLING:
            advance(
                None, "reassignment.cancelling", move.start_cancelling, changes={"failure": failure}, comment=failure
            )


def _tell_kafka(wire: Wire, move: Reassignment, sight: Sight, unthrottled: KafkaError | None) -> bool:
    """Gives whether there was anything to tell."""
    findings = compare(move, sight)
    if move.state == State.RUNNING and not move.submitted:
        return _submit(wire, move, findings, unthrottled if move.throttle else None)
    if move.state == State.CANCELLING and move.started_at:
        return _withdraw(wire, move, findings)
    unled = [each.step.place for each in findings if each.standing == Standing.NOT_LEADING]
    if unled and move.submitted:
        kafka_moves.elect(wire, unled)
    return bool(unled)


def _submit(wire: Wire, move: Reassignment, findings: list[Finding], unthrottled: KafkaError | None) -> bool:
    if unthrottled:
        if not isinstance(unthrottled, UnavailableError):
            _give_up(move, _("The throttle could not be set. %s") % explain(unthrottled))
        return False
    targets = {each.step.place: each.step.after for each in findings if each.standing == Standing.UNMOVED}
    for place, error in kafka_moves.reassign(wire, targets).items():
        if not isinstance(error, UnavailableError):
            _give_up(move, why(refusal(place, explain(error))))
        return True
    note(move, submitted=True)
    kafka_moves.elect(
        wire, [each.step.place for each in findings if each.standing != Standing.GONE and not each.step.adding]
    )
    return True


def _withdraw(wire: Wire, move: Reassignment, findings: list[Finding]) -> bool:
    """Kafka leaves a cancelled partition's replicas in the plan's order, so their own is put back afterwards."""
    targets: dict[Any, Any] = {each.step.place: None for each in findings if each.standing == Standing.MOVING}
    targets |= {each.step.place: each.step.before for each in findings if _is_shuffled(each)}
    failures = kafka_moves.reassign(wire, targets)
    note(move, problem=next((why(refusal(place, explain(error))) for place, error in failures.items()), ""))
    return bool(targets)


def _is_shuffled(finding: Finding) -> bool:
    return finding.standing == Standing.DIFFERS and sorted(finding.replicas or ()) == sorted(finding.step.before)


def _follow(wire: Wire, move: Reassignment, sight: Sight, fault: KafkaError | None) -> Ending | None:
    findings = [each for each in compare(move, sight) if each.standing != Standing.GONE]
    if not findings:
        return Ending(State.CANCELLED, note=_("The topic was deleted."))
    if move.started_at:
        _measure(wire, move, sight, findings)
    if move.state == State.CANCELLING:
        return _cancelled(move, findings)
    note(move, problem=_hindrance(fault) if fault else _obstacle(move, sight, findings))
    if not move.submitted or any(each.standing == Standing.MOVING for each in findings):
        note(move, doubted_at=None)
        return None
    astray = [each for each in findings if each.standing != Standing.DONE]
    if astray and not _has_doubted_enough(move):
        return None
    if wrong := [each for each in astray if move.only_leaders or each.standing != Standing.NOT_LEADING]:
        wording = _("Kafka is not moving it, and it has the replicas %(replicas)s with the leader %(leader)s.")
        facts = {"replicas": wrong[0].replicas, "leader": "-" if wrong[0].leader is None else wrong[0].leader}
        return Ending(State.FAILED, why(refusal(wrong[0].step.place, wording % facts)))
    return Ending(State.DONE, note=_("Some of its topics were deleted meanwhile.") * (len(findings) < move.partitions))


def _cancelled(move: Reassignment, findings: list[Finding]) -> Ending | None:
    if move.started_at:
        if any(each.standing == Standing.MOVING for each in findings):
            return None
        if any(each.standing == Standing.DIFFERS for each in findings) and not _has_doubted_enough(move):
            return None
    return Ending(State.FAILED, move.failure) if move.failure else Ending(State.CANCELLED)


def _has_doubted_enough(move: Reassignment) -> bool:
    since = move.doubted_at or time.time()
    note(move, doubted_at=since)
    return time.time() - since > DOUBT_SECONDS


def _obstacle(move: Reassignment, sight: Sight, findings: list[Finding]) -> str:
    if move.state == State.QUEUED:
        return _("It waits for min.insync.replicas to be lowered.")
    needed = {broker for each in findings if each.standing == Standing.MOVING for broker in each.step.adding}
    return (
        _("It waits for broker %d, which is down.") % min(down)
        if (down := needed - sight.layout.brokers.keys())
        else ""
    )


def _measure(wire: Wire, move: Reassignment, sight: Sight, findings: list[Finding]) -> None:
    found, now = measure(wire, sight.layout, [each.step for each in findings]), time.time()
    mark = move.mark or (None if found.moved is None else [now, found.moved])
    done = sum(each.standing in _IN_PLACE for each in findings)
    left = seconds_left(found, move.throttle, mark, now) if mark else None
    note(move, partitions_done=done, bytes_total=found.total, bytes_moved=found.moved, mark=mark, seconds_left=left)


def _end(move: Reassignment, ending: Ending, sight: Sight) -> None:
    notes = " ".join(filter(None, [move.note, ending.note]))
    changes = {
        "ended_at": timezone.now(),
        "failure": ending.failure,
        "note": notes,
        "problem": "",
        "seconds_left": None,
    }
    with exclusive():
        move.refresh_from_db(fields=["state"])
        transitions: dict[str, Any] = {State.DONE: move.finish, State.CANCELLED: move.cancel, State.FAILED: move.fail}
        advance(
            None, f"reassignment.{ending.state}", transitions[ending.state], changes=changes, comment=ending.failure
        )
        counts.settle_counts(move, sight)
        if ending.failure or not move.only_leaders:
            audience = [move.actor_id, move.request.decided_by_id if move.request else None]
            audience += team_of(move.topic.workspace_id) if move.topic else []
            outcome = _("It is done.") if ending.state == State.DONE else ending.failure or _("It was cancelled.")
            notify(filter(None, audience), Event.MOVE_ENDED, move, move.get_absolute_url(), outcome)
