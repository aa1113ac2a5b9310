"""Stored messages in the reader's language. They were written in the language of whoever caused them."""

import gettext as catalogues
import re
from functools import cache, lru_cache
from typing import NamedTuple

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext

_SLOT = re.compile(r"%(?:\((\w+)\))?[sd]")


class _Wording(NamedTuple):
    source: str
    telltale: str  # its longest stretch of fixed text
    parts: list[str]
    names: list[str | None]


@cache
def _wordings() -> list[_Wording]:
    catalogue = catalogues.translation("django", settings.LOCALE_PATHS[0], ["zh_Hans"])._catalog  # type: ignore[attr-defined]
    found = []
    for source, translated in catalogue.items():
        if isinstance(source, str) and source.removesuffix(" %s").removesuffix("%s").strip().endswith((".", ":")):
            for pieces in map(_SLOT.split, (source, translated)):
                found.append(_Wording(source, max(pieces[::2], key=len), pieces[::2], pieces[1::2]))
    return sorted(found, key=lambda each: -len(each.telltale))


def retell(text: str) -> str:
    """Text that is none of the portal's own sentences stays as it is."""
    return _retell(text, translation.get_language()) if text and len(text) < 2000 else text


@lru_cache(maxsize=2000)
def _retell(text: str, language: str) -> str:
    for wording in _wordings():
        if wording.telltale in text and (match := re.fullmatch("(.*?)".join(map(re.escape, wording.parts)), text)):
            values = {name: _retell(value, language) for name, value in zip(wording.names, match.groups(), strict=True)}
            return _SLOT.sub(lambda slot: values[slot[1]], gettext(wording.source))  # noqa: B023
    sentences = re.split(r"(?<=[.。]) ", text)
    return " ".join(_retell(each, language) for each in sentences) if len(sentences) > 1 else text
