"""SAPPHIRE on MSR RTE and MultiMWA's mtref.

python -m benchmarks.sapphire [best | paper | fit | held-out] [DATABASE]

`fit` writes the weights of `best`. `held-out` is for choosing a design: it fits on four fifths of the training pairs,
scores the rest, and writes nothing.
"""

import pickle
import random
import sys
import zlib
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

import ppdb
from benchmarks import graph_network, network
from benchmarks.data import DATA
from benchmarks.lexicons import WORK
from benchmarks.report import row, table
from ppdb.lang import language
from ppdb.lang.en import English
from ppdb.lang.records import WordClass
from ppdb.query.evaluate import bootstrap
from ppdb.query.sapphire import link_model
from ppdb.query.sapphire.aligner import DEFAULTS, align_words
from ppdb.query.sapphire.cells import CellFeatures
from ppdb.query.sapphire.evaluate import compare_gold, grid_search, score_phrases
from ppdb.query.sapphire.gold import GoldPair, read_pairs
from ppdb.query.sapphire.listed import ParaphraseLists, no_evidence
from ppdb.query.sapphire.similarity import Similarity
from ppdb.records import SENTENCE_MODEL


class Steps(NamedTuple):
    whole: int
    excerpt: int
    word_list: int


WEIGHTS = Path(__file__).parents[1] / "query/sapphire/weights"
FOLDER = DATA / "monolingual"
MSR = {part: [FOLDER / f"msr-rte/RTE2_{part}_{who}.align.txt" for who in "ABC"] for part in ("dev", "test")}
MTREF = {part: [FOLDER / f"mtref/mtref-{part}.tsv"] for part in ("train", "dev")}
SOURCES = {
    "mBERT": {},
    "MiniLM": {"encoder": ppdb.EncoderSettings(SENTENCE_MODEL, 12)},
    "static": {"vectors": FOLDER / "msr-rte/words.vec.xz"},
    "BERT": {"encoder": ppdb.EncoderSettings("google-bert/bert-base-uncased", 12)},
}
# One model serves all vectors and lengths. With each of these vectors, it sees one pair in n in each form.
STEPS = {
    "mBERT": Steps(whole=1, excerpt=16, word_list=16),
    "MiniLM": Steps(whole=16, excerpt=16, word_list=16),
    "static": Steps(whole=6, excerpt=6, word_list=1),
}
LONGEST_EXCERPT = 6
# One pair in n is scored with each.
SCORED_STEPS = {"mBERT": 1, "MiniLM": 16, "static": 4}
# The shares of the examples that have the database, and that have no word classes.
WITH_DATABASE, UNCLASSIFIED = 0.6, 0.12
# The first network sees every link, and this share of the other cells.
NEGATIVES = 0.2
FIRST_RECIPE = network.Recipe(units=32, epochs=4, weight_decay=0.05, input_dropout=0, dropout=0)


class Unclassified(English):
    """English as it would be with no word classes, which Japanese and most other languages lack."""

    def _word_class(self, word):
        return WordClass.OTHER if any(map(str.isalnum, word)) else WordClass.EDGE

    def _base(self, word):
        return word


class Example(NamedTuple):
    features: CellFeatures
    similarity: Similarity
    # Those whose principal components it sees, if any.
    vectors: np.ndarray | None
    is_link: np.ndarray


@cache
def aligner_of(source):
    return ppdb.Sapphire(**SOURCES[source])


def compared(source, pairs):
    """Each pair with its similarities, which are kept on disk."""
    path = WORK / f"sapphire-similarities-{source}.pickle"
    kept = pickle.loads(path.read_bytes()) if path.exists() else {}
    if new := [pair for pair in pairs if sentences(pair) not in kept]:
        kept |= {sentences(pair): similarity for pair, similarity in compare_gold(aligner_of(source), new)}
        WORK.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(kept))
    return [(pair, kept[sentences(pair)]) for pair in pairs]


def sentences(pair):
    return tuple(pair.a), tuple(pair.b)


def one_in(step, pairs):
    """A sample that depends on each pair alone, so that every run finds the same ones on disk."""
    return [pair for pair in pairs if zlib.crc32(" ".join(pair.a + pair.b).encode()) % step == 0]


# Fitting


def training_pairs():
    """Those of mtref-train, less the few that mtref-dev repeats, and those of MSR RTE dev."""
    scored = {frozenset(sentences(pair)) for pair in read_pairs(MTREF["dev"])}
    mtref = [pair for pair in read_pairs(MTREF["train"]) if frozenset(sentences(pair)) not in scored]
    return mtref, read_pairs(MSR["dev"])


def excerpt(pair):
    """A few words of each sentence: around a link, or one time in four from anywhere."""
    chance = random.Random(" ".join(pair.a + pair.b))
    centres = chance.randrange(len(pair.a)), chance.randrange(len(pair.b))
    if pair.sure and chance.random() < 0.75:
        centres = chance.choice(sorted(pair.sure))
    length = chance.randint(1, LONGEST_EXCERPT)
    before = chance.randrange(length)
    top, left = (max(centre - before, 0) for centre in centres)
    a, b = pair.a[top : top + length], pair.b[left : left + length + chance.randint(0, 1)]
    links = {(i - top, j - left) for i, j in pair.sure if 0 <= i - top < len(a) and 0 <= j - left < len(b)}
    return GoldPair(a, b, links, links)


def mismatched(pairs):
    """Each first sentence with another pair's second, so that the model learns to leave unrelated text unaligned."""
    return [GoldPair(one.a, other.b, set(), set()) for one, other in pairwise(pairs) if not set(one.a) & set(other.b)]


def word_list(pair):
    """A few content words that are linked one to one, in any order, some without their partners.

    In so short an input, a word's place says little. It is None if the pair has no such words.
    """
    chance = random.Random(" ".join(pair.a + pair.b))
    is_content = language("en").is_content
    in_a, in_b = (Counter(link[side] for link in pair.sure) for side in (0, 1))
    linked = {pair.a[i]: pair.b[j] for i, j in sorted(pair.sure) if in_a[i] == in_b[j] == 1}
    content = [words for words in linked.items() if all(word.isalnum() and is_content(word.lower()) for word in words)]
    chance.shuffle(content)
    # Most partners are the same word, and teach nothing about vectors.
    pool = [(x, y) for x, y in content if x != y][:3] + [(x, y) for x, y in content if x == y][:1]
    if not pool:
        return None
    left, right = (chance.sample(pool, chance.randint(1, len(pool))) for _ in range(2))
    links = {(left.index(words), right.index(words)) for words in pool if words in left and words in right}
    return GoldPair([x for x, _ in left], [y for _, y in right], links, links)


def in_all_forms(pairs, steps):
    excerpts = list(map(excerpt, one_in(steps.excerpt, pairs)))
    word_lists = filter(None, map(word_list, one_in(steps.word_list, pairs)))
    return [*one_in(steps.whole, pairs), *excerpts, *mismatched(excerpts), *word_lists]


def examples_of(pairs, lists):
    chance, unclassified = random.Random(0), Unclassified("en")
    for source, steps in STEPS.items():
        for pair, similarity in compared(source, in_all_forms(pairs, steps)):
            words = pair.a, pair.b
            known = unclassified if chance.random() < UNCLASSIFIED else language("en")
            evidence = lists.evidence(words, "en") if chance.random() < WITH_DATABASE else no_evidence(words)
            is_link = np.array([[(i, j) in pair.sure for j in range(len(pair.b))] for i in range(len(pair.a))])
            vectors = None if known is unclassified else similarity.mbert_vectors
            yield Example(link_model.first_features(words, similarity, known, evidence), similarity, vectors, is_link)


def fit_first(examples):
    chance, blocks, labels = np.random.default_rng(0), [], []
    for example in examples:
        cells = np.nonzero(example.is_link | (chance.random(example.is_link.shape) < NEGATIVES))
        features = example.features.at(cells, example.similarity.words)
        blocks.append(network.matrix(features))
        labels.append(np.where(example.is_link[cells], 0, 1))
    features = dict(zip(features, np.vstack(blocks).T))
    model = network.fit(features, np.concatenate(labels), link_model.CLASSES, FIRST_RECIPE)
    # This undoes the sampling.
    model.biases[1] -= np.log(NEGATIVES)
    return model


def fit_projection(examples):
    """The words' mean and principal axes. The axes are scaled to give each component a variance of 1."""
    vectors = np.vstack([example.vectors for example in examples if example.vectors is not None])
    mean = vectors.mean(0, keepdims=True)
    vectors -= mean
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    largest = np.argsort(-variances)[: link_model.COMPONENTS]
    return {"mean": mean, "axes": (axes[:, largest] / np.sqrt(variances[largest])).T}


def fit_second(examples, first, projection):
    parts = []
    for example in examples:
        probabilities = link_model.first_probabilities(first, example.features, example.similarity)
        components = None if example.vectors is None else link_model.projected(example.vectors, **projection)
        cells, features, graph = link_model.second_inputs(example.features, probabilities, components)
        if len(graph.words):
            parts.append(graph_network.Part(network.matrix(features), graph, example.is_link[cells]))
    model = graph_network.fit(list(features), parts, link_model.CLASSES)
    # A decision raises the expected F1 if its probability is over half of the F1.
    values, graph, is_link = graph_network.joined(parts)
    chosen = model.predict(dict(zip(features, values.T)), graph)[:, 0] > 0.5
    model.ends.thresholds[0] = (chosen & is_link).sum() / (chosen.sum() + is_link.sum())
    return model


def fitted(pairs, lists):
    examples = list(examples_of(pairs, lists))
    first, projection = fit_first(examples), fit_projection(examples)
    return first, projection, fit_second(examples, first, projection)


def fit(lists):
    mtref, msr = training_pairs()
    first, projection, second = fitted(mtref + msr, lists)
    network.write(WEIGHTS / f"{link_model.FIRST}.tsv", first)
    network.write(WEIGHTS / f"{link_model.SECOND}.tsv", second.ends)
    layers = {f"{name} {n}": layer for n, one in enumerate(second.rounds, 1) for name, layer in one._asdict().items()}
    graph_network.write_matrices(WEIGHTS / f"{link_model.SECOND}-rounds.tsv", layers)
    graph_network.write_matrices(WEIGHTS / f"{link_model.PROJECTION}-en.tsv", projection)


def held_out(lists):
    parts = dict(zip(("mtref-train", "MSR RTE dev"), training_pairs()))
    first, projection, second = fitted([p for pairs in parts.values() for p in pairs[: len(pairs) * 4 // 5]], lists)
    with patch.multiple(
        link_model,
        read_network=lambda *_: first,
        projection_of=lambda _: projection,
        read_graph_network=lambda _: second,
    ):
        score_best({f"{name}'s last fifth": pairs[len(pairs) * 4 // 5 :] for name, pairs in parts.items()}, lists)


# Scoring


def link_counts(pairs, lists):
    """For each pair: the right links, the links given, and the gold ones."""
    for pair, similarity in pairs:
        links = set(align_words((pair.a, pair.b), similarity, DEFAULTS["best"], lists=lists).links)
        yield len(links & pair.sure), len(links), len(pair.sure)


def paired_measures(totals):
    measures = {}
    for name, (right, given, gold) in (("none", totals[:3]), ("database", totals[3:])):
        measures |= {(name, "P"): right / given, (name, "R"): right / gold, (name, "F1"): 2 * right / (given + gold)}
    return measures | {"gain": measures["database", "F1"] - measures["none", "F1"]}


def score_best(sets, lists):
    table("`best` on", "vectors", "pairs", "database", "precision", "recall", "F1", "the database's gain")
    for name, pairs in sets.items():
        for source, step in SCORED_STEPS.items():
            some = compared(source, one_in(step, pairs))
            counts = [none + listed for none, listed in zip(link_counts(some, None), link_counts(some, lists))]
            measures = bootstrap(counts, paired_measures)
            for database, gain in (("none", ""), ("database", "{:+.1f} ({:+.1f} to {:+.1f})")):
                precision, recall, f1 = (100 * np.array(measures[database, part]) for part in ("P", "R", "F1"))
                figures = f"{precision[0]:.1f}", f"{recall[0]:.1f}", "{:.1f} ({:.1f} to {:.1f})".format(*f1)
                row(name, source, len(some), database, *figures, gain.format(*100 * np.array(measures["gain"])))


def best(lists):
    score_best({"`mtref-dev`": read_pairs(MTREF["dev"]), "MSR RTE test": read_pairs(MSR["test"])}, lists)


def paper():
    table("`paper` with", "precision", "recall", "F1", "λ, δ, α")
    for source in ("static", "BERT"):
        dev, test = (compared(source, read_pairs(MSR[part])) for part in ("dev", "test"))
        for links in ("grow-diag-final", "hungarian"):
            parameters = grid_search(dev, DEFAULTS["paper"]._replace(links=links))
            measures = score_phrases(test, parameters)
            figures = (f"{100 * measures[measure].value:.1f}" for measure in ("precision", "recall", "f1"))
            row(f"{source}, {links}", *figures, "{:g}, {:g}, {:g}".format(*parameters[2:]))


def main(step="best", database=WORK / "default.ppdb"):
    steps = {"best": best, "fit": fit, "held-out": held_out}
    if step == "paper":
        paper()
    elif step in steps:
        steps[step](ParaphraseLists(ppdb.open(database)))
    else:
        sys.exit(f"there is no step {step!r}; give paper or one of {', '.join(steps)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
