from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.http import urlencode

from workspaces.base.pages import FORMS_BY_URL_NAME
from workspaces.links import path_to

register = template.Library()


@register.simple_tag(takes_context=True)
def operation(context: Any, name: str, target: Any, style: str = "", label: str = "", **query: Any) -> str:
    """A button for an operation's page, if the user's roles and the target's state allow it."""
    form_class = FORMS_BY_URL_NAME[name]
    if not form_class.offered(context["request"].user, target):
        return ""
    url = path_to(name, getattr(target, "slug", target.pk)) + (f"?{urlencode(query)}" if query else "")
    style += " danger" if form_class.danger else ""
    return format_html('<a class="tm-button {}" href="{}">{}</a>', style, url, label or form_class.title)
