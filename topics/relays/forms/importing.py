"""Importing from kafka-msg-agent."""

import json
from contextlib import suppress
from typing import Any, cast

from django import forms
from django.core import signing
from django.utils.translation import gettext_lazy as _

from topics.models import Cluster, Permission
from topics.relays.agent import services
from topics.relays.agent.documents import MAX_FILE_BYTES
from topics.relays.forms.editing import TopicChoiceField, topics_of
from workspaces.base.fields import SlugChoiceField
from workspaces.base.forms import ForWorkspaceDevelopers
from workspaces.base.uploads import FilesField, Upload
from workspaces.errors import blaming, invalid
from workspaces.links import path_to


def _definitions_field(**kwargs: Any) -> FilesField:
    about = _(".thrift files, with those that they include, or a dapeng service's metadata XML.")
    return FilesField(label=_("Thrift definitions"), most=MAX_FILE_BYTES, help_text=about, **kwargs)


class _InWorkspace(ForWorkspaceDevelopers):
    def next_url(self) -> str:
        return path_to("relays", self.target.slug)


class ImportForm(_InWorkspace):
    title = _("Import from kafka-msg-agent")
    intro = _("Each group and topic becomes a stopped push, which goes on from the group's offsets.")
    submit = _("Preview")
    done = _("Imported. Stop the agent, then start the pushes.")
    file = FilesField(label="rest-consumer.xml", many=False, most=MAX_FILE_BYTES)
    definitions = _definitions_field()
    cluster = SlugChoiceField(label=_("Cluster"))
    carried = forms.CharField(widget=forms.HiddenInput, required=False)  # the files, from preview to confirmation

    def prepare(self) -> None:
        self.limit("cluster", Cluster.objects.for_user(self.actor).open_to(self.target))

    def clean(self) -> None:
        texts: dict[str, Any] = {"file": [], "definitions": []}
        with suppress(signing.BadSignature):
            texts = signing.loads(self.cleaned_data.get("carried", ""), salt=__name__)
        for name in texts:
            with blaming(name):
                texts[name] = [(each.name, each.text()) for each in self.cleaned_data.get(name, ())] or texts[name]
        if not texts["file"] and "file" not in self.errors:
            raise invalid("file", _("Choose the file."))
        self.texts, self.data = texts, cast(Any, self.data).copy()
        cast(Any, self.data)["carried"] = signing.dumps(texts, salt=__name__, compress=True)

    def _typed(self) -> list[Any]:
        return [json.dumps(self.texts), self["cluster"].data]

    def _import(self, *, preview: bool) -> services.Outcome:
        (file, *_more), definitions = (
            [Upload(name, text.encode()) for name, text in each] for each in self.texts.values()
        )
        where = {"workspace": self.target, "cluster": self.cleaned_data["cluster"]}
        return services.import_agent(actor=self.actor, file=file, definitions=definitions, preview=preview, **where)

    def foresee(self) -> list[str]:
        return self._import(preview=True).lines()

    def perform(self) -> None:
        self._import(preview=False)


class DefinitionsForm(_InWorkspace):
    title = _("Thrift definitions")
    intro = _("With them, message query and relays read a topic's dapeng events as JSON.")
    topic = TopicChoiceField(None, label=_("Topic"))
    definitions = _definitions_field(required=True)

    def prepare(self) -> None:
        self.limit("topic", topics_of(self.actor, self.target, Permission.PRODUCE))

    def perform(self) -> None:
        services.add_definitions(actor=self.actor, workspace=self.target, **self.cleaned_data)
