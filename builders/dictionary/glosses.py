"""From a dictionary's wording to a phrase."""

import re
from functools import lru_cache

from ppdb.builders.pivot import edges
from ppdb.lang import language
from ppdb.text import clean

_NOTE = re.compile(r"\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")


def without_notes(gloss: str) -> str:
    text = clean(gloss)
    if "(" in text or "{" in text or "[" in text:
        notes = 1
        while notes:
            text, notes = _NOTE.subn("", text)
        text = " ".join(text.split())
    return text.strip(" !?,;")


@lru_cache(1 << 16)
def gloss_phrase(gloss: str, lang: str) -> tuple[str, int]:
    """A gloss as a phrase, and its tag. A definition is only a pivot."""
    found = language(lang).gloss(without_notes(gloss))
    return found.text, found.tag | (edges.PIVOT_ONLY if found.is_definition else 0)
