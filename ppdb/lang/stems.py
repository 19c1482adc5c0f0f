"""Stems: Snowball's for the languages that have no lemmas here, and a crude one for alignment."""

import re
import threading
from functools import cache
from typing import Any

from ppdb.lang.codes import library_code

_NAMES = {
    "ca": "catalan", "da": "danish", "de": "german", "es": "spanish", "fi": "finnish", "fr": "french",
    "hu": "hungarian", "it": "italian", "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
_CRUDE_LETTERS = 5
# A stemmer holds the word that it is working on.
_STEMMING = threading.Lock()


def stem(word: str, code: str) -> str:
    stemmer = _stemmer(code)
    if not stemmer:
        return word
    with _STEMMING:
        return stemmer.stemWord(word)


@cache
def _stemmer(code: str) -> Any:
    own = library_code(code, _NAMES)
    if not own:
        return None
    import snowballstemmer

    return snowballstemmer.stemmer(_NAMES[own])


def crude_stem(word: str) -> str:
    """What the aligner counts a word as, in any language: its first letters, or its kanji without their ending."""
    if word.isalpha() and max(word) < "\u0530":
        return word[:_CRUDE_LETTERS]
    return re.sub("(?<=[\u3400-\u9fff])[\u3041-\u3096]+$", "", word)
