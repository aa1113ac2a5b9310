"""Paths by name. A list page needs a hundred, and Django's `reverse` works each one out anew."""

from functools import lru_cache

from django.urls import get_script_prefix, reverse

_BLANK = "2100000000"


def path_to(name: str, *arguments: int | str) -> str:
    """The arguments are IDs and slugs, which need no quoting."""
    return _pattern(name, len(arguments), get_script_prefix()).format(*arguments)


@lru_cache(1000)
def _pattern(name: str, blanks: int, _prefix: str) -> str:
    return reverse(name, args=[_BLANK] * blanks).replace(_BLANK, "{}")
