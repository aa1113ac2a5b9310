from collections.abc import Iterable
from typing import Any

from django import template

from market.models import Asset
from topics.models import Cluster, Topic

register = template.Library()


@register.simple_tag(takes_context=True)
def with_assets(context: Any, topics: Iterable[Topic] | Topic) -> list[tuple[Topic, Asset | None]]:
    """Each topic beside its current asset, so that the topic pages need not know of the marketplace."""
    topics = [topics] if isinstance(topics, Topic) else list(topics)
    assets = Asset.objects.for_user(context["request"].user).current().filter(topic__in=topics)
    by_topic = {asset.topic_id: asset for asset in assets}
    return [(topic, by_topic.get(topic.pk)) for topic in topics]


@register.simple_tag(takes_context=True)
def listed_asset(context: Any, cluster: Cluster, topic_name: str) -> Asset | None:
    listed = Asset.objects.for_user(context["request"].user).filter(state=Asset.State.LISTED)
    return listed.filter(topic__cluster=cluster, topic__name=topic_name).first()
