import time
from datetime import timedelta

from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from portal.tasks import pulse_task
from topics.models import Topic
from workspaces.models import Pulse


def metrics(person):
    families = text_string_to_metric_families(person.client.get("/metrics").text)
    return {
        (s.name.removeprefix("topicmarket_"), *s.labels.values()): s.value
        for family in families
        for s in family.samples
    }


def test_admins_are_warned_of_each_process_that_is_missing(people):
    for role in ("beat", "apply", "background"):
        Pulse.give(role)
    assert people.admin.get("health/") == {"missing": ["relay"]}
    assert ["relay process" in person.page("/admin/") for person in (people.admin, people.curator)] == [True, False]
    Pulse.give("relay")
    assert "Not running" not in people.admin.page("/admin/")
    pulse_task("apply", time.time() - 70)
    assert people.admin.get("health/") == {"missing": ["apply"]}
    assert 59 < metrics(people.auditor)["queue_age_seconds", "apply"] < 120


def test_the_metrics_tell_how_long_a_change_has_waited(world):
    world.owner.post("topics/", workspace="orders", name="orders.a")
    Topic.objects.update(changed_at=timezone.now() - timedelta(minutes=5))
    Topic.objects.touch()
    found = metrics(world.admin)
    assert (found["sync_pending", "local"], found["sync_delay_seconds", "local"] >= 300) == (3, True)
    world.settle()
    assert [metrics(world.admin)[name, "local"] for name in ("sync_pending", "sync_failed", "sync_delay_seconds")] == [
        0
    ] * 3
    assert ("sync_pending", "local") not in metrics(world.owner)
