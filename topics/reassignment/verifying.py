"""A reassignment beside what Kafka has now."""

from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from topics.kafka import throttles
from topics.kafka.layout import Layout, Place
from topics.reassignment.checking import Sight, look
from topics.reassignment.models import Reassignment
from topics.reassignment.plans import Step
from topics.reassignment.throttling import knobs_of
from topics.services.reading import reading
from workspaces.models import User
from workspaces.writes import reload


class Standing(models.TextChoices):
    DONE = "done", _("As planned")
    MOVING = "moving", _("Moving")
    UNMOVED = "unmoved", _("As before")
    NOT_LEADING = "not_leading", _("Led by another replica")
    DIFFERS = "differs", _("Changed by something else")
    GONE = "gone", _("The topic is gone")


class Finding(NamedTuple):
    step: Step
    standing: Standing
    replicas: list[int] | None = None
    leader: int | None = None


class Verification(NamedTuple):
    findings: list[Finding]
    throttles: list[str]  # in force on its topics and brokers, whoever set them

    @property
    def complete(self) -> bool:
        """Leaders come and go with brokers, so they don't count."""
        return all(each.standing in (Standing.DONE, Standing.NOT_LEADING) for each in self.findings)


def surviving(move: Reassignment, layout: Layout) -> list[Step]:
    """The steps whose topics are still the ones that it was made for."""
    names = {name for name, topic in layout.topics.items() if str(topic.id) == move.topic_ids.get(name)}
    return [step for step in move.steps if step.topic in names]


def replicas_at(layout: Layout, place: Place) -> list[int]:
    return layout.topics[place[0]].partitions[place[1]].replicas


def compare(move: Reassignment, sight: Sight) -> list[Finding]:
    alive = {step.place for step in surviving(move, sight.layout)}
    return [_finding(step, sight) if step.place in alive else Finding(step, Standing.GONE) for step in move.steps]


def _finding(step: Step, sight: Sight) -> Finding:
    leader, replicas, _in_sync = sight.layout.topics[step.topic].partitions[step.partition]
    if ongoing := sight.ongoing.get(step.place):
        standing = Standing.MOVING if ongoing.target == step.after else Standing.DIFFERS
    elif replicas == step.after:
        standing = Standing.DONE if leader == step.after[0] else Standing.NOT_LEADING
    else:
        standing = Standing.UNMOVED if replicas == step.before else Standing.DIFFERS
    return Finding(step, standing, replicas, leader)


def verify(*, actor: User, move: Reassignment) -> Verification:
    """Brokers' rates are only for those who may see brokers."""
    move = reload(actor, move, "cluster")
    with reading(move.cluster) as wire:
        sight = look(wire, list(move.topic_ids))
        knobs = [
            k for k in knobs_of(surviving(move, sight.layout)) if actor.rights.sees_all or k.key not in throttles.RATES
        ]
        found = throttles.read(wire, knobs)
    in_force = sorted({(knob.name, knob.key, value) for knob, values in found.items() for value in values if value})
    return Verification(compare(move, sight), [f"{name}: {key}={value[:200]}" for name, key, value in in_force])
