"""Finding the user's own phrases in a sentence, in any spelling that a lookup would take for theirs."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ppdb.lang import Language, boundaries

_WORD_EDGE = boundaries.whole_words("") + r"(?!\p{Grapheme_Extend})"
# Extra spaces, decomposed accents and invisible marks may make a phrase this many times as long as its key.
_MOST_STRETCH = 8


class Found(NamedTuple):
    """`phrase` is as the user gave it."""

    start: int
    end: int
    phrase: str


class _Index(NamedTuple):
    phrases: dict[str, str]
    sorted_keys: list[str]
    longest_key: int

    def has_prefix(self, prefix: str) -> bool:
        place = bisect_left(self.sorted_keys, prefix)
        return place < len(self.sorted_keys) and self.sorted_keys[place].startswith(prefix)


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = sorted(set(phrases))
        # Each language has its own keys.
        self._indexes: dict[str, _Index] = {}

    def find(self, text: str, known: Language) -> Iterator[Found]:
        """The longest phrase that starts at each place, as whole words where the script has them."""
        if not self._phrases:
            return
        index = self._index(known)
        edges = [found.start() for found in boundaries.pattern(_WORD_EDGE).finditer(text)]
        for number, start in enumerate(edges[:-1]):
            if not known.key(text[start]):
                continue
            longest = None
            for end in edges[number + 1 : number + 1 + _MOST_STRETCH * index.longest_key]:
                if text[end - 1].isspace():
                    continue
                keys = list(filter(index.has_prefix, _keys(text[start:end], known)))
                if not keys:
                    break
                if whole := next((key for key in keys if key in index.phrases), None):
                    longest = Found(start, end, index.phrases[whole])
            if longest:
                yield longest

    def _index(self, known: Language) -> _Index:
        if known.code not in self._indexes:
            phrases = {key: phrase for phrase in self._phrases for key in known.other_keys(phrase)}
            phrases |= {known.key(phrase): phrase for phrase in self._phrases}
            self._indexes[known.code] = _Index(phrases, sorted(phrases), max(map(len, phrases)))
        return self._indexes[known.code]


def _keys(text: str, known: Language) -> list[str]:
    return [known.key(text), *known.other_keys(text)]
