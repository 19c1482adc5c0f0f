"""Features of the wording: whether a span looks like a part of a name, and whether a candidate fits its slot."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ppdb.lang import Language
from ppdb.lang.records import KATAKANA, Analysis, WordClass
from ppdb.network import Features
from ppdb.query.context.gaps import Gap

_LINKING = (WordClass.PREPOSITION, WordClass.GENITIVE, WordClass.PARTICLE, WordClass.TO)
# Word classes are few enough to learn from when they are grouped so.
_GROUPS = {
    "an edge": (WordClass.EDGE,),
    "a determiner or pronoun": (WordClass.ARTICLE, WordClass.PRONOUN, WordClass.SUBJECT),
    "a preposition": _LINKING,
    "a noun": (WordClass.NOUN, WordClass.OTHER),
    "a verb": (WordClass.VERB, WordClass.PAST, WordClass.GERUND),
    "an auxiliary": (WordClass.AUXILIARY, WordClass.MODAL),
    "a modifier": (WordClass.ADJECTIVE, WordClass.ADVERB),
}
_OPENING_QUOTES, _CLOSING_QUOTES = "“‘「『«(（", "”’」』»)）"
# How many characters on each side are tokenised with the span.
_NEAR = 16


class Neighbour(NamedTuple):
    word: str = ""
    word_class: int = WordClass.EDGE


class _Tagged(NamedTuple):
    """The tags of a span's first and last tokens in its sentence, and the tokens beside it with theirs."""

    first: str
    last: str
    before: tuple[str, str]
    after: tuple[str, str]
    # The tokeniser cuts the sentence at both ends of the span.
    is_whole: bool


def neighbours(gap: Gap, known: Language) -> tuple[Neighbour, Neighbour]:
    tagged = _tagged(gap, known)
    before, after = (
        Neighbour(word, known.token_rule(word, tag).word_class) if word else Neighbour()
        for word, tag in (tagged.before, tagged.after)
    )
    return before, after


def _tagged(gap: Gap, known: Language) -> _Tagged:
    before = gap.before[-_NEAR:]
    words, tags = known.tokenize(before + gap.phrase + gap.after[:_NEAR])
    tokens = [("", ""), *zip(words, tags), ("", "")]
    ends = np.cumsum([0, *(_letters(word, known) for word in words)]).tolist()
    start = _letters(before, known)
    end = start + _letters(gap.phrase, known)
    first = min(int(np.searchsorted(ends, start, "right")), len(tokens) - 1)
    last = min(int(np.searchsorted(ends, end)), len(tokens) - 2)
    return _Tagged(tokens[first][1], tokens[last][1], tokens[first - 1], tokens[last + 1], {start, end} <= set(ends))


def _letters(text: str, known: Language) -> int:
    return len(known.key(text).replace(" ", ""))


def wording_features(gap: Gap, texts: Sequence[str], known: Language, beside: tuple[Neighbour, Neighbour]) -> Features:
    own = known.key(gap.phrase)
    rows = [_differences(own, known.key(text), known, beside) for text in texts]
    if not known.space:
        tagged = _tagged(gap, known)
        rows = [row | _retagging(tagged, _tagged(gap._replace(phrase=text), known)) for row, text in zip(rows, texts)]
    else:
        rows = [row | dict.fromkeys(_RETAGGING, 0) for row in rows]
    of_span = {name: np.full(len(texts), value) for name, value in _of_span(gap, known, beside).items()}
    return of_span | {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _of_span(gap: Gap, known: Language, beside: tuple[Neighbour, Neighbour]) -> dict[str, float]:
    key = known.key(gap.phrase)
    analysis, words = _analysis(key, known), gap.text.split()
    opened, closed = (sum(map(gap.before.count, marks)) for marks in (_OPENING_QUOTES, _CLOSING_QUOTES))
    found = {
        "unspaced": not known.space,
        "has a capital": gap.phrase[0].isupper() and not known.capitalises_nouns,
        "capitals beside it": sum(one.word[:1].isupper() for one in beside) * (not known.capitalises_nouns),
        "share of capitals": sum(word[0].isupper() for word in words) / len(words) * (not known.capitalises_nouns),
        "in quotes or brackets": opened > closed,
        "a number beside it": any(one.word[:1].isdigit() for one in beside),
        "phrase's words": math.log(analysis.length or 1),
        "phrase's content words": len(analysis.content),
        "phrase is inflected": analysis.inflected,
        "phrase is in katakana": analysis.script == KATAKANA,
        "phrase's frequency": _zipf(key, known),
    }
    classes = {"previous word": beside[0].word_class, "next word": beside[1].word_class, "phrase": analysis.classes[-1]}
    for name, word_class in classes.items():
        found |= {f"{name} is {group}": word_class in members for group, members in _GROUPS.items()}
    return found


def _differences(own: str, other: str, known: Language, beside: tuple[Neighbour, Neighbour]) -> dict[str, float]:
    a, b = _analysis(own, known), _analysis(other, known)
    a_links, b_links = (len(one.classes) > 1 and one.classes[-1] in _LINKING for one in (a, b))
    letters = set(own), set(other)
    return {
        "candidate's frequency": _zipf(other, known),
        "words added": b.length - a.length,
        "content words added": len(b.content) - len(a.content),
        "content words shared": len(set(a.content) & set(b.content)),
        "is a part of the phrase": other in own,
        "holds the phrase": own in other,
        "share of characters in common": len(letters[0] & letters[1]) / len(letters[0] | letters[1]),
        "same last character": own[-1:] == other[-1:],
        "same last two characters": own[-2:] == other[-2:],
        "same first word class": a.classes[0] == b.classes[0],
        "same last word class": a.classes[-1] == b.classes[-1],
        "fronts differ": not a.slot.front & b.slot.front,
        "ends differ": not a.slot.end & b.slot.end,
        "same slot": a.slot == b.slot,
        "manner differs": a.slot.manner != b.slot.manner,
        "inflection differs": a.inflected != b.inflected,
        "number differs": known.is_plural(own) != known.is_plural(other),
        "negation differs": (a.negations + bool(a.affix) + b.negations + bool(b.affix)) % 2,
        "particles differ": a.particles != b.particles,
        "anchors differ": list(a.anchors) != list(b.anchors),
        "preposition lost": a_links and not b_links,
        "preposition added": b_links and not a_links,
        "two prepositions meet": b_links and not a_links and beside[1].word_class in _LINKING,
        "repeats a neighbour": any(known.key(one.word) in set(b.words) - set(a.words) for one in beside),
        "loanword for a native word": b.script == KATAKANA != a.script,
        "same script": a.script == b.script,
    }


_RETAGGING = ("cut otherwise", "previous word retagged", "next word retagged", "first tags agree", "last tags agree")


def _retagging(own: _Tagged, other: _Tagged) -> dict[str, float]:
    """A tagger that reads the neighbours otherwise beside a candidate shows that it doesn't fit."""
    agreements = (_agreement(own.first, other.first), _agreement(own.last, other.last))
    return dict(
        zip(_RETAGGING, (not other.is_whole, own.before != other.before, own.after != other.after, *agreements))
    )


def _agreement(first: str, second: str) -> float:
    """The share of two tags' fields that are equal. The first field, the part of speech, counts double."""
    equal = [a == b for a, b in zip(first.split(","), second.split(","))]
    return (equal[0] + sum(equal)) / (len(equal) + 1)


@lru_cache(1 << 14)
def _analysis(key: str, known: Language) -> Analysis:
    return known.analyse(key)


def _zipf(key: str, known: Language) -> float:
    """The log of the count in a billion words of the phrase, or else of its rarest word."""
    frequency = known.frequency(key) or min(map(known.frequency, _analysis(key, known).words), default=0)
    return math.log10(1 + 1e9 * frequency)
