from collections.abc import Collection, Iterable
from datetime import datetime

from django import template
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from topics.models import Stop, Topic
from workspaces.templatetags.figures import figure

register = template.Library()


@register.filter
def stops_on(topic: Topic) -> list[Stop]:
    return list(Stop.objects.on(topic).order_by("pk"))


@register.simple_tag
def brokers(ids: Iterable[int], among: Collection[int] | None = None, otherwise: str = "") -> SafeString:
    """Broker IDs. Those that are not `among` the others get the style `otherwise`: "ins" or "del"."""
    tags = (("span" if among is None or each in among else otherwise, each) for each in ids)
    return format_html_join(" ", '<{0} class="tm-broker">{1}</{0}>', tags)


@register.filter
def size(value: int | None) -> str:
    return figure(None) if value is None else filesizeformat(value)


@register.filter
def moment(at: datetime | None) -> str:
    if at is None:
        return figure(None)
    return format_html(
        '<time datetime="{}">{}</time>', at.isoformat(), f"{timezone.localtime(at):%Y-%m-%d %H:%M:%S %Z}"
    )
