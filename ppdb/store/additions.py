"""Where an added pair goes in its entry, for `amend` and for a server that shows a pair before it is amended."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ppdb import tags
from ppdb.store.corrections import Correction
from ppdb.store.cut import Cut
from ppdb.store.finding import Entry, Finder
from ppdb.store.writer import SCORE_DIGITS, Listed


class Addition(NamedTuple):
    """A paraphrase to put in one entry."""

    correction: Correction
    text: str
    pos: int
    # The entry's weight, if it is a new one.
    weight: int


def with_additions(
    finder: Finder[Any], lang: str, cut: Cut | None, kept: list[tuple[str, Listed]], additions: dict[str, Addition]
) -> list[Listed]:
    """They come first, in the order of their lines. One that was listed keeps its evidence."""
    by_key = dict(reversed(kept))
    rest = [item for other, item in kept if other not in additions]
    score = added_score([item.score for _, item in kept], cut)
    has_labels = cut or any(item.tag & tags.ENTAILMENT for _, item in kept)
    label = tags.EQUIVALENCE if has_labels else 0
    # The paraphrases of one line that suit no listed sense share a new one.
    new_senses: dict[str, int] = {}
    last_sense = max((item.sense for _, item in kept), default=0)
    added = []
    for other, addition in additions.items():
        item = by_key.get(other)
        if item is None:
            own = finder.entry(lang, other)
            sense = _nearest_sense(finder, lang, cut, kept, own)
            if sense is None:
                sense = new_senses.setdefault(addition.correction.place, last_sense + len(new_senses) + 1)
            item = Listed("", 0, sense=sense, frequency=own.weight)
        tag = item.tag & (tags.ANY_POS | tags.ANY_REGISTER) | label
        tag |= 0 if tag & tags.ANY_POS else addition.pos
        added.append(item._replace(text=addition.text, score=score, tag=tag))
    return added + rest


def _nearest_sense(
    finder: Finder[Any], lang: str, cut: Cut | None, listed: list[tuple[str, Listed]], of_paraphrase: Entry
) -> int | None:
    """The sense whose members the paraphrase's own default list has most of."""
    shown = cut.length(of_paraphrase.scores) if cut else None
    theirs = dict(zip((finder.key(text, lang) for text in of_paraphrase.texts[:shown]), of_paraphrase.scores))
    shared: dict[int, float] = defaultdict(float)
    for other, item in listed:
        if other in theirs:
            shared[item.sense] += item.score * theirs[other]
    return max(shared, key=shared.__getitem__, default=None)


def added_score(scores: Sequence[float], cut: Cut | None) -> float:
    """The highest score that leaves every answer that is shown within the cut's margin. None is above it."""
    shown = cut.length(scores) if cut else 0
    if not cut or not shown:
        return max([1.0, *scores])
    # A step below the limit, so that rounding can't cross it.
    scale = 10**SCORE_DIGITS
    limit = (math.floor((scores[shown - 1] + cut.margin) * scale) - 1) / scale
    return max(scores[0], min(limit, 1.0))
