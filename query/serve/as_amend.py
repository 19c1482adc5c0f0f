"""The rules by which `ppdb amend` places an added pair."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ppdb import tags
from ppdb.lang import language, scripts
from ppdb.store.corrections import Correction
from ppdb.store.cut import Cut
from ppdb.store.finding import Entry, Finder
from ppdb.store.writer import SCORE_DIGITS, Listed


class Addition(NamedTuple):
    correction: Correction
    text: str
    pos: int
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
    shared: Counter[int] = Counter()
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


def likeliest(finder: Finder[Any], phrases: Sequence[str]) -> list[str]:
    """The language that has entries for most of them, and then a lookup's. With no entry, all that are possible."""
    known = {code: [bool(finder.find(text, code).key) for text in phrases] for code in finder.by_language}
    is_anywhere = list(map(any, zip(*known.values())))
    possible = []
    for code, has_entry in known.items():
        is_own = [has or _is_in_script(finder, code, text) for text, has in zip(phrases, has_entry)]
        # Japanese has product names in Latin letters, but an English word beside a Japanese one is its translation.
        is_borrowed = [not scripts.has_non_latin(text) and not has for text, has in zip(phrases, is_anywhere)]
        if any(is_own) and all(map(any, zip(is_own, is_borrowed))):
            possible.append(code)
    most = max((sum(known[code]) for code in possible), default=0)
    best = [code for code in possible if sum(known[code]) == most]
    if not most or len(best) == 1:
        return best
    looked_up = (finder.find(text, None).lang for text, has in zip(phrases, is_anywhere) if has)
    return [next((code for code in looked_up if code in best), best[0])]


def _is_in_script(finder: Finder[Any], lang: str, text: str) -> bool:
    """As in a lookup, a language's own script decides."""
    if told := [code for code in finder.with_own_script if language(code).is_in_own_script(text)]:
        return lang in told
    if not any(map(str.isalpha, text)):
        return lang in finder.others or not finder.others
    return bool(scripts.any_script(lang)(text))
