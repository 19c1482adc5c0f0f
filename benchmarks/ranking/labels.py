"""The ranker's training set, which is model-labelled by RUBRIC.md, and the rows that it stands for in a build."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from benchmarks.judging import read_rows, write_rows
from benchmarks.ranking.draws import text_of
from ppdb.builders.rank.tagging import phrase_tags, tags_of_pairs
from ppdb.lang import language

FOLDER = Path(__file__).parents[1] / "labels/training"


class Label(NamedTuple):
    """A judged pair, or a judged phrase with no candidate. A sentence is named by its line in the starter."""

    lang: str
    # The build that it was drawn from, and in which round.
    build: str
    round: str
    phrase: str
    candidate: str
    label: str
    # For an inflected pair, the key of the phrase that it is a form of.
    lemma: str = ""

    @property
    def keys(self):
        known = language(self.lang)
        return known.key(text_of(self.phrase, self.lang)), known.key(text_of(self.candidate, self.lang))


def read_labels(name):
    """`pairs`, `forms` or `units`, or the `twice` labelled pairs."""
    path = FOLDER / f"{name}.tsv"
    return [Label(**row) for row in read_rows(path)] if path.exists() else []


def add_labels(name, labels):
    rows = sorted({*read_labels(name), *labels})
    write_rows(FOLDER / f"{name}.tsv", Label._fields, [one._asdict() for one in rows])


def numbers_of(lexicon, keys):
    """Each key's phrase, or -1."""
    return lexicon.graph.rows_of("phrases", "key", pa.array(keys, pa.string()))


def shown_texts(lexicon, pairs):
    """Each candidate as its phrase's list would show it."""
    known, texts = language(lexicon.lang), lexicon.graph.spellings(pairs.others)
    own, others = phrase_tags(lexicon, pairs.phrases).tolist(), tags_of_pairs(lexicon, pairs).tolist()
    return list(map(known.beside, texts, others, own))


def labelled_rows(lexicon, labels, find_pairs):
    """All the candidates of the labelled phrases, the rows among them that have a label, and those labels."""
    by_keys = {one.keys: one for one in labels}
    numbers = numbers_of(lexicon, [own for own, _ in by_keys])
    pairs = find_pairs(lexicon, np.unique(numbers[numbers >= 0]))
    own_keys = lexicon.graph.strings("phrases", "key", pairs.phrases)
    found = [by_keys.get(keys) for keys in zip(own_keys, map(language(lexicon.lang).key, shown_texts(lexicon, pairs)))]
    return pairs, np.flatnonzero([one is not None for one in found]), [one for one in found if one]
