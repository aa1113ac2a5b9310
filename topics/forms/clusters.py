from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.models import Cluster, Mechanism, Protocol
from topics.services import addresses, clusters
from workspaces.base.fields import LongTextField
from workspaces.forms import ForPlatformAdmins, NamedCreateForm, NamedEditForm


class _AddressForm(ForPlatformAdmins):
    bootstrap_servers = forms.CharField(
        label=_("Bootstrap servers"), max_length=2000, help_text=_("host:port, one or several.")
    )
    security_protocol = forms.ChoiceField(label=_("Security protocol"), choices=Protocol.choices)
    sasl_mechanism = forms.ChoiceField(label=_("SASL mechanism"), choices=Mechanism.choices)
    ca_certificate = LongTextField(
        label=_("CA certificate"),
        required=False,
        max_length=100_000,
        help_text=_("In PEM form. Needed only for TLS with a private certificate authority."),
    )


class _ConnectionForm(_AddressForm):
    username = forms.CharField(
        label=_("User name"),
        max_length=255,
        help_text=_(
            "The portal's own SCRAM user. It needs Alter and AlterConfigs on the cluster; Create, Delete, Alter, "
            "AlterConfigs and Read on all topics; and Read on all groups."
        ),
    )
    password = forms.CharField(
        label=_("Password"), max_length=1000, strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    is_default = forms.BooleanField(
        label=_("Default cluster"), required=False, help_text=_("Used wherever no cluster is named.")
    )


class RegisterForm(NamedCreateForm, _ConnectionForm):
    title = _("Register a cluster")
    submit = _("Test and register")
    done = _("The connection works, and the cluster is registered.")
    field_order = ["slug", "name", "description"]

    def perform(self) -> Cluster:
        return clusters.register_cluster(actor=self.actor, **self.cleaned_data)


class EditForm(NamedEditForm, _ConnectionForm):
    intro = _("This is the portal's own connection. A change is tested first. Clients use the endpoints.")
    field_order = ["name", "description"]

    def prepare(self) -> None:
        self.start_from_target()
        self.fields["password"].required = False
        self.fields["password"].help_text = _("Leave it empty to keep the current one.")

    def perform(self) -> Cluster:
        return clusters.edit_cluster(actor=self.actor, cluster=self.target, **self.cleaned_data)


class TestForm(ForPlatformAdmins):
    title = submit = _("Test connection")
    intro = _("Logs in to every broker, and checks the cluster's ID, its authorizer and the portal's rights.")
    done = _("The connection works.")

    def perform(self) -> Cluster:
        return clusters.test_connection(actor=self.actor, cluster=self.target)


class PolicyForm(ForPlatformAdmins):
    title = _("Policy")
    min_partitions = forms.IntegerField(label=_("Fewest partitions"))
    max_partitions = forms.IntegerField(label=_("Most partitions"))
    min_retention_hours = forms.IntegerField(label=_("Shortest retention (hours)"))
    max_retention_hours = forms.IntegerField(
        label=_("Longest retention (hours)"), required=False, help_text=_("Empty: no limit.")
    )

    def prepare(self) -> None:
        self.start_from_target()

    def perform(self) -> Cluster:
        return clusters.edit_cluster(actor=self.actor, cluster=self.target, **self.cleaned_data)


class EndpointForm(_AddressForm):
    title = _("Add or change an endpoint")
    intro = _("An endpoint is what teams put in their clients. The first one is the default.")
    field_order = ["slug"]
    slug = forms.SlugField(label=_("Name"), max_length=63, help_text=_("Such as internal, external or gateway."))

    def prepare(self) -> None:
        if endpoint := self.target.endpoints.filter(slug=self.initial.get("slug", "")).first():
            self.initial.update({field: getattr(endpoint, field) for field in addresses.FIELDS})

    def perform(self) -> None:
        clusters.set_endpoint(actor=self.actor, cluster=self.target, **self.cleaned_data)


class RemoveEndpointForm(ForPlatformAdmins):
    title = submit = _("Remove endpoint")
    done = _("Removed.")
    danger = True
    slug = forms.SlugField(label=_("Name"), max_length=63)

    @classmethod
    def applies(cls, target: Any) -> bool:
        return False  # reached from the endpoint's own row

    def perform(self) -> None:
        clusters.remove_endpoint(actor=self.actor, cluster=self.target, **self.cleaned_data)


class RemoveForm(ForPlatformAdmins):
    title = submit = _("Remove")
    intro = _("The portal forgets the cluster. Nothing changes on Kafka.")
    done = _("Removed.")
    danger = True
    removes_target = True

    @classmethod
    def applies(cls, target: Cluster) -> bool:
        return not target.credentials.exists()

    def perform(self) -> None:
        clusters.remove_cluster(actor=self.actor, cluster=self.target)
