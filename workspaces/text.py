"""Identifiers and lists, as people really type and paste them."""

import re
import unicodedata
from datetime import datetime

from django.utils import timezone

_LOOKALIKES = str.maketrans("。、", ".,", "\u200b\u200c\u200d\u2060\ufeff")


def tidy(text: str) -> str:
    """Full-width letters and punctuation become plain ones; stray and invisible spaces go."""
    return unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).strip()


def folded(text: str) -> str:
    """For looking up an ID or a user name, which are stored in lower case."""
    return tidy(text).lower()


def split_list(text: str) -> list[str]:
    """The distinct items, in order, between commas, semicolons, spaces and line ends."""
    return list(dict.fromkeys(item for item in re.split(r"[\s,;]+", tidy(text)) if item))


def stamp(moment: datetime | None) -> str:
    """A time inside a sentence."""
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M %Z}" if moment else "-"
