"""How well lists are grouped by sense, against Cocos and Callison-Burch's clusters.

python -m benchmarks.senses

The measure is paired F: of the pairs of paraphrases that share a sense, among those that both the gold and our list
have. Each word counts once for each such paraphrase. Our two settings, and the cosine's threshold, are chosen on the
odd words.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from benchmarks.data import DATA
from benchmarks.lexicons import KEEP, lexicons, workspace
from benchmarks.report import row, table
from ppdb import tags
from ppdb.builders.rank import senses
from ppdb.builders.rank.candidates import Pairs
from ppdb.builders.rank.scoring import RANKER
from ppdb.builders.rank.selection import final_lists
from ppdb.io.lines import read_lines

GRID = [
    senses.Grouping(*pair)
    for pair in product((0.0, 0.25, 0.5, 0.75, 1.0), np.arange(0.02, 0.3, 0.02).round(2).tolist())
]
COSINES = np.arange(0, 0.95, 0.05).round(2)


class Word(NamedTuple):
    """A gold word's list, and the gold's senses for each place in it that has any."""

    pairs: Pairs
    tags: np.ndarray
    gold: dict[int, set[int]]


def gold_words(lexicon):
    clusters = {}
    for number, line in enumerate(read_lines(DATA / "lexical/sense-clusters_en.txt")):
        target, _, members = line.partition(" :: ")
        for member in members.split():
            clusters.setdefault(target, {}).setdefault(member.replace("_", " "), set()).add(number)
    keys = lexicon.graph.strings("phrases", "key", range(len(lexicon.graph)))
    numbers = {key: n for n, key in enumerate(keys)}
    for target, members in clusters.items():
        phrase = [numbers[word] for word in [target.rpartition(".")[0]] if word in numbers]
        listed, _ = final_lists(lexicon, np.array(phrase, np.int32), RANKER, KEEP)
        pairs = listed.scored.pairs
        gold = {place: members[keys[other]] for place, other in enumerate(pairs.others) if keys[other] in members}
        yield Word(pairs, listed.tags, gold)


def paired_f(word, labels):
    pairs = list(combinations(word.gold, 2))
    wanted = {(a, b) for a, b in pairs if word.gold[a] & word.gold[b]}
    found = {(a, b) for a, b in pairs if labels[a] == labels[b]}
    return 2 * len(wanted & found) / (len(wanted) + len(found)) if wanted or found else 1.0


def mean_f(words, label):
    words = [word for word in words if len(word.gold) > 1]
    return float(np.average([paired_f(word, label(word)) for word in words], weights=[len(w.gold) for w in words]))


def ours(lexicon, grouping):
    return lambda word: senses.sense_numbers(lexicon, word.pairs.phrases, word.pairs.others, grouping)


def by_cosine(lexicon, least):
    """The same linkage, on the sentence encoder's vectors."""

    def label(word):
        rows = lexicon.vectors["rows"][word.pairs.others]
        vectors = lexicon.vectors["contextual"][rows].astype(float)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return senses.group(vectors @ vectors.T, float(least))

    return label


def main():
    lexicon = lexicons(workspace(), "default", languages=["en"])["en"]
    words = list(gold_words(lexicon))
    odd, even = words[0::2], words[1::2]
    best = max(GRID, key=lambda grouping: mean_f(odd, ours(lexicon, grouping)))
    least = max(COSINES, key=lambda least: mean_f(odd, by_cosine(lexicon, least)))
    print(f"best on the odd words: {best}; a cosine of {least}. As built: {senses.FITTED}")
    methods = {
        "`--senses`": ours(lexicon, senses.FITTED),
        "one cluster": lambda word: np.zeros(len(word.tags)),
        "by part of speech": lambda word: word.tags & -word.tags & tags.ANY_POS,
        "by cosine": by_cosine(lexicon, least),
    }
    table("clusters", f"{len(odd)} odd words", f"{len(even)} even words")
    for name, label in methods.items():
        row(name, mean_f(odd, label), mean_f(even, label))


if __name__ == "__main__":
    main()
