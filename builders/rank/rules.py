"""What is true of every pair, whatever the evidence: which are no paraphrases, and which are one paraphrase twice.

`a` and `b` are the traits of a phrase and of its candidate. What is only mostly true is in `differences`.
"""

from typing import Any

import numpy as np

from ppdb.kernels import kernel


@kernel
def rejected(traits: np.ndarray, phrases: np.ndarray, others: np.ndarray, are_terms: np.ndarray) -> np.ndarray:
    """Where the candidate is a form of the phrase itself, or has another number.

    A span with a function word more or less is no mere form of it if both `are_terms` of a dictionary.
    """
    found = np.zeros(len(phrases), np.bool_)
    for n in range(len(phrases)):
        a, b = traits[phrases[n]], traits[others[n]]
        has_other_words = a.length != b.length and a.bag != b.bag and not _respelt(a, b)
        is_other_term = are_terms[n] and a.is_span and has_other_words
        found[n] = _same(a, b) and not is_other_term or _other_number(a, b)
    return found


@kernel
def negates(traits: np.ndarray, phrases: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same content words, with a negation added or lost. It may be listed as an opposite, and as nothing else."""
    found = np.zeros(len(phrases), np.bool_)
    for n in range(len(phrases)):
        a, b = traits[phrases[n]], traits[others[n]]
        found[n] = a.core == b.core != 0 and (a.negations + (a.affix != 0) + b.negations + (b.affix != 0)) % 2 == 1
    return found


@kernel
def _same(a: Any, b: Any) -> bool:
    """An inflection, a respelling, or the same words with function words added. "give in" is not "give up"."""
    particles = a.particles == b.particles or a.particles == 0 or b.particles == 0
    if a.core == b.core and a.affix == b.affix and a.negations == b.negations and particles:
        return True
    return _respelt(a, b)


@kernel
def _respelt(a: Any, b: Any) -> bool:
    """Two words that sound alike in different kanji are not one."""
    in_kana = a.reading == b.reading != 0 and (a.kanji != b.kanji or a.kanji == 0)
    # A dictionary lists なければいけない under なければならない, though it is no mere spelling of it.
    is_reworded = a.is_span and b.is_span and a.kanji == b.kanji == 0 and a.reading != b.reading
    return in_kana or a.headword == b.headword != 0 and not is_reworded


@kernel
def _other_number(a: Any, b: Any) -> bool:
    if a.numbers == 0:
        return b.digits and not a.digits
    return b.numbers != 0 and (a.numbers != b.numbers or a.only_numbers or b.only_numbers)


@kernel
def distinct(traits: np.ndarray, owners: np.ndarray, others: np.ndarray, are_terms: np.ndarray) -> np.ndarray:
    """Mark the first of each set of forms or spellings of one paraphrase. Each owner's rows come best first.

    A dictionary's term with a particle, such as "roll out", is no mere form of its bare verb.
    """
    keep, first = np.ones(len(owners), np.bool_), 0
    for n in range(len(owners)):
        if owners[n] != owners[first]:
            first = n
        for earlier in range(first, n):
            better, candidate = traits[others[earlier]], traits[others[n]]
            adds_a_particle = are_terms[n] and better.particles == 0 and candidate.particles != 0
            if keep[earlier] and _same(better, candidate) and not adds_a_particle:
                keep[n] = False
                break
    return keep
