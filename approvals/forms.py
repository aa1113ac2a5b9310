from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from approvals import services, talk
from approvals.deciders import may_decide
from approvals.kinds import KINDS
from approvals.models import Request
from approvals.presenting import present
from workspaces.base.fields import comment_field
from workspaces.base.forms import OperationForm
from workspaces.ids import MAX_ID
from workspaces.models import User


class _Decision(OperationForm[Request]):
    comment = comment_field()

    @classmethod
    def permitted(cls, actor: User, target: Request) -> bool:
        return may_decide(actor, target)

    @classmethod
    def applies(cls, target: Request) -> bool:
        return target.is_pending

    def consequences(self) -> list[str]:
        return [f"{label}: {value}" for label, value in present([self.target])[0].facts]


class ApproveForm(_Decision):
    title = submit = _("Approve")
    done = _("Approved.")

    def consequences(self) -> list[str]:
        return super().consequences() + present([self.target])[0].effects()

    def prepare(self) -> None:
        if self.target.handler.has_options:
            self.fields = self.target.handler.options(present([self.target])[0].subject) | self.fields

    def perform(self) -> Request:
        comment = self.cleaned_data.pop("comment")
        return services.approve(actor=self.actor, request_id=self.target.pk, comment=comment, options=self.cleaned_data)


class RejectForm(_Decision):
    title = submit = _("Reject")
    done = _("Rejected.")
    danger = True
    comment = comment_field(required=True, help_text=_("The requester reads this."))

    def perform(self) -> Request:
        return services.reject(actor=self.actor, request_id=self.target.pk, **self.cleaned_data)


class CancelForm(_Decision):
    title = submit = _("Cancel request")
    done = _("The request is cancelled.")
    danger = True

    @classmethod
    def permitted(cls, actor: User, target: Request) -> bool:
        return target.may_cancel(actor)

    def perform(self) -> Request:
        return services.cancel(actor=self.actor, request_id=self.target.pk, **self.cleaned_data)


class CommentForm(OperationForm[Request]):
    title = submit = _("Add a comment")
    comment = comment_field(required=True)

    @classmethod
    def permitted(cls, actor: User, target: Request) -> bool:
        return talk.may_comment(actor, target)

    def perform(self) -> Request:
        return talk.add_comment(actor=self.actor, request=self.target, **self.cleaned_data)


class FilterForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("Kind"),
        required=False,
        choices=lambda: [("", _("All")), *((code, kind.label) for code, kind in KINDS.items())],
    )
    state = forms.ChoiceField(label=_("State"), required=False, choices=[("", _("All")), *Request.State.choices])

    def narrow(self, requests: QuerySet[Request]) -> QuerySet[Request]:
        if not self.is_valid():
            return requests.none()
        return requests.filter(**{name: value for name, value in self.cleaned_data.items() if value})


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[int]:
        return [forms.IntegerField(min_value=1, max_value=MAX_ID).clean(item) for item in value or []]


class ApproveManyForm(forms.Form):
    ids = IdsField(error_messages={"required": _("Select at least one request.")})
    comment = comment_field()


OPERATIONS: dict[str, type[OperationForm[Request]]] = {
    "approve": ApproveForm,
    "reject": RejectForm,
    "cancel": CancelForm,
}
