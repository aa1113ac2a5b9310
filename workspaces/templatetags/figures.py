"""Numbers and times for people. None is unknown, and is shown as that."""

from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from workspaces.text import stamp

register = template.Library()


def _unknown() -> SafeString:
    return format_html('<span class="tm-muted">{}</span>', _("unknown"))


@register.filter
def figure(value: float | None) -> str:
    if value is None or isinstance(value, str):
        return _unknown()
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.2g}" if value < 1 else f"{value:.1f}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None or isinstance(seconds, str):
        return _unknown()
    for unit, wording in ((86_400, _("%d d")), (3600, _("%d h")), (60, _("%d min"))):
        if seconds >= 2 * unit:
            return wording % round(seconds / unit)
    return _("%d s") % round(seconds)


@register.filter
def moment(at: datetime | None) -> SafeString:
    if not at:
        return format_html('<span class="tm-muted">{}</span>', _("not seen"))
    return format_html('<time datetime="{}">{}</time>', timezone.localtime(at).isoformat(), stamp(at))
