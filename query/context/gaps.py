"""A span of a sentence with the words around it, as text. It needs no model."""

import re
from typing import NamedTuple

from ppdb.lang import Language

# A long sentence is read for this many words on each side of the span.
WINDOW = 12
# And never for more characters than this, whatever its words are like.
MOST_CHARACTERS = 100
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
# Hashtags before or after a post are no part of its sentence.
_LEADING_HASHTAGS, _TRAILING_HASHTAGS = re.compile(r"^(#[^\W\d]+\s+)+"), re.compile(r"(\s+#[^\W\d]+)+\s*$")


class Gap(NamedTuple):
    """`before` and `after` keep the spaces that stand beside the phrase."""

    before: str
    phrase: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.phrase + self.after

    def filled(self, paraphrase: str, known: Language) -> "Gap":
        """With the paraphrase in the phrase's case, and a neighbour that must agree with it changed."""
        before = self.before
        neighbour = known.agreement(self.text, len(before), paraphrase)
        if neighbour:
            before = before[: neighbour.start] + neighbour.text + before[neighbour.end :]
        after, end = self.after, len(self.before) + len(self.phrase)
        if ending := known.agreement_after(self.text, end, paraphrase):
            after = self.text[end : ending.start] + ending.text + self.text[ending.end :]
        return Gap(before, in_case_of(self.phrase, paraphrase, known), after)


def in_case_of(original: str, paraphrase: str, known: Language) -> str:
    return known.capitalised(paraphrase) if original[0].isupper() else paraphrase


def gap_at(text: str, start: int, end: int, known: Language) -> Gap:
    before, after = text[max(start - MOST_CHARACTERS, 0) : start], text[end : end + MOST_CHARACTERS]
    before, after = _MARKUP.sub("", before), _MARKUP.sub("", after)
    before, after = _LEADING_HASHTAGS.sub("", before), _TRAILING_HASHTAGS.sub("", after)
    return narrowed(Gap(before, text[start:end], after), known, WINDOW)


def narrowed(gap: Gap, known: Language, words: int) -> Gap:
    """With no more than so many words on each side."""
    before, after, units = gap.before, gap.after, words * known.units_in_a_word
    earlier, later = known.units(before), known.units(after)
    if len(earlier) > units:
        before = before[earlier[-units][0] :]
    if len(later) > units:
        after = after[: later[units - 1][1]]
    return Gap(before.lstrip(), gap.phrase, after.rstrip())
