"""The alignment kernels against sums over every alignment, and training against plain EM."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppdb
from ppdb.builders.align.em import models, shuffle
from ppdb.builders.align.em.cells import make_batches, number_pairs, widened
from ppdb.builders.align.em.expect import IBM1
from ppdb.builders.align.em.lanes import LANES
from ppdb.builders.align.em.models import JUMPS, MAX_JUMP, MAX_POSITION
from ppdb.builders.align.em.trainer import Recipe, Trainer
from ppdb.builders.align.files import Options, read_text
from ppdb.builders.corpus import bitext
from ppdb.builders.runtime.ragged import from_rows
from ppdb.builders.runtime.workspace import Workspace
from tests import samples

seeds = st.integers(0, 2**32 - 1)


def positive(chance, *shape):
    return chance.uniform(0.05, 1, shape).astype(np.float32)


def slow_hmm(emissions, nulls, classes, jumps):
    predicted, size = emissions.shape

    def bucket(origin, word):
        return int(np.clip(word - origin, -MAX_JUMP, MAX_JUMP)) + MAX_JUMP

    def row(origin):
        return classes[origin] if origin >= 0 else 0

    def move(origin, word):
        buckets = [bucket(origin, other) for other in range(size + 1)]
        weights = [jumps[row(origin), found] / buckets.count(found) for found in buckets]
        return weights[word] / sum(weights)

    posterior, counts, total = np.zeros(emissions.shape), np.zeros(jumps.shape), 0
    for path in product([None, *range(size)], repeat=predicted):
        linked = [(j, i) for j, i in enumerate(path) if i is not None]
        stops = [-1, *(i for _, i in linked), size]
        weight = np.prod([nulls[j] if i is None else emissions[j, i] for j, i in enumerate(path)], dtype=float)
        weight *= np.prod([move(*step) for step in zip(stops, stops[1:])], dtype=float)
        total += weight
        for cell in linked:
            posterior[cell] += weight
        for origin, word in zip(stops, stops[1:]):
            counts[row(origin), bucket(origin, word)] += weight
    return posterior / total, counts / total


def in_lanes(chance, shapes):
    """Random sentence pairs of these shapes, and the same padded into a batch."""
    pairs = [(positive(chance, *shape), positive(chance, shape[0])) for shape in shapes]
    rows, columns = np.max(shapes, 0)
    emissions, nulls = np.zeros((rows, columns, LANES), np.float32), np.ones((rows, LANES), np.float32)
    for lane, (cells, unlinked) in enumerate(pairs):
        emissions[: len(cells), : cells.shape[1], lane], nulls[: len(cells), lane] = cells, unlinked
    return pairs, emissions, nulls


@given(seeds, st.lists(st.sampled_from([(1, 1), (3, 2), (4, 3), (1, 19), (2, 12)]), min_size=1, max_size=3))
def test_hmm_equals_the_sum_over_paths(seed, shapes):
    chance = np.random.default_rng(seed)
    (pairs, emissions, nulls), jumps = in_lanes(chance, shapes), positive(chance, 3, JUMPS)
    classes, counts = chance.integers(1, 3, emissions.shape[1:], np.int32), np.zeros(jumps.shape)
    lengths = np.array([size for _, size in shapes] + [0] * (LANES - len(shapes)))
    models.hmm(emissions, nulls, classes, lengths, jumps, counts)
    expected = [slow_hmm(*pair, classes[:, lane], jumps) for lane, pair in enumerate(pairs)]
    for lane, ((posterior, _), (rows, columns)) in enumerate(zip(expected, shapes)):
        np.testing.assert_allclose(emissions[:rows, :columns, lane], posterior, atol=1e-5)
    np.testing.assert_allclose(counts, sum(jumped for _, jumped in expected), atol=1e-4)


def test_ibm2_posteriors_are_normalised_products():
    chance = np.random.default_rng(0)
    emissions, nulls = positive(chance, 4, 3), positive(chance, 4)
    table = positive(chance, MAX_POSITION + 1, MAX_POSITION, MAX_POSITION + 1)
    placed, counts = np.column_stack([nulls, emissions]) * table[3, :4, :4], np.zeros(table.shape)
    models.ibm2(emissions, nulls, table, counts)
    np.testing.assert_allclose(counts[3, :4, :4], placed / placed.sum(1, keepdims=True), rtol=1e-5)
    np.testing.assert_allclose(emissions, counts[3, :4, 1:4], rtol=1e-5)


def test_each_cell_knows_its_word_pair():
    chance = np.random.default_rng(0)
    src, trg = ([chance.integers(0, 9, chance.integers(0, 6)).tolist() for _ in range(40)] for _ in range(2))
    batches = make_batches(from_rows(src), from_rows(trg))
    places, partners = number_pairs(from_rows(src), from_rows(trg), batches)
    pairs = widened(places, from_rows(src), batches, partners.starts)
    listed = [None, *zip(np.repeat(np.arange(9), partners.lengths), partners.values)]
    assert len(set(listed)) == len(listed)
    assert sorted(batches.rows[batches.rows >= 0]) == [n for n in range(40) if src[n] and trg[n]]
    for batch, lane in np.argwhere(batches.rows >= 0):
        block = pairs[slice(*batches.starts[batch : batch + 2])].reshape(*batches.lengths[batch].max(1), LANES)
        found, row = [listed[n] for n in block[:, :, lane].ravel() if n], batches.rows[batch, lane]
        assert found == list(product(src[row], trg[row]))


def slow_ibm1(pairs):
    """Each pair's set of (given, predicted) links after five iterations."""
    table = defaultdict(lambda: 1.0)
    for _ in range(5):
        counts, totals = defaultdict(float), defaultdict(float)
        for given_words, predicted in pairs:
            for word in predicted:
                total = sum(table[other, word] for other in [None, *given_words])
                for other in [None, *given_words]:
                    counts[other, word] += table[other, word] / total
                    totals[other] += table[other, word] / total
        table = {pair: count / totals[pair[0]] for pair, count in counts.items()}
    best = [[np.argmax([table[one, word] for one in [None, *words]]) for word in other] for words, other in pairs]
    return [{(i - 1, j) for j, i in enumerate(row) if i} for row in best]


@pytest.mark.parametrize("shard_pairs, range_entries", [(1000, 10**6), (37, 50)])
def test_training_equals_plain_em_however_it_is_cut(tmp_path, monkeypatch, shard_pairs, range_entries):
    monkeypatch.setattr(bitext, "SHARD_PAIRS", shard_pairs)
    monkeypatch.setattr(shuffle, "RANGE_ENTRIES", range_entries)
    chance = np.random.default_rng(0)
    meanings = [chance.choice(20, chance.integers(2, 7), replace=False) for _ in range(150)]
    pairs = [
        ([f"a{n}" for n in row], [f"b{n}" for n in chance.permutation(row) if chance.random() < 0.9] or ["b"])
        for row in meanings
    ]
    files = samples.write_corpus(tmp_path, [tuple(map(" ".join, pair)) for pair in pairs])
    found = ppdb.align(*files, "ibm1", tokenized=True, symmetrize="intersection", workers=2)
    forward, reverse = slow_ibm1(pairs), slow_ibm1([pair[::-1] for pair in pairs])
    assert [set(one.links) for one in found] == [
        ours & {(i, j) for j, i in theirs} for ours, theirs in zip(forward, reverse)
    ]


def test_a_weighted_pair_counts_as_that_many_copies(tmp_path):
    """The prior's factors are all 1, so only its weight tells."""
    pairs = [("a b", "x y z"), ("a c", "x w"), ("b c c", "y w")]

    def lexicon(name, pairs, weight):
        folder = tmp_path / name
        folder.mkdir()
        space, files = Workspace(folder), samples.write_corpus(folder, pairs)
        text = read_text(space, *files, Options(tokenized=True)).bitext
        first_only = from_rows([[1] * 6, *[[]] * (len(pairs) - 1)])
        priors = [lambda _: first_only._replace(values=first_only.values.astype(np.float32))]
        trainer = Trainer(space, text, Recipe(agree=True, weight=weight), priors, folder / "training")
        trainer.train([IBM1])
        return np.sort(np.fromfile(trainer.last[0] / "sums-0", np.float32))

    weighted = lexicon("weighted", pairs, 3.0)
    np.testing.assert_allclose(weighted, lexicon("copied", [*pairs, pairs[0], pairs[0]], 1.0), rtol=1e-5)
    assert weighted.sum() > 1.5 * lexicon("plain", pairs, 1.0).sum()
