from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.models import Action, Cluster, Endpoint, Mechanism, Protocol
from topics.models.cluster import MAX_RATE, TopicField
from topics.services import clusters, principals
from topics.services.registries import set_registry
from workspaces.base.fields import ListField, LongTextField, SlugChoiceField
from workspaces.base.forms import ForPlatformAdmins
from workspaces.forms import NamedCreateForm, NamedEditForm
from workspaces.models import Organization, Workspace


class _AddressForm(ForPlatformAdmins):
    bootstrap_servers = forms.CharField(
        label=_("Bootstrap servers"), max_length=2000, help_text=_("host:port, one or several.")
    )
    security_protocol = forms.ChoiceField(label=_("Security protocol"), choices=Protocol.choices)
    sasl_mechanism = forms.ChoiceField(
        label=_("SASL mechanism"), choices=Mechanism.choices, help_text=_("Ignored with client certificates.")
    )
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
        required=False,
        help_text=_(
            "The portal's own user. It needs Alter and AlterConfigs on the cluster; Create, Delete, Alter, "
            "AlterConfigs and Read on all topics; and Read on all groups."
        ),
    )
    password = forms.CharField(
        label=_("Password"),
        max_length=1000,
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    client_pem = LongTextField(
        label=_("Client certificate and key"),
        required=False,
        max_length=100_000,
        help_text=_("Only with client certificates: the portal's own, in PEM form."),
    )
    external_users = forms.BooleanField(
        label=_("Users are made elsewhere"),
        required=False,
        help_text=_(
            "For mTLS or a cloud service. You record each workspace's principal, and the portal manages the rest."
        ),
    )
    observe_only = forms.BooleanField(
        label=_("Observe only"),
        required=False,
        help_text=_("The portal writes nothing to it, and shows what it would."),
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
        self.fields["password"].help_text = _("Leave it empty to keep the current one.")

    def perform(self) -> Cluster:
        return clusters.edit_cluster(actor=self.actor, cluster=self.target, **self.cleaned_data)


class TestForm(ForPlatformAdmins):
    title = submit = _("Test connection")
    intro = _("Logs in to every broker, and checks the cluster's ID, its authorizer and the portal's rights.")
    done = _("The connection works.")

    def perform(self) -> Cluster:
        return clusters.test_connection(actor=self.actor, cluster=self.target)


def _rate_field(label: Any, about: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=1, max_value=MAX_RATE, help_text=about)


def _ticks(label: Any, choices: Any) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(label=label, choices=choices, required=False, widget=forms.CheckboxSelectMultiple)


class PolicyForm(ForPlatformAdmins):
    title = _("Policy")
    intro = _("It binds new topics and later edits. Topics that exist stay as they are.")
    needs_approval = _ticks(_("A platform admin must approve"), Action.choices)
    required_fields = _ticks(_("A new topic must give"), TopicField.choices)
    min_partitions = forms.IntegerField(label=_("Fewest partitions"))
    max_partitions = forms.IntegerField(label=_("Most partitions"))
    partition_budget = forms.IntegerField(
        label=_("Partitions per workspace"), required=False, help_text=_("Empty: no limit.")
    )
    min_replicas = forms.IntegerField(label=_("Fewest replicas"))
    min_retention_hours = forms.IntegerField(label=_("Shortest retention (hours)"))
    max_retention_hours = forms.IntegerField(
        label=_("Longest retention (hours)"), required=False, help_text=_("Empty: no limit.")
    )
    max_message_bytes = forms.IntegerField(label=_("Largest message (bytes)"))
    required_prefix = forms.CharField(
        label=_("Required prefix"), required=False, help_text=_("{workspace} and {organization} stand for their IDs.")
    )
    name_pattern = forms.CharField(
        label=_("Name pattern"), required=False, help_text=_("A regular expression that the whole name must match.")
    )
    config_keys = ListField(
        label=_("Permitted config keys"),
        required=False,
        max_length=5000,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Empty: all but those that put brokers or records at risk."),
    )
    organizations = forms.ModelMultipleChoiceField(
        Organization.objects.none(),
        label=_("Organizations that may use it"),
        required=False,
        to_field_name="slug",
        widget=forms.CheckboxSelectMultiple,
        help_text=_("None ticked: all of them."),
    )
    owners_only = forms.BooleanField(label=_("Only owners see secrets and messages"), required=False)
    produce_quota = _rate_field(_("Default produce quota"), _("Bytes a second for a workspace, on each broker."))
    consume_quota = _rate_field(_("Default consume quota"), _("Empty: no quota."))

    def prepare(self) -> None:
        self.limit("organizations", Organization.objects.for_user(self.actor))
        self.start_from_target()
        self.initial["organizations"] = list(self.target.organizations.all())

    def perform(self) -> Cluster:
        self.cleaned_data["organizations"] = list(self.cleaned_data["organizations"])
        return clusters.edit_cluster(actor=self.actor, cluster=self.target, **self.cleaned_data)


class _ForWorkspace(ForPlatformAdmins):
    workspace = SlugChoiceField(label=_("Workspace"))

    def prepare(self) -> None:
        self.limit("workspace", Workspace.objects.for_user(self.actor))


class QuotaForm(_ForWorkspace):
    title = _("Set a workspace's quota")
    produce = _rate_field(_("Produce"), _("Bytes a second, on each broker. Empty: the cluster's default."))
    consume = _rate_field(_("Consume"), _("Bytes a second, on each broker. Empty: the cluster's default."))

    def perform(self) -> None:
        principals.set_quota(actor=self.actor, cluster=self.target, **self.cleaned_data)


class PrincipalForm(_ForWorkspace):
    title = _("Record a principal")
    intro = _("The portal gives it the workspace's rights.")
    principal = forms.CharField(
        label=_("Principal"), max_length=255, help_text=_("As Kafka sees it: CN=orders,O=Example, or sa-12345.")
    )

    def perform(self) -> None:
        principals.record_principal(actor=self.actor, cluster=self.target, **self.cleaned_data)


class EndpointForm(_AddressForm):
    title = _("Add or change an endpoint")
    intro = _("An endpoint is what teams put in their clients. The first one is the default.")
    field_order = ["slug", "kind"]
    slug = forms.SlugField(label=_("Name"), max_length=63, help_text=_("An existing name changes that endpoint."))
    kind = forms.ChoiceField(
        label=_("Kind"),
        choices=Endpoint.Kind.choices,
        help_text=_("Behind a gateway or NAT, IP lists match the gateway's address, since that is what brokers see."),
    )

    def prepare(self) -> None:
        if endpoint := self.target.endpoints.filter(slug=self.initial.get("slug", "")).first():
            self.initial.update({field: getattr(endpoint, field) for field in clusters.ENDPOINT})

    def perform(self) -> None:
        clusters.set_endpoint(actor=self.actor, cluster=self.target, **self.cleaned_data)


class RemoveEndpointForm(ForPlatformAdmins):
    title = submit = _("Remove endpoint")
    done = _("Removed.")
    danger = True
    slug = forms.SlugField(label=_("Name"), max_length=63)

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


class RegistryForm(ForPlatformAdmins):
    title = _("Schema Registry")
    intro = _("A Confluent-compatible one, which the portal only reads. It decodes Avro and JSON Schema records.")
    url = forms.CharField(label=_("URL"), required=False, max_length=500, help_text=_("Empty: the cluster has none."))
    username = forms.CharField(label=_("User name"), required=False, max_length=255)
    password = forms.CharField(
        label=_("Password"),
        required=False,
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Leave it empty to keep the current one."),
    )

    def prepare(self) -> None:
        self.initial = {"url": self.target.registry_url, "username": self.target.registry_username}

    def perform(self) -> Cluster:
        return set_registry(actor=self.actor, cluster=self.target, **self.cleaned_data)
