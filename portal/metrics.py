"""`/metrics`, for Prometheus. Like kafka_exporter, one scrape covers one cluster."""

from types import SimpleNamespace
from typing import Any, cast

from django.http import HttpResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from rest_framework.request import Request as Call

from portal.health import own_metrics
from topics.models import Cluster
from topics.progress.metrics import kafka_metrics
from workspaces.base.api import BySlug, Input, ScopedView, reads


class MetricsQuery(Input):
    cluster = BySlug(Cluster, required=False)


class MetricsView(ScopedView):
    model = Cluster
    schema = None

    @reads(MetricsQuery)
    def scrape(self, request: Call) -> HttpResponse:
        cluster = self.query().get("cluster") or self.get_queryset().first()
        families = [*(kafka_metrics(self.actor, cluster) if cluster else ())]
        families += own_metrics() if self.actor.rights.sees_all else ()
        text = generate_latest(cast(Any, SimpleNamespace(collect=lambda: families)))
        return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)
