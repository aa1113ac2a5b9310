from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from topics.models import Topic
from topics.query import schemas, sending
from topics.query.access import refusal
from topics.query.models import Schema
from topics.query.services import read_message
from topics.query.showing import formatted
from workspaces.base.fields import LongTextField, MomentField, PairsField, WholeField
from workspaces.base.forms import OperationForm
from workspaces.base.uploads import FilesField
from workspaces.errors import ConflictError, UnavailableError, blaming, why
from workspaces.links import path_to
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

    def add_prefix(self, field_name: str) -> str:
        """In a browser, an input named `contains` would hide its form's method of that name from scripts."""
        return "q" if field_name == "contains" else field_name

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


class SchemaForm(OperationForm[Topic]):
    title = _("Edit fields")
    intro = _("Subscribers are told which fields change. Once the topic is listed, everyone sees all of this.")
    schema = LongTextField(
        label=_("JSON Schema"),
        rows=14,
        required=False,
        help_text=_("Empty: the fields come from the cluster's Schema Registry, if it has the topic."),
    )
    file = FilesField(label=_("Or upload it"), many=False, most=schemas.MAX_SCHEMA)
    example = LongTextField(
        label=_("Example"), rows=6, required=False, help_text=_("A record. Take out whatever others must not see.")
    )

    @classmethod
    def permitted(cls, actor: User, target: Topic) -> bool:
        return target.is_owned_by(actor)

    def prepare(self) -> None:
        asked, current = self.initial, Schema.of(self.target)
        self.initial = {"schema": current.text * (current.origin == Schema.Origin.OWNER), "example": current.example}
        self.notes = []
        try:
            if not self.is_bound:
                self._draft(asked)
        except (ValidationError, ConflictError, UnavailableError) as error:
            self.notes = [why(error)]

    def _draft(self, asked: Mapping[str, str]) -> None:
        if "infer" in asked:
            self.initial["schema"] = schemas.infer_schema(actor=self.actor, topic=self.target)
            self.notes = [str(_("This is a draft from recent records. Check it, add descriptions, and save it."))]
        if "offset" in asked:
            place = {name: WholeField().clean(asked.get(name)) for name in ("partition", "offset")}
            page = read_message(actor=self.actor, topic=self.target, **place)
            shown = page.decoder.show(page.found.records[0].value)
            self.initial["example"] = shown and (formatted(shown.text) or shown.text)

    def consequences(self) -> list[str]:
        return self.notes

    def next_url(self) -> str:
        return path_to("topic-fields", self.target.pk)

    def perform(self) -> None:
        given = self.cleaned_data
        with blaming("file"):
            text = given["file"][0].text() if given["file"] else given["schema"]
        schemas.set_schema(actor=self.actor, topic=self.target, schema=text, example=given["example"])
