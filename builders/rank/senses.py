"""Grouping each phrase's list by sense.

Two paraphrases are of one sense if they have the same candidates of their own, and are reached through the same
translations of the phrase. Groups are joined by their average likeness, the likest first.
"""

from typing import NamedTuple

import numpy as np

from ppdb.builders.pivot.edges import VERBATIM
from ppdb.builders.pivot.graph import POOLED, Weights
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.small_sets import new_set, slot_of
from ppdb.builders.runtime.ragged import Ragged
from ppdb.kernels import kernel


class Grouping(NamedTuple):
    # The share of two paraphrases' likeness that comes from their own candidates, and not from the phrase's pivots.
    own_share: float
    # Two groups are one sense if their members are this alike on average.
    least_likeness: float


# benchmarks/senses.py chooses these, on the odd words of its gold file.
FITTED = Grouping(0.75, 0.04)


def sense_numbers(lexicon: Lexicon, phrases: np.ndarray, others: np.ndarray, grouping: Grouping = FITTED) -> np.ndarray:
    """For pairs that are grouped by phrase, the place in its list of the first paraphrase that has each one's sense."""
    assert lexicon.proposals
    graph = lexicon.graph
    lists = Ragged(others, np.append(np.flatnonzero(np.diff(phrases, prepend=-1)), len(phrases)))
    proposed = Ragged(lexicon.proposals["phrases"], lexicon.proposals["starts"])
    return _sense_numbers(phrases, lists, graph.rows, graph.weights, graph["pivot_totals"], proposed, grouping)


@kernel
def _sense_numbers(
    phrases: np.ndarray,
    lists: Ragged,
    rows: Ragged,
    weights: Weights,
    pivot_totals: np.ndarray,
    proposed: Ragged,
    grouping: Grouping,
) -> np.ndarray:
    numbers = np.zeros(len(phrases), np.int32)
    for start, end in zip(lists.starts[:-1], lists.starts[1:]):
        phrase, listed = phrases[start], lists.values[start:end]
        if len(listed) == 1:
            continue
        likeness = _through_pivots(phrase, listed, rows, weights, pivot_totals)
        by_candidates = _by_candidates(phrase, listed, proposed)
        for i in range(len(listed)):
            for j in range(len(listed)):
                likeness[i, j] += grouping.own_share * (by_candidates[i, j] - likeness[i, j])
        for place, leader in enumerate(group(likeness, grouping.least_likeness)):
            numbers[start + place] = leader
    return numbers


@kernel
def _through_pivots(
    phrase: int, listed: np.ndarray, rows: Ragged, weights: Weights, pivot_totals: np.ndarray
) -> np.ndarray:
    """How far two paraphrases owe their probability to the same pivots: Bhattacharyya's coefficient."""
    first, last = rows.starts[phrase], rows.starts[phrase + 1]
    pivots, kinds, table = rows.values, weights.kinds, weights.table
    parts = np.zeros((len(listed), last - first))
    for n, other in enumerate(listed):
        edge, at, end = first, rows.starts[other], rows.starts[other + 1]
        while edge < last and at < end:
            if pivots[edge] < pivots[at]:
                edge = _first_from(pivots, edge, last, pivots[at])
            elif pivots[at] < pivots[edge]:
                at = _first_from(pivots, at, end, pivots[edge])
            else:
                own, its = kinds[edge], kinds[at]
                pool = POOLED if table[own, VERBATIM] == 0 else VERBATIM
                total = max(pivot_totals[pivots[edge], pool], 1e-9)
                parts[n, edge - first] = table[own, pool] * table[its, pool] / total
                edge += 1
        total = max(parts[n].sum(), 1e-30)
        for column in range(last - first):
            if parts[n, column]:
                parts[n, column] = np.sqrt(parts[n, column] / total)
    likeness = np.zeros((len(listed), len(listed)))
    for i in range(len(listed)):
        for column in range(last - first):
            for j in range(len(listed) if parts[i, column] else 0):
                likeness[i, j] += parts[i, column] * parts[j, column]
    return likeness


@kernel
def _first_from(ordered: np.ndarray, low: int, high: int, value: int) -> int:
    """The first place from `low` that has at least this value, or `high`. It is mostly near."""
    step = 1
    while low + step < high and ordered[low + step] < value:
        low, step = low + step, 2 * step
    high = min(low + step, high)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return low


@kernel
def _by_candidates(phrase: int, listed: np.ndarray, proposed: Ragged) -> np.ndarray:
    """The cosine of two paraphrases' own candidates, each weighted by one over the root of its rank.

    A paraphrase counts as its own best candidate. The phrase, which all of them have, doesn't count. The mentions of a
    candidate are chained from its `latest`.
    """
    size = 1
    for one in listed:
        size += 1 + proposed.starts[one + 1] - proposed.starts[one]
    candidates, owners, earlier = new_set(size), np.zeros(size, np.int32), np.zeros(size, np.int32)
    latest = np.zeros(len(candidates), np.int32)
    weights, products, mention = np.zeros(size), np.zeros((len(listed), len(listed))), 0
    for owner, one in enumerate(listed):
        for rank in range(proposed.starts[one + 1] - proposed.starts[one] + 1):
            candidate = proposed.values[proposed.starts[one] + rank - 1] if rank else one
            if candidate == phrase:
                continue
            mention += 1
            slot = slot_of(candidates, candidate)
            candidates[slot], owners[mention], weights[mention] = candidate, owner, 1 / np.sqrt(max(rank, 1))
            earlier[mention], latest[slot] = latest[slot], mention
            other = mention
            while other:
                products[owner, owners[other]] += weights[mention] * weights[other]
                other = earlier[other]
    likeness = np.zeros_like(products)
    for i in range(len(listed)):
        for j in range(i):
            likeness[i, j] = likeness[j, i] = products[i, j] / np.sqrt(products[i, i] * products[j, j])
    return likeness


@kernel
def group(likeness: np.ndarray, least: float) -> np.ndarray:
    """Average linkage. Each item gets the number of its group's first. `likeness` is used up."""
    count = len(likeness)
    leaders, sizes = np.arange(count), np.ones(count)
    while True:
        best, first, second = least, -1, -1
        for i in range(count):
            for j in range(i + 1, count if sizes[i] else 0):
                if sizes[j] and likeness[i, j] > best:
                    best, first, second = likeness[i, j], i, j
        if first < 0:
            return leaders
        size = sizes[first] + sizes[second]
        for n in range(count):
            likeness[first, n] = (sizes[first] * likeness[first, n] + sizes[second] * likeness[second, n]) / size
            likeness[n, first] = likeness[first, n]
            if leaders[n] == second:
                leaders[n] = first
        sizes[first], sizes[second] = size, 0
