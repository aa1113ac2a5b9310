from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.forms.fields import ConfigLinesField, ips_field, permission_field
from topics.forms.topics import DetailsForm
from topics.models import Action, Cluster, Grant, Topic, WithRequest
from topics.models.topic import HOUR_MS
from topics.services import creating
from topics.services.extras import known_tags
from workspaces.base.fields import SlugChoiceField
from workspaces.base.forms import ForWorkspaceDevelopers
from workspaces.ids import is_id

_FOR_REQUESTS = ("ips", "daily_volume", "peak_rate", "owners")


def _either(label: Any, no: Any, yes: Any) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label, choices=[("", no), ("yes", yes)], required=False, initial="", widget=forms.RadioSelect
    )


def values_of(topic: Topic) -> dict[str, Any]:
    """What one would type to get a topic like it."""
    whole_hours = not topic.compacted and int(topic.config.get("retention.ms", 1)) % HOUR_MS == 0
    shown = {
        "retention.ms": whole_hours,
        "min.insync.replicas": topic.sync_replication,
        "flush.messages": topic.sync_flush,
        "cleanup.policy": topic.config.get("cleanup.policy") == "compact",
    }
    fields = (
        "name",
        "description",
        "tags",
        "partitions",
        "sync_replication",
        "sync_flush",
        "daily_volume",
        "peak_rate",
    )
    return {field: getattr(topic, field) for field in fields} | {
        "ordered": "yes" * topic.ordered,
        "compacted": "yes" * shown["cleanup.policy"],
        "retention_hours": topic.retention_hours if whole_hours else None,
        "owners": list(topic.owners.values_list("username", flat=True)),
        "config": "\n".join(f"{key}={value}" for key, value in topic.config.items() if not shown.get(key)),
    }


class CreateForm(ForWorkspaceDevelopers, DetailsForm):
    title = _("New topic")
    submit = _("Create topic")
    field_order = [
        *("cluster", "name", "description", "permission", "ordered", "partitions", "replicas", "compacted"),
        *("retention_hours", "sync_replication", "sync_flush", "tags", "attachments", *_FOR_REQUESTS, "config"),
    ]
    name = forms.CharField(
        label=_("Name"), max_length=249, help_text=_("As it will be on Kafka: letters, digits, “.”, “_” and “-”.")
    )
    cluster = SlugChoiceField(label=_("Cluster"), empty_label=None)
    permission = permission_field(label=_("This workspace may"))
    ordered = _either(_("Order"), _("Concurrent: in order per key"), _("Ordered: one partition, never expanded"))
    partitions = forms.IntegerField(label=_("Partitions"), required=False)
    replicas = forms.IntegerField(label=_("Replicas"), required=False)
    compacted = _either(_("Keep"), _("Every record, for a time"), _("The latest record of each key (compaction)"))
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
    ips = ips_field(label=_("Producer IP list"))
    config = ConfigLinesField(label=_("More configuration"))

    def prepare(self) -> None:
        clusters = Cluster.objects.for_user(self.actor).open_to(self.target)
        self.limit("cluster", clusters)
        self.reload_on_change("cluster")
        self.fields["tags"].widget.suggestions = known_tags(self.actor)
        self.folded = [*_FOR_REQUESTS, "config"]
        if is_id(self.initial.get("copy", "")):
            self._copy(Topic.objects.filter(workspace=self.target).fetch(self.actor, pk=self.initial["copy"]), clusters)
        chosen = self.data.get("cluster") or self.initial.get("cluster")
        if cluster := next((each for each in clusters if each.slug == chosen), None) or clusters.first():
            self.initial["cluster"] = cluster.slug
            self.initial.setdefault("name", cluster.prefix_for(self.target) or self.target.prefix)
            self._show_policy(cluster)

    def _copy(self, topic: Topic, clusters: Any) -> None:
        own = list(topic.grants.standing().filter(kind=Grant.Kind.OWN))
        self.initial = values_of(topic) | {
            "cluster": next((each.slug for each in clusters if each.pk != topic.cluster_id), None),
            "permission": own[0].permission if len(own) == 1 else "both",
            "ips": [entry for grant in own for entry in grant.ips],
        }

    def _show_policy(self, cluster: Cluster) -> None:
        span, only = _("%(low)s to %(high)s on this cluster."), _("Always %(low)s on this cluster.")
        retention = (cluster.min_retention_hours, cluster.max_retention_hours or "∞")
        limits = {
            "partitions": (cluster.min_partitions, cluster.min_partitions, cluster.max_partitions),
            "replicas": (max(cluster.default_replicas, cluster.min_replicas), cluster.min_replicas, cluster.brokers),
            "retention_hours": (creating.default_retention_hours(cluster), *retention),
        }
        for name, (default, low, high) in limits.items():
            self.initial.setdefault(name, default)
            self.fields[name].help_text = (only if low == high else span) % {"low": low, "high": high}
        for name in cluster.required_fields:
            self.fields[name].required = True
        self.folded = [name for name in self.folded if name not in cluster.required_fields]
        if Action.CREATE in cluster.needs_approval:
            self.intro = _("On this cluster a platform admin approves each new topic, and may change its partitions.")
            self.submit, self.folded = _("Request topic"), ["config"]

    def perform(self) -> WithRequest:
        given = self.cleaned_data
        # The field that a choice makes pointless is hidden then.
        for choice, pointless in (("compacted", "retention_hours"), ("ordered", "partitions")):
            given[choice] = bool(given[choice])
            given[pointless] = None if given[choice] else given[pointless]
        done = creating.create_topic(actor=self.actor, workspace=self.target, **given)
        return self.announce(done, _("The topic is being created."))
