"""Routes of the API that no router makes."""

from typing import Any

from django.urls import URLPattern, re_path

from workspaces.ids import ID_PATTERN

_PARTS = {
    "{workspace}": r"workspaces/(?P<slug>[\w-]{1,63})",
    "{cluster}": r"clusters/(?P<slug>[\w-]{1,63})",
    "{topic}": f"topics/(?P<pk>{ID_PATTERN})",
    "{place}": r"(?P<partition>[0-9]{1,9})/(?P<offset>[0-9]{1,18})",
}


def route(pattern: str, view: Any, **methods: str) -> URLPattern:
    """For what an app adds to the objects of an app below it."""
    for name, part in _PARTS.items():
        pattern = pattern.replace(name, part)
    return re_path(f"^{pattern}/$", view.as_view(methods))
