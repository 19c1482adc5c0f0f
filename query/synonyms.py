"""Rules for the synonym filters of Solr and Elasticsearch."""

import re
from collections.abc import Sequence
from typing import Any

from ppdb.io import exchange
from ppdb.lang import boundaries, language
from ppdb.records import Detail
from ppdb.store.corrections import Corrections

FORMATS = ("solr", "elasticsearch")
# Lucene refuses a boost of 0.
_LEAST_BOOST = 0.001
_SPECIAL = re.compile(r"[\\,=]|^#")


class Terms:
    """Which of one language's phrases may be in a rule.

    Mined pairs keep to content words. The user's own are all wanted, if the engine can load them.
    """

    def __init__(self, lang: str, meta: dict[str, Any], weighted: bool, corrections: Corrections) -> None:
        self._lang = lang
        self._weighted = weighted
        self._are_users = exchange.origin(meta) in exchange.OWN_FORMATS
        self._corrections = corrections

    def searchable(self, phrase: str, listed: Sequence[Detail]) -> list[Detail]:
        """The paraphrases that may widen a search for the phrase, which is a key."""
        if not self._can_load(phrase):
            return []
        is_term = self._are_users or is_search_term(phrase, self._lang)

        def is_wanted(text: str) -> bool:
            if self._are_users or is_term and is_search_term(text, self._lang):
                return True
            return bool(self._corrections) and self._corrections.is_added(phrase, language(self._lang).key(text))

        return [item for item in listed if is_wanted(item.text) and self._can_load(item.text)]

    @property
    def reason(self) -> str:
        """Why the other pairs are left out."""
        if not self._are_users:
            return "a phrase has a function word, a number or a symbol"
        return "the engine can't load a phrase with no letter or digit" + (", or with a |" if self._weighted else "")

    def _can_load(self, text: str) -> bool:
        # Lucene rejects a whole file for a term that its tokeniser leaves nothing of, and reads a boost after any |.
        return any(char.isalpha() or char.isdecimal() for char in text) and not (self._weighted and "|" in text)


def is_search_term(text: str, lang: str) -> bool:
    """Whether it has only content words."""
    known = language(lang)
    words = text.replace("-", " ").replace("'", " ").split(" ")
    return all(map(boundaries.is_word, words)) and known.is_content(known.key(text))


def rule(phrase: str, listed: Sequence[Detail], weighted: bool) -> str:
    """The phrase is on the right too, or it would stop matching itself."""
    others = [_escaped(item.text) + (_boost(item.score) if weighted else "") for item in listed]
    return f"{_escaped(phrase)} => {', '.join([_escaped(phrase), *others])}"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _boost(score: float) -> str:
    """The score's square, since both the query and the document must have the sense that the two share."""
    return f"|{max(score**2, _LEAST_BOOST):.3f}"
