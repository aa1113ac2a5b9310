from functools import lru_cache
from itertools import pairwise

from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from workspaces.retelling import retell

register = template.Library()
register.filter(retell)

# No HTML, and no image, which would tell another host who is reading.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True, "maxNesting": 12}).disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_MARKDOWN.render(str(text)).replace("<a href=", '<a rel="noreferrer nofollow" href='))  # noqa: S308


@register.filter
@lru_cache(maxsize=1000)
def summary(text: str) -> str:
    """The first paragraph of Markdown, without its marks."""
    for opening, content in pairwise(_MARKDOWN.parse(text[:600])):
        if opening.type == "paragraph_open":
            return "".join(" " if "break" in part.type else part.content for part in content.children or ())
    return ""
