"""Lists against public word pairs that no fit has seen: opposites, words of one kind, and people's ratings.

python -m benchmarks.ranking.relations DATABASE...
"""

import sys
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import ppdb
from benchmarks.data import DATA
from benchmarks.report import row, table
from ppdb.io.lines import read_lines
from ppdb.lang import key


def rows_of(name):
    return [line.split("\t") for line in read_lines(DATA / f"lexical/{name}.tsv")]


def listed(db, lang, phrase, k=None, **filters):
    return {key(one.text, lang): one for one in db.details(phrase, k, lang, **filters)}


def in_a_top_10(db, name):
    lang, pairs = name.rpartition("_")[2], {(first, second) for first, second in rows_of(name)}
    ordered = pairs | {pair[::-1] for pair in pairs}
    return sum(key(other, lang) in listed(db, lang, phrase, 10) for phrase, other in ordered)


def synonyms_labelled(db):
    pairs = (pair for *pair, relation in rows_of("relations_en") if relation == "SYN")
    found = [listed(db, "en", phrase, min_score=0).get(other) for phrase, other in pairs]
    return float(np.mean([one.entailment == "Equivalence" for one in found if one]))


def antonyms_found(db):
    pairs = (pair for *pair, relation in rows_of("relations_en") if relation == "ANT")
    return float(np.mean([other in listed(db, "en", phrase, entailment=["Exclusion"]) for phrase, other in pairs]))


def correlations(db, lang):
    """Of all the rated pairs, where one that isn't listed has a score of 0, and of those that are listed."""
    rated = rows_of(f"similarity_{lang}")
    found = [listed(db, lang, phrase, min_score=0).get(key(other, lang)) for phrase, other, _ in rated]
    scores, ratings = np.array([one.score if one else 0 for one in found]), np.array([float(one[2]) for one in rated])
    every, only_listed = (spearmanr(scores[rows], ratings[rows]).statistic for rows in (scores >= 0, scores > 0))
    return f"{every:.3f}; {only_listed:.3f} of {np.sum(scores > 0):,}"


def main(*paths):
    databases = list(map(ppdb.open, paths))
    table("", *(Path(path).stem for path in paths))
    for name in ("cohyponyms_en", "antonyms_en", "antonyms_ja"):
        row(f"ordered pairs of `{name}` in a default top 10", *(in_a_top_10(db, name) for db in databases))
    row("listed SYN pairs of `relations_en` that are labelled Equivalence", *map(synonyms_labelled, databases))
    row("its ANT pairs that `--entailment Exclusion` finds", *map(antonyms_found, databases))
    for lang in ("en", "ja"):
        row(f"Spearman with `similarity_{lang}`: all; listed", *(correlations(db, lang) for db in databases))


if __name__ == "__main__":
    main(*sys.argv[1:])
