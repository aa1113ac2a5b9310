from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.models import Cluster, Stop, Topic
from topics.reassignment import drafts, leaders, services, stopping
from topics.reassignment.drafts import Draft
from topics.reassignment.models import Reassignment, Target
from topics.reassignment.plans import DEFAULT_RATE, MAX_TEXT, RateField, as_text, label, parse_plan, rate_text
from topics.reassignment.seeing import Trouble
from workspaces.base.fields import ListField, LongTextField, WholeField, comment_field
from workspaces.base.forms import ForPlatformAdmins, OperationForm
from workspaces.errors import ConflictError, UnavailableError
from workspaces.models import User

_MOST_LINES, MOST_ROWS = 20, 200


def _id_field(label: Any, **kwargs: Any) -> WholeField:
    return WholeField(label=label, min_value=0, max_value=2**31 - 1, **kwargs)


class BrokersField(ListField):
    def clean(self, value: Any) -> list[Any]:
        return [_id_field("").clean(each) for each in super().clean((value or "").strip("[] "))]


class GenerateForm(OperationForm[Target]):
    topics = ListField(
        label=_("Topics"),
        required=False,
        max_length=5000,
        help_text=_("Names, or patterns such as orders.*. Empty: every topic, Kafka's own too."),
    )
    brokers = BrokersField(
        label=_("Spread over brokers"),
        required=False,
        max_length=2000,
        help_text=_("IDs. Empty: all that are running."),
    )
    without = BrokersField(
        label=_("Brokers to empty"), required=False, max_length=2000, help_text=_("IDs of those that keep nothing.")
    )
    replicas = WholeField(
        label=_("Replica count"), required=False, min_value=1, max_value=999, help_text=_("Empty: as it is.")
    )

    def prepare(self) -> None:
        if isinstance(self.target, Topic):
            del self.fields["topics"]

    def perform(self) -> Draft:
        return drafts.generate(actor=self.actor, target=self.target, **self.cleaned_data)


class _Moving(OperationForm[Any]):
    submit = _("Execute")
    done = _("The reassignment is starting.")

    throttle = RateField(initial=DEFAULT_RATE)
    reason = comment_field(label=_("Reason"))

    def prepare(self) -> None:
        if not self.actor.rights.platform_admin:
            self.submit, self.done = _("Ask for approval"), _("Your request is in review.")

    def describe(self, draft: Draft) -> list[str]:
        """With no sizes, since these lines must be the same when they are confirmed."""
        services.require_changes(draft)
        changes = draft.changes
        facts = {"partitions": len(changes), "copies": draft.copies, "rate": rate_text(self.cleaned_data["throttle"])}
        lines = [_("Partitions that change: %(partitions)d. Replicas to copy: %(copies)d. Throttle: %(rate)s.") % facts]
        lines += draft.warnings + [f"{label(s.place)}: {s.before} → {s.after}" for s in changes[:_MOST_LINES]]
        return lines + [_("And %d more.") % (len(changes) - _MOST_LINES)] * (len(changes) > _MOST_LINES)


class PlanForm(_Moving):
    """Its page has the generator too, which is sent by GET."""

    title = _("Reassign")
    template_name_page = "reassignment/plan.html"
    field_order = ["plan"]
    draft: Draft | None = None

    plan = LongTextField(
        label=_("The plan, in Kafka's own JSON"),
        rows=12,
        max_length=MAX_TEXT,
        help_text=_("Edit it, or paste one. Each partition's first replica becomes its leader."),
    )
    current = forms.CharField(required=False, widget=forms.HiddenInput)

    @classmethod
    def permitted(cls, actor: User, target: Target) -> bool:
        return drafts.may_plan(actor, target)

    @classmethod
    def applies(cls, target: Target) -> bool:
        return _is_on_kafka(target)

    def prepare(self) -> None:
        super().prepare()
        asked = "generate" in self.initial and not self.is_bound
        self.generator = GenerateForm(
            self.initial if asked else None, actor=self.actor, target=self.target, initial=self.initial
        )
        if asked:
            self.draft = self.generator.run() if self.generator.is_valid() else None
        elif not self.is_bound and isinstance(self.target, Topic) and "plan" not in self.initial:
            self._show_as_it_is()
        if self.draft and self.draft.steps:
            self.initial.update(plan=as_text(self.draft.plan), current=as_text(self.draft.current))

    def _show_as_it_is(self) -> None:
        try:
            self.draft = drafts.as_it_is(actor=self.actor, topic=self.target)
        except (ConflictError, UnavailableError) as error:
            self.problem = error

    def is_multipart(self) -> bool:
        return True  # URL encoding would double the size of a large plan

    def rows(self) -> list[Any]:
        return sorted(self.draft.steps, key=lambda step: step.before == step.after)[:MOST_ROWS] if self.draft else []

    def foresee(self) -> list[str]:
        wanted, made_from = parse_plan(self.cleaned_data["plan"], self.cleaned_data["current"])
        self.draft = drafts.review(actor=self.actor, target=self.target, wanted=wanted, made_from=made_from)
        return self.describe(self.draft)

    def perform(self) -> Reassignment:
        return services.execute(actor=self.actor, target=self.target, **self.cleaned_data)


def _is_on_kafka(target: Target) -> bool:
    return isinstance(target, Cluster) or (target.state == Topic.State.ACTIVE and not target.missing)


class RollbackForm(_Moving):
    title = _("Roll back")
    intro = _("A new reassignment puts each partition back where it was before this one.")

    @classmethod
    def permitted(cls, actor: User, target: Reassignment) -> bool:
        return drafts.may_plan(actor, target.target)

    @classmethod
    def applies(cls, target: Reassignment) -> bool:
        return services.can_roll_back(target) and target.partitions_done > 0 and _is_on_kafka(target.target)

    def foresee(self) -> list[str]:
        return self.describe(services.rollback_of(actor=self.actor, move=self.target))

    def perform(self) -> Reassignment:
        return services.roll_back(actor=self.actor, move=self.target, **self.cleaned_data)


class _WhileRunning(ForPlatformAdmins):
    @classmethod
    def applies(cls, target: Reassignment) -> bool:
        return target.state in (target.State.QUEUED, target.State.RUNNING) and not target.only_leaders


class ThrottleForm(_WhileRunning):
    title = _("Change the throttle")
    intro = _("Where moves share a broker, the lowest of their rates applies. It must exceed what producers write.")

    throttle = RateField()

    def prepare(self) -> None:
        self.start_from_target()

    def perform(self) -> Reassignment:
        return services.set_throttle(actor=self.actor, move=self.target, **self.cleaned_data)


class CancelForm(_WhileRunning):
    title = submit = _("Cancel the move")
    intro = _("Partitions that are on their way go back. Those that have arrived stay, until you roll back.")
    done = _("The reassignment is being cancelled.")
    danger = True

    comment = comment_field()

    def perform(self) -> Reassignment:
        return services.cancel(actor=self.actor, move=self.target, **self.cleaned_data)


class _Electing(ForPlatformAdmins):
    done = _("The leaders are being changed.")
    field_order = ["topic", "partition", "broker"]

    reason = comment_field(label=_("Reason"))

    @classmethod
    def applies(cls, target: Target) -> bool:
        return _is_on_kafka(target)


class SwitchForm(_Electing):
    title = submit = _("Switch leader")
    intro = _("No record is copied or lost. Clients follow the new leader by themselves.")

    topic = forms.CharField(label=_("Topic"), max_length=300)
    partition = _id_field(_("Partition"))
    broker = _id_field(_("New leader"), help_text=_("The ID of a broker that has an in-sync replica."))

    def prepare(self) -> None:
        if isinstance(self.target, Topic):
            del self.fields["topic"]

    def perform(self) -> Reassignment:
        return leaders.switch_leader(actor=self.actor, target=self.target, **self.cleaned_data)


class VacateForm(_Electing):
    title = submit = _("Move leadership off a broker")
    intro = _("It keeps its replicas, and leads nothing until you restore preferred leaders. This covers every topic.")

    broker = _id_field(_("Broker"))

    def perform(self) -> Reassignment:
        return leaders.vacate_broker(actor=self.actor, target=self.target, **self.cleaned_data)


class RestoreForm(_Electing):
    title = submit = _("Restore preferred leaders")
    intro = _("Leader switches made here are undone, and each partition's first replica leads if it is in sync.")

    def perform(self) -> Reassignment:
        return leaders.restore_leaders(actor=self.actor, target=self.target, **self.cleaned_data)


class StopForm(ForPlatformAdmins):
    title = _("Stop reads or writes")
    submit = _("Stop")
    done = _("Stopping.")
    danger = True

    what = forms.ChoiceField(label=_("Stop"), choices=Stop.What.choices, widget=forms.RadioSelect)
    reason = comment_field(label=_("Reason"), required=True, help_text=_("Everyone who is affected reads this."))
    confirm = forms.CharField(max_length=300)

    @classmethod
    def applies(cls, target: Target) -> bool:
        return _is_on_kafka(target)

    def prepare(self) -> None:
        self.initial.pop("confirm", None)  # a link must not be able to fill the confirmation in
        self.fields["confirm"].label = _("Type “%s” to confirm") % self.target

    def consequences(self) -> list[str]:
        lines: list[Any] = [
            stopping.WARNING,
            _("Kafka refuses everyone but its super users, at once. Grants stay as they are."),
        ]
        if isinstance(self.target, Cluster):
            lines.append(
                _("It covers each topic that the portal manages here, new ones too, and application prefixes.")
            )
        if slugs := sorted(stopping.users_of(self.target).values()):
            lines.append(_("These workspaces use it, and are told: %s.") % ", ".join(slugs))
        return list(map(str, lines))

    def perform(self) -> Stop:
        return stopping.stop(actor=self.actor, target=self.target, **self.cleaned_data)


class ResumeForm(ForPlatformAdmins):
    title = submit = _("Resume")
    done = _("Resuming.")

    reason = comment_field(label=_("Reason"))

    @classmethod
    def applies(cls, target: Stop) -> bool:
        return not target.ended_at

    def consequences(self) -> list[str]:
        return [self.target.explanation, str(stopping.WARNING)]

    def perform(self) -> Stop:
        return stopping.resume(actor=self.actor, stop=self.target, **self.cleaned_data)


class PartitionFilterForm(forms.Form):
    search = forms.CharField(label=_("Topic"), required=False, max_length=300)
    broker = _id_field(_("Broker"), required=False)
    only = forms.ChoiceField(label=_("State"), required=False, choices=[("", _("All")), *Trouble.choices])


SHARED: dict[str, type[OperationForm[Any]]] = {
    "reassign": PlanForm,
    "switch-leader": SwitchForm,
    "restore-leaders": RestoreForm,
    "stop": StopForm,
}
