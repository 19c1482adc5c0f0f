"""The characters of a sentence that no edit may change."""

import re
from collections.abc import Iterable

from ppdb.lang import Language
from ppdb.query.augment.phrases import Phrases
from ppdb.query.context.untouched import untouched

Protected = str | re.Pattern[str]


class Protection:
    def __init__(self, protect: Protected | Iterable[Protected]) -> None:
        given = [protect] if isinstance(protect, str | re.Pattern) else list(protect)
        self._patterns = [one for one in given if isinstance(one, re.Pattern)]
        self._phrases = Phrases(one for one in given if isinstance(one, str))

    def offsets(self, text: str, known: Language) -> set[int]:
        """Those of markup and the like, and of the user's phrases and patterns."""
        barred = untouched(text)
        for pattern in self._patterns:
            for found in pattern.finditer(text):
                barred.update(range(*found.span()))
        for start, end, _ in self._phrases.find(text, known):
            barred.update(range(start, end))
        return barred
