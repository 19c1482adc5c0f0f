"""Which candidates are no paraphrases at all, and which are the same paraphrase twice.

`a` and `b` are the traits of the two sides of some pairs.
"""

from typing import Any

import numpy as np

from ppdb.kernels import kernel
from ppdb.lang.records import HIRAGANA


@kernel
def rejected(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Where `b` may not be listed for `a`. The kernels that it calls take the traits of one pair."""
    found = np.zeros(len(a), np.bool_)
    for n in range(len(a)):
        found[n] = _is_rejected(a[n], b[n])
    return found


def misfit(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Where `b` can't stand in the slot of `a`."""
    return (a["front"] & b["front"] == 0) | (a["end"] & b["end"] == 0) | (a["manner"] != b["manner"])


def other_anchors(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a["is_span"] | b["is_span"]) & (a["anchors"] != b["anchors"])


def other_name_or_digits(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Names and figures are rare, so aligners often link them wrongly."""
    loses_digits = a["digits"] & (b["numbers"] == 0)
    both_named = (a["names"] != 0) & (b["names"] != 0)
    return loses_digits | (a["names"] != b["names"]) & (a["is_span"] | b["is_span"] | both_named)


def other_negation(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """An affix may make up for a "not", but it need not: "in spite of" is "regardless of"."""
    differs = a["negations"] % 2 != b["negations"] % 2
    made_up = (a["affix"] != 0) != (b["affix"] != 0)
    return (a["is_span"] | b["is_span"]) & differs & ~made_up


@kernel
def _same(a: Any, b: Any) -> bool:
    """An inflection, a respelling, or the same words with function words added.

    "give in" is not the same as "give up", and nor are two words that sound alike in different kanji.
    """
    particles = a.particles == b.particles or a.particles == 0 or b.particles == 0
    if a.core == b.core and a.affix == b.affix and a.negations == b.negations and particles:
        return True
    in_kana = a.reading == b.reading != 0 and (a.kanji != b.kanji or a.kanji == 0)
    # A dictionary lists なければいけない under なければならない, though it is no mere spelling of it.
    is_reworded = a.is_span and b.is_span and a.kanji == b.kanji == 0 and a.reading != b.reading
    return in_kana or a.headword == b.headword != 0 and not is_reworded


@kernel
def _is_rejected(a: Any, b: Any) -> bool:
    is_other_thing = _opposed(a, b) or _other_number(a, b) or _other_nation(a, b) or _other_auxiliary(a, b)
    points = a.only_points or b.only_points
    return points or is_other_thing or _same(a, b) or _stray(a, b) or _own_function_words(a, b)


@kernel
def _opposed(a: Any, b: Any) -> bool:
    """The same frame, with either a contrasting word or a negation, but not both: "not good" may be "bad"."""
    one_is_negated = (a.negations + (a.affix != 0) + b.negations + (b.affix != 0)) % 2 == 1
    return a.frame == b.frame != 0 and (a.sides != b.sides) != one_is_negated


@kernel
def _other_number(a: Any, b: Any) -> bool:
    if a.numbers == 0:
        return b.digits and not a.digits
    return b.numbers != 0 and (a.numbers != b.numbers or a.only_numbers or b.only_numbers)


@kernel
def _other_nation(a: Any, b: Any) -> bool:
    """Where capitals mark the name of a people, nothing paraphrases it. Elsewhere, no other name does."""
    is_capitalised = a.is_nationality and a.capital or b.is_nationality and b.capital
    beside_a_name = (a.is_nationality or b.is_nationality) and a.names != 0 and b.names != 0
    two_of_a_kind = a.is_nationality and b.is_nationality or a.is_country and b.is_country
    return is_capitalised or beside_a_name or two_of_a_kind


@kernel
def _other_auxiliary(a: Any, b: Any) -> bool:
    """Every negated auxiliary is linked to its translation's "not", so they all share pivots."""
    return a.auxiliary != 0 and b.auxiliary != 0 and a.auxiliary != b.auxiliary


@kernel
def _stray(a: Any, b: Any) -> bool:
    """A single letter or kana, or only function words for a word. For a span, its slot says whether those will do."""
    is_letter = b.characters == 1 and (b.letters[0] < 0x250 or b.script == HIRAGANA)
    return a.content > 0 and (b.content == 0 and not a.is_span or is_letter)


def only_a_part(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Some of the phrase's own words and nothing else, which an unaligned word leaves behind."""
    fewer = (b["content"] > 0) & (b["content"] < a["content"])
    return fewer & (count_shared(b["words"], a["words"], 1) == b["content"])


@kernel
def _own_function_words(a: Any, b: Any) -> bool:
    """One of the two is only function words that the other has too."""
    both = a.bag & b.bag
    return b.content == 0 and both == b.bag or a.content == 0 and both == a.bag


@kernel
def count_shared(first: np.ndarray, second: np.ndarray, lowest: int) -> np.ndarray:
    """How many items of each row of `first`, from `lowest` up, are in that row of `second`."""
    counts = np.zeros(len(first), np.int8)
    for n in range(len(first)):
        for i in range(first.shape[1]):
            found = False
            for j in range(second.shape[1] if first[n, i] >= lowest else 0):
                found |= first[n, i] == second[n, j]
            counts[n] += found
    return counts


@kernel
def distinct(owners: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """Mark the first of each set of forms or spellings of one paraphrase. Each owner's rows come best first."""
    keep, first = np.ones(len(owners), np.bool_), 0
    for n in range(len(owners)):
        if owners[n] != owners[first]:
            first = n
        for earlier in range(first, n):
            if keep[earlier] and _same(traits[earlier], traits[n]):
                keep[n] = False
                break
    return keep
