"""An owner's plan for their own topic, which a platform admin decides."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from approvals.kinds import Again, Fact, Kind, register
from topics.kinds import LOST_ROLE, NOT_USABLE
from topics.reassignment import services
from topics.reassignment.drafts import following
from topics.reassignment.models import Reassignment
from topics.reassignment.plans import RateField, as_text, rate_text
from topics.services.effects import users_of
from workspaces.models import User
from workspaces.rights import Right
from workspaces.writes import advance

_MOST_SHOWN = 50


@register
class Reassign(Kind[Reassignment]):
    code = services.KIND
    label = _("Move replicas")
    has_options = True

    def subjects(self) -> QuerySet[Reassignment]:
        return Reassignment.objects.select_related("topic__workspace", "cluster", "request")

    def facts(self, subject: Reassignment) -> list[Fact]:
        size = _("unknown") if subject.bytes_total is None else filesizeformat(subject.bytes_total)
        lines = [f"{step.partition}: {step.before} → {step.after}" for step in subject.steps[:_MOST_SHOWN]]
        return [
            (_("Cluster"), subject.cluster),
            (_("Partitions"), subject.partitions),
            (_("To copy"), size),
            (_("Throttle"), rate_text(subject.throttle)),
            (_("Replicas"), ";\n".join(lines) + ";\n…" * (subject.partitions > _MOST_SHOWN)),
        ]

    def effect(self, subject: Reassignment) -> StrOrPromise:
        return _("Kafka moves these replicas, if the layout is still the one that the plan was made from.")

    def hits(self, subject: Reassignment) -> list[str]:
        assert subject.topic
        return following(subject.synchronous) + users_of(subject.topic)

    def options(self, subject: Reassignment) -> dict[str, forms.Field]:
        return {"throttle": RateField(initial=subject.throttle)}

    def again(self, subject: Reassignment) -> Again:
        return Again("topic-reassign", subject.topic, {"plan": as_text(subject.plan), "throttle": subject.throttle})

    def objection(self, subject: Reassignment, requester: User) -> StrOrPromise | None:
        assert subject.topic
        if not subject.topic.is_usable:
            return NOT_USABLE
        return None if requester.rights.has(Right.OWN, subject.topic.workspace_id) else LOST_ROLE

    def approve(self, actor: User, subject: Reassignment, **options: Any) -> None:
        services.approve(actor, subject, options["throttle"])

    def reject(self, actor: User, subject: Reassignment) -> None:
        advance(actor, "reassignment.rejected", subject.reject, changes={"ended_at": timezone.now()})

    def cancel(self, actor: User | None, subject: Reassignment) -> None:
        advance(actor, "reassignment.cancelled", subject.cancel, changes={"ended_at": timezone.now()})
