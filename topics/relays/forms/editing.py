"""The form that makes or edits a relay, with a block of fields for each route."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from topics.models import Permission, Topic
from topics.relays import rules, services
from topics.relays.forms.operating import OnRelay
from topics.relays.models import Relay, Route
from workspaces.base.fields import LongTextField, MomentField, PairsField, WholeField
from workspaces.base.forms import ForWorkspaceDevelopers, OperationForm
from workspaces.errors import blaming, invalid
from workspaces.models import User, Workspace
from workspaces.text import folded

_SPARE_ROUTES = 10
_OWN_SETTINGS = {Relay.Kind.FORWARD: services.SETTINGS[:1], Relay.Kind.PUSH: services.SETTINGS[1:]}


def parse_start(typed: str) -> str:
    if (word := folded(typed) or "latest") in ("earliest", "latest"):
        return word
    return str(MomentField().clean(typed).isoformat())


def topics_of(actor: User, workspace: Workspace, without: str) -> QuerySet[Topic]:
    """Those on which the workspace has a grant other than `without` alone."""
    held = workspace.grants.unexpired().exclude(permission=without).values("topic")
    return Topic.objects.for_user(actor).current().filter(pk__in=held).select_related("cluster").order_by("name")


class TopicChoiceField(forms.ModelChoiceField[Topic]):
    def label_from_instance(self, obj: Topic) -> str:
        return obj.name if obj.cluster.is_default else f"{obj.name} ({obj.cluster})"


class _RelayForm(OperationForm[Any]):
    template_name_page = "relays/form.html"
    kind: str
    workspace: Workspace
    as_agent = False

    name = forms.CharField(label=_("Name"), max_length=249, help_text=_("Letters, digits, “_” and “-”."))
    source = TopicChoiceField(None, label=_("Source topic"))
    start_from = forms.CharField(
        label=_("Start from"),
        initial="latest",
        required=False,
        max_length=60,
        help_text=_("latest: what is written after the first start. earliest: all that the topic holds. Or a time."),
    )
    max_bytes = WholeField(
        label=_("Largest message (bytes)"),
        required=False,
        help_text=_("Empty: the source's. A larger record becomes a dead letter."),
    )
    order = forms.ChoiceField(label=_("Order"), choices=Relay.Order.choices, initial=Relay.Order.KEY, required=False)
    batch_size = WholeField(
        label=_("Records in a batch"), required=False, help_text=_("Empty: one request a record. Else a JSON array.")
    )
    concurrency = WholeField(label=_("Requests in flight to each URL"), initial=100, required=False)
    rate_limit = WholeField(label=_("Most requests a second"), required=False)
    timeout = WholeField(label=_("Timeout (seconds)"), initial=30, required=False)

    def lay_out(self, routes: Sequence[Route]) -> None:
        self.folded = _OWN_SETTINGS[Relay.Kind(self.kind)]
        for name in set(services.SETTINGS) - set(self.folded):
            del self.fields[name]
        self.used = max(len(routes), 1)
        self.blocks: list[dict[str, str]] = []
        destinations = [("", "---")]
        if self.kind == Relay.Kind.FORWARD:
            self.topics = {str(each.pk): each for each in topics_of(self.actor, self.workspace, Permission.CONSUME)}
            self.topics |= {str(each.destination_id): each.destination for each in routes if each.destination}
            destinations += [(pk, TopicChoiceField(None).label_from_instance(each)) for pk, each in self.topics.items()]
        for number, route in enumerate([*routes, *[None] * _SPARE_ROUTES][: rules.MAX_ROUTES]):
            fields = self._route_fields(route, destinations)
            self.blocks.append({name: f"route-{number}-{name}" for name in fields})
            self.fields |= {f"route-{number}-{name}": field for name, field in fields.items()}

    def _route_fields(self, route: Route | None, destinations: list[tuple[str, str]]) -> dict[str, forms.Field]:
        old = route or Route()
        conditions = LongTextField(
            label=_("Conditions"),
            rows=2,
            required=False,
            max_length=100_000,
            initial="\n".join(map(rules.spell, old.conditions)),
            help_text=_("One a line, and all must hold. Empty: every record."),
        )
        conditions.widget.attrs["placeholder"] = "type in INSERT, UPDATE\ndata.city like %shire"
        if self.kind == Relay.Kind.FORWARD:
            where = forms.ChoiceField(
                label=_("Destination topic"), choices=destinations, required=False, initial=old.destination_id
            )
            return {"destination": where, "conditions": conditions}
        fields = {"url": forms.CharField(label="URL", max_length=2000, required=False, initial=old.url)}
        if self.as_agent:
            fields["event"] = forms.CharField(label=_("Event"), max_length=500, required=False, initial=old.event)
        kept = _("It sends %s. Leave this empty to keep them.") % ", ".join(old.header_names)
        about = kept if old.header_names else _("Lines like Authorization: Bearer abc. They are never shown again.")
        headers = {"headers": PairsField(label=_("Headers"), required=False, help_text=about)}
        dropping = forms.BooleanField(label=_("Send no headers"), required=False)
        return {**fields, "conditions": conditions, **headers, **({"no_headers": dropping} if old.header_names else {})}

    def own_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", "source", "start_from") if name in self.fields]

    def route_blocks(self) -> Iterator[tuple[bool, list[forms.BoundField]]]:
        """Each with whether it is open."""
        for number, block in enumerate(self.blocks):
            fields = [self[name] for name in block.values()]
            yield number < self.used or any(field.value() for field in fields), fields

    def clean_start_from(self) -> str:
        return parse_start(self.cleaned_data["start_from"])

    def routes(self) -> list[dict[str, Any]]:
        """A block that is left empty is no route."""
        found = []
        for block in self.blocks:
            typed = {name: self.cleaned_data.get(field) for name, field in block.items()}
            with blaming(block["conditions"]):
                conditions = rules.parse_lines(typed["conditions"] or "")
            if typed.get("destination") or typed.get("url"):
                route = {"conditions": conditions, "url": typed.get("url"), "event": typed.get("event") or ""}
                if typed.get("headers") or typed.get("no_headers"):
                    route["headers"] = dict(typed["headers"] or ())
                found.append(route | ({"destination": self.topics[pk]} if (pk := typed.get("destination")) else {}))
            elif conditions or typed.get("headers"):
                raise invalid(next(iter(block.values())), _("Say where to. To remove the route, empty all of it."))
        return found

    def values(self) -> dict[str, Any]:
        """A setting that is left empty takes its default."""
        chosen = {field.name: field.form.cleaned_data[field.name] for field in self.own_fields()}
        for name in self.folded:
            typed, column = self.cleaned_data[name], cast(Any, Relay._meta.get_field(name))
            chosen[name] = column.get_default() if typed in (None, "") else typed
        return chosen | {"routes": self.routes()}

    def trial_source(self) -> Topic:
        if "source" not in self.cleaned_data:
            raise ValidationError(_("Choose the source topic first."))
        return cast(Topic, self.cleaned_data["source"])


class NewForwardForm(ForWorkspaceDevelopers, _RelayForm):
    title = _("New forwarding")
    intro = _("Each record goes exactly once to each destination with a matching route.")
    submit = _("Create")
    done = _("Created. It is stopped until you start it.")
    kind = Relay.Kind.FORWARD

    def prepare(self) -> None:
        self.workspace = self.target
        self.limit("source", topics_of(self.actor, self.target, Permission.PRODUCE))
        self.lay_out([])

    def perform(self) -> Relay:
        return services.create_relay(actor=self.actor, kind=self.kind, workspace=self.target, **self.values())


class NewPushForm(NewForwardForm):
    title = _("New push")
    intro = _("Each record is posted at least once to each URL with a matching route.")
    kind = Relay.Kind.PUSH


class EditForm(OnRelay, _RelayForm):
    title = _("Edit")

    def prepare(self) -> None:
        relay = self.target
        self.kind, self.workspace, self.as_agent = relay.kind, relay.workspace, relay.as_agent
        for name in ["source"] if relay.positions is None else ["source", "start_from"]:
            del self.fields[name]
        self.start_from_target()
        self.lay_out(list(relay.routes.select_related("destination__cluster")))

    def trial_source(self) -> Topic:
        return cast(Topic, self.target.source)

    def perform(self) -> Relay:
        return services.edit_relay(actor=self.actor, relay=self.target, **self.values())
