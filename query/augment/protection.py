"""The characters of a sentence that no edit may change."""

import re
from collections.abc import Iterable

from ppdb.errors import InputError
from ppdb.lang import Language
from ppdb.query.augment.phrases import Phrases
from ppdb.query.context.untouched import untouched

Protected = str | re.Pattern[str]


def in_fixed_order(protect: Protected | Iterable[Protected]) -> list[Protected]:
    """The phrases sorted, and then the patterns."""
    given = [protect] if isinstance(protect, str | re.Pattern) else list(protect)
    phrases = sorted(one for one in given if isinstance(one, str))
    patterns = [one for one in given if not isinstance(one, str)]
    if not all(hasattr(one, "finditer") for one in patterns):
        raise InputError("protect has something that is no text; give strings and compiled regular expressions")
    return [*phrases, *patterns]


class Protection:
    def __init__(self, protect: list[Protected]) -> None:
        self._patterns = [one for one in protect if not isinstance(one, str)]
        self._phrases = Phrases(one for one in protect if isinstance(one, str))

    def offsets(self, text: str, known: Language) -> set[int]:
        """Those of markup and the like, and of the user's phrases and patterns."""
        barred = untouched(text)
        for pattern in self._patterns:
            for found in pattern.finditer(text):
                barred.update(range(*found.span()))
        for start, end, _ in self._phrases.find(text, known):
            barred.update(range(start, end))
        return barred
