"""Cutting names, descriptions and queries into words, in English and in Chinese. Pure."""

import re
from itertools import pairwise
from typing import NamedTuple

from workspaces.text import tidy

MAX_TERMS = 12
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(f"[{_UNSPACED}]+|[^\\W_{_UNSPACED}]+")
_HUMP = re.compile(r"(?<=[a-z0-9]{2})(?=[A-Z])")
_ENDING = re.compile(r"(?<=[a-z]{4})(ies|es|ing|ed|y|e)\Z|(?<=[a-z]{2}[a-rt-z])s\Z")
_FILLERS = frozenset(["a", "an", "and", "for", "in", "of", "on", "the", "to", "with"])


def indexed(*texts: str) -> str:
    """Each distinct word between spaces. `customerId` counts whole and in parts."""
    text = tidy(" ".join(texts))
    found = _WORD.findall(text) + _WORD.findall(_HUMP.sub(" ", text))
    return f" {' '.join(dict.fromkeys(map(str.casefold, found)))} "


class Term(NamedTuple):
    word: str
    needles: list[str]  # at least half of them must be found


def terms(query: str) -> list[Term]:
    """An English word finds those that start with its stem. Chinese, which has no spaces, goes by pairs."""
    words = list(dict.fromkeys(map(str.casefold, _WORD.findall(_HUMP.sub(" ", tidy(query))))))
    words = [word for word in words if word not in _FILLERS] or words
    return [Term(word, _needles(word)) for word in words[:MAX_TERMS]]


def _needles(word: str) -> list[str]:
    if re.match(f"[{_UNSPACED}]", word):
        return [first + second for first, second in pairwise(word[:MAX_TERMS])] or [word]
    return [f" {_ENDING.sub('', word, count=1)}"]
