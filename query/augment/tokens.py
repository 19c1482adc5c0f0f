"""A text that is cut into tokens, and what an edit of the text does to them."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ppdb.lang import Language
from ppdb.query.augment.editing import Edit, Span


class Replacement(NamedTuple):
    """The tokens `first:end` become `words`."""

    first: int
    end: int
    words: list[str]

    @property
    def keeps_count(self) -> bool:
        return len(self.words) == self.end - self.first


class Tokenised:
    def __init__(self, text: str, spans: Sequence[Span], known: Language) -> None:
        self.text, self.spans = text, spans
        self._known = known
        self._tokens = [text[start:end] for start, end in spans]
        self._by_character = _are_characters(self._tokens, known)
        # From offsets in the text to positions among the tokens.
        self._first_at = {start: n for n, (start, _) in enumerate(spans)}
        self._end_at = {end: n + 1 for n, (_, end) in enumerate(spans)}

    @classmethod
    def joined(cls, tokens: Sequence[str], known: Language) -> "Tokenised":
        """The tokens as running text."""
        space = "" if _are_characters(tokens, known) else known.space
        starts = accumulate((len(token) + len(space) for token in tokens), initial=0)
        return cls(space.join(tokens), [(start, start + len(token)) for start, token in zip(starts, tokens)], known)

    def is_aligned(self, edit: Edit) -> bool:
        """Whether it replaces whole tokens."""
        return edit.start in self._first_at and edit.end in self._end_at

    def replacement(self, edit: Edit) -> Replacement:
        """The edit must be aligned."""
        if self._by_character:
            words = [letter for letter in edit.new if letter != " " or " " in self._tokens]
        else:
            words = self._known.split_phrase(edit.new)
        return Replacement(self._first_at[edit.start], self._end_at[edit.end], words)

    def keeps_count(self, edit: Edit) -> bool:
        """Whether it gives one token for each that it replaces, so that every token's label still has its token."""
        return self.is_aligned(edit) and self.replacement(edit).keeps_count


def as_sentence(tokens: Sequence[str]) -> str:
    """Text from which the tokens' language can be told."""
    return "".join(tokens) if all(len(token) == 1 for token in tokens) else " ".join(tokens)


def lemma_after(lemma: str, old: str, new: str) -> str | None:
    """The new word's lemma, if the old word was its own. A replacement has the inflection of what it replaces."""
    if lemma == old:
        return new
    return new.lower() if lemma == old.lower() else None


def _are_characters(tokens: Sequence[str], known: Language) -> bool:
    """Chinese or Japanese with one character a token may still keep a number or a Latin word whole."""
    words = tokens if known.space else [token for token in tokens if known.is_in_own_script(token)]
    return bool(words) and all(len(word) == 1 for word in words)
