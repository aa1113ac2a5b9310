from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics import config_keys
from topics.models import Cluster, Permission, Topic
from topics.services import config, topics
from workspaces.base.fields import SlugChoiceField, description_field
from workspaces.base.forms import OperationForm
from workspaces.models import User, Workspace
from workspaces.rights import Right


def permission_field(**kwargs: Any) -> forms.ChoiceField:
    defaults: dict[str, Any] = {"label": _("Permission"), "choices": Permission.choices, "initial": Permission.BOTH}
    return forms.ChoiceField(widget=forms.RadioSelect, **defaults | kwargs)


class CreateForm(OperationForm[Workspace]):
    title = _("New topic")
    submit = _("Create topic")
    done = _("The topic is being created.")

    name = forms.CharField(
        label=_("Name"), max_length=249, help_text=_("As it will be on Kafka: letters, digits, “.”, “_” and “-”.")
    )
    description = description_field(help_text=_("Everyone in your organization can read it."))
    cluster = SlugChoiceField(label=_("Cluster"))
    permission = permission_field(label=_("This workspace may"))
    partitions = forms.IntegerField(label=_("Partitions"), required=False)
    replicas = forms.IntegerField(label=_("Replicas"), required=False)
    compacted = forms.ChoiceField(
        label=_("Keep"),
        choices=[("", _("Every record, for a time")), ("yes", _("The latest record of each key (compaction)"))],
        required=False,
        initial="",
        widget=forms.RadioSelect,
    )
    retention_hours = forms.IntegerField(label=_("Retention (hours)"), required=False)
    sync_replication = forms.BooleanField(
        label=_("Synchronous replication"),
        required=False,
        help_text=_(
            "Every replica must acknowledge each write. The cost: while any one of those brokers is down, "
            "even for a restart, the topic takes no writes."
        ),
    )
    sync_flush = forms.BooleanField(
        label=_("Synchronous flush"),
        required=False,
        help_text=_("Each write is forced to disk before it is acknowledged, which makes writing much slower."),
    )

    @classmethod
    def permitted(cls, actor: User, target: Workspace) -> bool:
        return actor.rights.has(Right.DEVELOP, target.pk)

    def prepare(self) -> None:
        clusters = Cluster.objects.for_user(self.actor)
        self.limit("cluster", clusters)
        self.initial.setdefault("name", self.target.prefix)
        chosen = self.data.get("cluster") or self.initial.get("cluster")
        if cluster := next((each for each in clusters if each.slug == chosen), None) or clusters.first():
            self.initial["cluster"] = cluster.slug
            self._show_limits(cluster)
        self.reload_on_change("cluster")

    def _show_limits(self, cluster: Cluster) -> None:
        span, only = _("%(low)s to %(high)s on this cluster."), _("Always %(low)s on this cluster.")
        limits = {
            "partitions": (cluster.min_partitions, cluster.min_partitions, cluster.max_partitions),
            "replicas": (cluster.default_replicas, 1, cluster.brokers),
            "retention_hours": (
                topics.default_retention_hours(cluster),
                cluster.min_retention_hours,
                cluster.max_retention_hours or "∞",
            ),
        }
        for name, (default, low, high) in limits.items():
            self.initial.setdefault(name, default)
            self.fields[name].help_text = (only if low == high else span) % {"low": low, "high": high}

    def perform(self) -> Topic:
        self.cleaned_data["compacted"] = bool(self.cleaned_data["compacted"])
        if self.cleaned_data["compacted"]:
            self.cleaned_data["retention_hours"] = None  # its field is hidden then
        return topics.create_topic(actor=self.actor, workspace=self.target, **self.cleaned_data)


class ForDevelopers(OperationForm[Topic]):
    right = Right.DEVELOP

    @classmethod
    def permitted(cls, actor: User, target: Topic) -> bool:
        return actor.rights.has(cls.right, target.workspace_id)

    @classmethod
    def applies(cls, target: Topic) -> bool:
        return target.is_usable


class ForOwners(ForDevelopers):
    right = Right.OWN


class DescribeForm(ForDevelopers):
    title = _("Edit description")
    description = description_field()

    def prepare(self) -> None:
        self.start_from_target()

    def perform(self) -> Topic:
        return topics.describe_topic(actor=self.actor, topic=self.target, **self.cleaned_data)


class DeleteForm(ForOwners):
    title = submit = _("Delete topic")
    done = _("The topic is being deleted.")
    danger = True
    confirm = forms.CharField(label=_("Type the topic's name to confirm"), max_length=300)

    @classmethod
    def applies(cls, target: Topic) -> bool:
        return target.state in (Topic.State.CREATING, Topic.State.ACTIVE, Topic.State.FAILED)

    def prepare(self) -> None:
        self.initial = {}  # a link must not be able to fill the confirmation in

    def consequences(self) -> list[str]:
        loss = _("All of its records are lost for good.") if self.target.kafka_id else _("It holds no records.")
        return [str(loss), *topics.deletion_impact(self.target)]

    def perform(self) -> Topic:
        return topics.delete_topic(actor=self.actor, topic=self.target, **self.cleaned_data)


class _ConfigForm(ForDevelopers):
    """One key at a time, so that saving can never turn an inherited value into an override."""

    key = forms.CharField(label=_("Key"), max_length=200)

    def next_url(self) -> str:
        return f"{self.target.get_absolute_url()}config/"

    def change(self, value: str | None) -> None:
        try:
            config.change_config(actor=self.actor, topic=self.target, changes={self.cleaned_data["key"]: value})
        except forms.ValidationError as error:
            raise forms.ValidationError({"value": error.messages}) from None


class SetConfigForm(_ConfigForm):
    title = _("Set a value")
    value = forms.CharField(label=_("Value"), max_length=1000)

    def prepare(self) -> None:
        name = self.data.get("key") or self.initial.get("key", "")
        self.initial["value"] = self.target.config.get(name, "")
        if key := config_keys.KEYS.get(name):
            self.fields["key"].widget.attrs["readonly"] = True
            self.fields["value"].help_text = f"{key.help} {' | '.join(key.choices)}"

    def perform(self) -> None:
        self.change(self.cleaned_data["value"])


class UnsetConfigForm(_ConfigForm):
    title = submit = _("Remove override")
    intro = _("The cluster's value applies from then on.")

    def perform(self) -> None:
        self.change(None)


class _DriftForm(OperationForm[Topic]):
    @classmethod
    def permitted(cls, actor: User, target: Topic) -> bool:
        return config.may_settle(actor, target)

    @classmethod
    def applies(cls, target: Topic) -> bool:
        return target.missing or bool(target.drift)

    def changes(self, wording: Any) -> list[str]:
        unset = _("(no override)")
        return [
            wording % {"key": key, "found": unset if found is None else found, "ours": self.target.config[key]}
            for key, found in self.target.drift.items()
        ]


class AcceptDriftForm(_DriftForm):
    title = submit = _("Accept the change")

    def consequences(self) -> list[str]:
        if self.target.missing:
            return [str(_("The portal records the topic as deleted.")), *topics.deletion_impact(self.target)]
        return self.changes(_("%(key)s stays %(found)s."))

    def perform(self) -> Topic:
        return config.accept_drift(actor=self.actor, topic=self.target)


class RevertDriftForm(_DriftForm):
    title = submit = _("Revert the change")

    def consequences(self) -> list[str]:
        if self.target.missing:
            return [str(_("The topic is created again, empty, with the same settings and the same access."))]
        warning = _("Going back to a shorter retention, or to another cleanup policy, deletes records.")
        return [*self.changes(_("%(key)s goes from %(found)s back to %(ours)s.")), str(warning)]

    def perform(self) -> Topic:
        return config.revert_drift(actor=self.actor, topic=self.target)


DRIFT_OPERATIONS: dict[str, type[OperationForm[Topic]]] = {
    "accept-drift": AcceptDriftForm,
    "revert-drift": RevertDriftForm,
}
