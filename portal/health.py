"""The portal's own health: its processes, and how far Kafka is behind the database."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.apps import apps
from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from topics.models import Cluster, Sync, Synced, Topic
from topics.relays.models import DeadLetter, Relay
from workspaces.base.api import ScopedView
from workspaces.models import Pulse, User


def _gauge(name: str, about: str, labels: list[str], samples: Mapping[Any, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"topicmarket_{name}", about, labels=labels)
    for key, value in samples.items():
        family.add_metric([key] if labels else [], value)
    return family


def own_metrics() -> Iterator[GaugeMetricFamily]:
    now, clusters = timezone.now(), {each.pk: each for each in Cluster.objects.all()}
    pending, failed, delay = (dict.fromkeys((each.slug for each in clusters.values()), 0.0) for _ in range(3))
    models: list[Any] = [model for model in apps.get_models() if issubclass(model, Synced)]
    for model in models:
        rows = model.objects.filter(cluster__in=clusters, sync__in=[Sync.PENDING, Sync.FAILED])
        rows = rows.exclude(state=Topic.State.REQUESTED) if model is Topic else rows
        for pk, sync, count, oldest in rows.values_list("cluster", "sync").annotate(Count("pk"), Min("changed_at")):
            slug = clusters[pk].slug
            (failed if sync == Sync.FAILED else pending)[slug] += count
            delay[slug] = max(delay[slug], (now - oldest).total_seconds() * (sync == Sync.PENDING))
    yield _gauge("sync_pending", "Changes that are not on Kafka yet", ["cluster"], pending)
    yield _gauge("sync_failed", "Changes that Kafka refused", ["cluster"], failed)
    yield _gauge("sync_delay_seconds", "How long the oldest pending change has waited", ["cluster"], delay)
    yield _gauge(
        "cluster_up", "Whether the workers reach it", ["cluster"], {c.slug: not c.problem for c in clusters.values()}
    )
    missing = Pulse.missing()
    yield _gauge(
        "process_up", "Whether one of this role is at work", ["role"], {r.value: r not in missing for r in Pulse.Role}
    )
    probes = Pulse.objects.filter(role__in=[Pulse.Role.APPLY, Pulse.Role.BACKGROUND])
    ages = {each.role: max((now - each.at).total_seconds() - Pulse.SECONDS, 0) for each in probes}
    yield _gauge("queue_age_seconds", "How long its oldest probe has waited; one is sent every 10 s", ["queue"], ages)
    yield _gauge(
        "relays_halted", "Relays that the portal stopped or paused", [], {"": Relay.objects.exclude(problem="").count()}
    )
    yield _gauge("dead_letters", "Of all relays", [], {"": DeadLetter.objects.count()})


class HealthSerializer(serializers.Serializer[Any]):
    missing = serializers.ListField(child=serializers.CharField(), help_text="Of beat, apply, background and relay.")


class HealthView(ScopedView):
    model = User
    serializer_class = HealthSerializer

    def retrieve(self, request: Request) -> Response:
        self.actor.rights.require_sees_all()
        return self.give({"missing": Pulse.missing()})
