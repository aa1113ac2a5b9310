from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from topics.models import Topic
from topics.query import sending
from topics.query.access import refusal
from workspaces.base.fields import LongTextField, MomentField, PairsField, WholeField
from workspaces.base.forms import OperationForm
from workspaces.models import User


class QueryForm(forms.Form):
    contains = forms.CharField(label=_("Text"), required=False, max_length=500)
    field = forms.CharField(label=_("JSON field"), required=False, max_length=500)
    equals = forms.CharField(label=_("Equals"), required=False, max_length=500)
    partition = WholeField(label=_("Partition"), required=False)
    offset = WholeField(label=_("Offset"), required=False)
    since = MomentField(label=_("From"), required=False)
    until = MomentField(label=_("Until"), required=False, end_of_day=True)
    order = forms.ChoiceField(
        label=_("Sort"), required=False, choices=[("newest", _("Newest first")), ("oldest", _("Oldest first"))]
    )
    tail = forms.BooleanField(required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")
        for name, example in {"field": "data.id", "since": "2027-01-31 14:30", "until": "2027-01-31 15:00"}.items():
            self.fields[name].widget.attrs["placeholder"] = example

    def clean_order(self) -> str:
        return self.cleaned_data["order"] or ("newest" if self.cleaned_data.get("offset") is None else "oldest")


class SendForm(OperationForm[Topic]):
    title = submit = _("Send a test message")
    intro = _("It is a real record. Every consumer of the topic gets it, and it can't be taken back.")
    done = _("Sent.")
    folded = ("headers", "partition")
    key = forms.CharField(label=_("Key"), required=False, strip=False, empty_value=None, max_length=10_000)
    value = LongTextField(label=_("Value"), rows=8, strip=False, max_length=sending.MAX_TEXT)
    headers = PairsField(label=_("Headers"), required=False, help_text=_("name: value, a line each."))
    partition = WholeField(label=_("Partition"), required=False, help_text=_("Empty: chosen by the key."))
    sent: tuple[int, int] | None = None

    @classmethod
    def permitted(cls, actor: User, target: Topic) -> bool:
        return sending.senders(actor, target).exists()

    def perform(self) -> None:
        self.sent = sending.send_message(actor=self.actor, topic=self.target, **self.cleaned_data)

    def next_url(self) -> str | None:
        if refusal(self.actor, self.target):
            return None
        return reverse("message" if self.sent else "messages", args=[self.target.pk, *(self.sent or ())])
