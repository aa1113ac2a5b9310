from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from topics.models import Topic
from topics.query import access, showing
from topics.query.decoding import Text
from workspaces.models import User

register = template.Library()


@register.filter
def datum(text: Text | None, most: int = showing.PREVIEW_CHARACTERS) -> SafeString:
    """A key, value or header. None, empty and binary each get a label, so that no two look alike."""
    if text is None or not text.text:
        return format_html('<span class="tm-badge">{}</span>', "null" if text is None else _("empty"))
    label = (
        "" if text.encoding == "utf-8" else _("binary") if text.encoding == "hex" else f"{text.encoding} {text.schema}"
    )
    return format_html(
        '{}<code class="tm-datum">{}</code>{}',
        label and format_html('<span class="tm-badge info">{}</span> ', label),
        showing.visible(text.text[:most]),
        format_html(' <span class="tm-badge">+{}</span>', len(text.text) - most) if len(text.text) > most else "",
    )


@register.filter
def exact_time(moment: datetime | None) -> str:
    """As the time filters take it back."""
    if moment is None:
        return _("no time")
    text = timezone.localtime(moment).isoformat(" ", "milliseconds")
    return f"{text[:23]} {text[23:]}"


@register.filter
def sees_records(user: User, topic: Topic) -> bool:
    return topic.is_usable and not access.refusal(user, topic)
