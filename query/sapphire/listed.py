"""What a database says of a link.

Only a paraphrase's rank is read, so the scores of an old or an imported file need not be probabilities.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ppdb.lang import language
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.sapphire.cells import CellFeatures, Matrices, Words, row_maxima

# The weight of each rank that is read, as in discounted cumulative gain.
_RANK_WEIGHTS = [1 / math.log2(rank + 1) for rank in range(1, 41)]


class _Phrases(NamedTuple):
    """A sentence's different phrases."""

    # Each one's number, by its lemmas.
    numbers: dict[str, int]
    # Each one's paraphrases by their lemmas, with their weights.
    lists: list[dict[str, float]]
    # [word, phrase]: 1 where the phrase is that word alone, and 1 where it has that word among others.
    alone: np.ndarray
    among: np.ndarray


class Listed(NamedTuple):
    """Evidence for each cell: from its two words, and summed over the longer pairs of phrases that cover it."""

    words: np.ndarray
    phrases: np.ndarray


class Evidence(NamedTuple):
    # A phrase of a lists one of b. `b_lists_a` has b's words as its rows.
    a_lists_b: Listed
    b_lists_a: Listed
    # Two phrases have paraphrases in common.
    shared: Listed
    # As columns: whether each word has an entry.
    a_has_entry: np.ndarray
    b_has_entry: np.ndarray


class ParaphraseLists:
    """A database, with a cache of the lists that were read from it."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._stores = stores_of(db)
        self._look_up = lru_cache(1 << 15)(self._lemmas_and_list)

    @property
    def signature(self) -> str:
        """That of each of its files."""
        return "+".join(dict.fromkeys(self._stores.meta(lang)["signature"] for lang in self.db.languages))

    def language_of(self, words: Words) -> str:
        return self._stores.language_of_text(" ".join(words[0] + words[1]))

    def evidence(self, words: Words, lang: str) -> Evidence:
        a, b = (self._phrases(side, self._stores.held(lang)) for side in words)
        in_both = set().union(*a.lists) & set().union(*b.lists)
        columns = {text: column for column, text in enumerate(sorted(in_both))}
        return Evidence(
            a_lists_b=_by_cell(_weights(a, b.numbers), a, b),
            b_lists_a=_by_cell(_weights(b, a.numbers), b, a),
            shared=_by_cell(_weights(a, columns) @ _weights(b, columns).T, a, b),
            a_has_entry=a.alone @ [[bool(listed)] for listed in a.lists],
            b_has_entry=b.alone @ [[bool(listed)] for listed in b.lists],
        )

    def _phrases(self, words: list[str], lang: str) -> _Phrases:
        longest = language(lang).longest
        spans = [(start, end) for end in range(1, len(words) + 1) for start in range(max(end - longest, 0), end)]
        numbers: dict[str, int] = {}
        lists: list[dict[str, float]] = []
        alone, among = np.zeros((2, len(words), len(spans)), np.float32)
        for start, end in spans:
            lemmas, listed = self._look_up(tuple(words[start:end]), lang)
            if lemmas not in numbers:
                numbers[lemmas] = len(lists)
                lists.append(listed)
            (alone if end - start == 1 else among)[start:end, numbers[lemmas]] = 1
        return _Phrases(numbers, lists, alone[:, : len(lists)], among[:, : len(lists)])

    def _lemmas_and_list(self, words: tuple[str, ...], lang: str) -> tuple[str, dict[str, float]]:
        """The list joins those of the phrase and of its lemmas, since few inflected forms have an entry."""
        parts = " ".join(words).split()
        if not parts:
            return "", {}
        text = language(lang).detokenize(parts)
        lemmas = _lemmas(text, lang)
        listed: dict[str, float] = {}
        for key in dict.fromkeys([self._stores.key(text, lang), lemmas]):
            for paraphrase, weight in zip(self._stores.entry(lang, key).texts, _RANK_WEIGHTS):
                other = _lemmas(paraphrase, lang)
                listed[other] = max(weight, listed.get(other, 0))
        return lemmas, listed


@lru_cache(1 << 16)
def _lemmas(text: str, lang: str) -> str:
    known = language(lang)
    return " ".join(map(known.base, known.key(text).split()))


def _weights(phrases: _Phrases, columns: dict[str, int]) -> np.ndarray:
    """[phrase, column]: the weight with which each phrase lists each of these texts."""
    weights = np.zeros((len(phrases.lists), len(columns)), np.float32)
    for row, listed in enumerate(phrases.lists):
        for text in listed.keys() & columns.keys():
            weights[row, columns[text]] = listed[text]
    return weights


def _by_cell(by_phrase: np.ndarray, rows: _Phrases, columns: _Phrases) -> Listed:
    """A phrase and its own copy are left out: that they are equal is known without a database."""
    different = by_phrase.copy()
    for lemmas in rows.numbers.keys() & columns.numbers.keys():
        different[rows.numbers[lemmas], columns.numbers[lemmas]] = 0
    from_words = rows.alone @ different
    from_phrases = rows.among @ different
    return Listed(
        words=from_words @ columns.alone.T,
        phrases=from_words @ columns.among.T + from_phrases @ (columns.alone + columns.among).T,
    )


def no_evidence(words: Words) -> Evidence:
    """What an empty database would give."""
    zeros = np.zeros((len(words[0]), len(words[1])))
    nothing = Listed(zeros, zeros)
    return Evidence(nothing, Listed(zeros.T, zeros.T), nothing, zeros, zeros.T)


def listed_features(evidence: Evidence) -> CellFeatures:
    either_lists = np.maximum(evidence.a_lists_b.words, evidence.b_lists_a.words.T)
    shared = evidence.shared
    return CellFeatures(
        {"words share paraphrases": np.sqrt(shared.words), "phrases share paraphrases": np.sqrt(shared.phrases)},
        _side_features(evidence.a_lists_b, either_lists, evidence.a_has_entry),
        _side_features(evidence.b_lists_a, either_lists.T, evidence.b_has_entry),
    )


def _side_features(listed: Listed, either_lists: np.ndarray, has_entry: np.ndarray) -> Matrices:
    return {
        "lists the other": listed.words,
        "its phrase lists the other's": np.sqrt(listed.phrases),
        "best listed partner": row_maxima(either_lists),
        "has an entry": has_entry,
    }
