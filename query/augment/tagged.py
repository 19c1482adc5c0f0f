"""A tokenised sentence's BIO tags, kept in step with edits."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ppdb.errors import InputError
from ppdb.lang import Language
from ppdb.public import public
from ppdb.query.augment.editing import Edit, Passage
from ppdb.query.augment.tokens import Tokenised


@public
class RewrittenTokens(NamedTuple):
    """Tokens and their tags after the edits, whose offsets count tokens."""

    tokens: list[str]
    tags: list[str]
    edits: list[Edit]


class Tagged:
    def __init__(self, tokens: Sequence[str], tags: Sequence[str] | None, known: Language, inside_spans: bool) -> None:
        self._tokens = list(tokens)
        self._tags = ["O"] * len(tokens) if tags is None else list(tags)
        if len(self._tags) != len(tokens) or not all(map(_is_bio_tag, self._tags)):
            raise InputError("the tags are not BIO tags for these tokens; give one of O, B-X or I-X for each token")
        self._inside_spans = inside_spans
        self._tokenised = Tokenised.joined(tokens, known)

    @property
    def passage(self) -> Passage:
        return Passage(self._tokenised.text, allows=self._allows)

    def _allows(self, edit: Edit) -> bool:
        if not self._tokenised.is_aligned(edit):
            return False
        first, end, _ = self._tokenised.replacement(edit)
        covered = self._tags[first:end]
        return set(covered) == {"O"} or (self._inside_spans and _is_within_one_span(covered))

    def rewritten(self, text_edits: Sequence[Edit]) -> RewrittenTokens:
        tokens, tags = list(self._tokens), list(self._tags)
        edits: list[Edit] = []
        for edit in reversed(text_edits):
            first, end, words = self._tokenised.replacement(edit)
            tokens[first:end] = words
            tags[first:end] = [tags[first]] + [_continuing(tags[first])] * (len(words) - 1)
            edits.insert(0, edit._replace(start=first, end=end))
        return RewrittenTokens(tokens, tags, edits)


def _is_bio_tag(tag: object) -> bool:
    return isinstance(tag, str) and bool(re.fullmatch("O|[BI](-.*)?", tag))


def _continuing(tag: str) -> str:
    """The tag of the next token of the same span."""
    return "O" if tag == "O" else "I" + tag[1:]


def _is_within_one_span(tags: list[str]) -> bool:
    return bool(tags) and "O" not in tags and all(tag == _continuing(tags[0]) for tag in tags[1:])
