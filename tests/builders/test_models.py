"""The alignment kernels against sums over every alignment."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ppdb.builders.align import models
from ppdb.builders.align.cells import index_cells
from ppdb.builders.align.endings import link_endings
from ppdb.builders.align.models import JUMPS, MAX_JUMP, MAX_POSITION
from ppdb.builders.ragged import from_rows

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


@given(seeds, st.sampled_from([(1, 1), (3, 2), (4, 3), (1, 13), (2, 12)]))
def test_hmm_equals_the_sum_over_paths(seed, shape):
    chance = np.random.default_rng(seed)
    emissions, nulls, jumps = positive(chance, *shape), positive(chance, shape[0]), positive(chance, 3, JUMPS)
    classes, counts = chance.integers(1, 3, shape[1], np.int32), np.zeros(jumps.shape)
    expected = slow_hmm(emissions, nulls, classes, jumps)
    models.hmm(emissions, nulls, classes, jumps, counts)
    np.testing.assert_allclose(emissions, expected[0], atol=1e-5)
    np.testing.assert_allclose(counts, expected[1], atol=1e-5)


def test_ibm_posteriors_are_normalised_products():
    chance = np.random.default_rng(0)
    emissions, nulls = positive(chance, 4, 3), positive(chance, 4)
    table = positive(chance, MAX_POSITION + 1, MAX_POSITION, MAX_POSITION + 1)
    first, second, counts = emissions.copy(), emissions.copy(), np.zeros(table.shape)
    models.ibm1(first, nulls)
    models.ibm2(second, nulls, table, counts)
    plain = np.column_stack([nulls, emissions])
    placed = plain * table[3, :4, :4]
    np.testing.assert_allclose(first, (plain / plain.sum(1, keepdims=True))[:, 1:], rtol=1e-5)
    np.testing.assert_allclose(counts[3, :4, :4], placed / placed.sum(1, keepdims=True), rtol=1e-5)
    np.testing.assert_allclose(second, counts[3, :4, 1:4], rtol=1e-5)


def test_each_cell_knows_its_word_pair(tmp_path):
    chance = np.random.default_rng(0)
    src, trg = ([chance.integers(0, 9, chance.integers(0, 6)).tolist() for _ in range(40)] for _ in range(2))
    cells, keys = index_cells(from_rows(src), from_rows(trg), tmp_path / "cells.npy")
    assert keys[cells.pairs].tolist() == [a << 32 | b for pair in zip(src, trg) for a, b in product(*pair)]
    assert len(set(keys)) == len(keys)


def test_an_ending_follows_its_verb_and_a_particle_does_not():
    ja, en = ["本", "を", "買っ", "た"], ["bought", "a", "book"]
    assert link_endings(ja, en, [(0, 2), (2, 0)]) == [(0, 2), (2, 0), (3, 0)]
    assert link_endings(en, ja, [(2, 0), (0, 2)]) == [(0, 2), (0, 3), (2, 0)]
