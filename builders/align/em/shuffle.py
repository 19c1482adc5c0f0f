"""Summing word pairs' counts over all shards, without ever holding the whole lexicon.

A shard lists its word pairs by source word, so a range of source words is one slice of each shard's files. A
task adds up its slices in shard order, and writes each entry's sum in that entry's place. So the next E-step reads
one slice of each range's file, and no task reads at random from the whole lexicon.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppdb.builders.align.listed import pair_codes
from ppdb.builders.runtime.arrays import Arrays, is_in, load_arrays, save_arrays
from ppdb.builders.runtime.ragged import starts_of
from ppdb.kernels import kernel

# Entries in a range, from all shards together. A word is never split, so its range can be larger.
RANGE_ENTRIES = 4_000_000
# Past this many, ranges grow instead, since every iteration reads a slice for each shard and range.
MOST_RANGES = 64
# What a task holds for each entry of its range, at most.
BYTES_PER_ENTRY = 32


def word_ranges(entries: np.ndarray) -> np.ndarray:
    """The bounds of the ranges, given each source word's entries."""
    size = max(RANGE_ENTRIES, entries.sum() // MOST_RANGES + 1)
    cuts = np.searchsorted(np.cumsum(entries), np.arange(size, entries.sum(), size))
    return np.unique([0, *cuts, len(entries)])


def read_slice(path: Path, dtype: type, span: np.ndarray, width: int) -> np.ndarray:
    """Rows of a file that has no header."""
    (start, stop), size = span, np.dtype(dtype).itemsize * width
    return np.fromfile(path, dtype, int(stop - start) * width, offset=int(start) * size).reshape(-1, width)


def number_range(
    output: Path,
    layouts: Sequence[Path],
    partners: Sequence[Path],
    spans: np.ndarray,
    twins: np.ndarray,
    first: int,
    size: int,
    listed: Arrays | None,
) -> None:
    """Give equal word pairs one number. `spans[shard]` bounds the range's pairs among a shard's.

    `twins` are the target words spelt like the source words from `first` on, and `size` counts the target words.
    `listed` has the dictionaries' pairs.
    """
    entries = np.concatenate(list(map(_word_pairs, layouts, partners, spans)))
    runs = np.append(np.flatnonzero(np.diff(entries[:, 0], prepend=-1)), len(entries))
    numbers, distinct = _number(entries, runs, np.argsort(entries[runs[:-1], 0], kind="stable"), size)
    same = np.flatnonzero(twins[entries[:, 0] - first] == entries[:, 1])
    identical, places = np.unique(numbers[same], return_index=True)
    rows, trust = _find_listed(entries, numbers, listed)
    # Counted from the least in its run of one shard and source word, a number mostly fits in two bytes.
    least, lengths = np.minimum.reduceat(numbers, runs[:-1]), np.diff(runs)
    rises = numbers - np.repeat(least, lengths)
    save_arrays(
        output,
        least=least,
        lengths=lengths.astype(np.int32),
        rises=rises.astype(np.min_scalar_type(rises.max(initial=0))),
        distinct=distinct,
        identical=identical,
        twins=entries[same[places]],
        listed=numbers[rows],
        listed_words=entries[rows],
        trust=trust,
    )


def _word_pairs(layout: Path, partners: Path, span: np.ndarray) -> np.ndarray:
    """(source word, target word) rows."""
    words, firsts = load_arrays(layout, "src_words", "firsts")
    return np.column_stack([np.repeat(words, np.diff(firsts.clip(*span))), read_slice(partners, np.int32, span, 1)])


def _find_listed(entries: np.ndarray, numbers: np.ndarray, listed: Arrays | None) -> tuple[np.ndarray, np.ndarray]:
    """One row of `entries` for each listed pair among them, and its trust."""
    if listed is None:
        return np.zeros(0, np.int64), np.zeros(0, np.float32)
    codes = pair_codes(entries[:, 0], entries[:, 1])
    rows = np.flatnonzero(is_in(codes, listed["pairs"]))
    rows = rows[np.unique(numbers[rows], return_index=True)[1]]
    return rows, listed["trust"][np.searchsorted(listed["pairs"], codes[rows])]


@kernel
def _number(entries: np.ndarray, runs: np.ndarray, by_word: np.ndarray, words: int) -> tuple[np.ndarray, int]:
    numbers, latest = np.empty(len(entries), np.uint32), np.full(words, -1, np.int32)
    size, first_of_word, word = 0, 0, -1
    for run in by_word:
        if entries[runs[run], 0] != word:
            word, first_of_word = entries[runs[run], 0], size
        for entry in range(runs[run], runs[run + 1]):
            partner = entries[entry, 1]
            if latest[partner] < first_of_word:
                latest[partner] = size
                size += 1
            numbers[entry] = latest[partner]
    return numbers, size


class Bonuses(NamedTuple):
    """What is added to the count of a word paired with itself, of a trusted pair, and of every pair."""

    identity: float
    dictionary: float
    smoothing: float


def sum_range(
    output: Path, index: Path, counts: Sequence[Path], spans: np.ndarray, width: int, bonuses: Bonuses
) -> None:
    least, lengths, rises, distinct, identical, listed, trust = load_arrays(
        index, "least", "lengths", "rises", "distinct", "identical", "listed", "trust"
    )
    numbers = np.repeat(least, lengths)
    numbers += rises
    totals, starts = np.zeros((int(distinct), width), np.float32), starts_of(spans[:, 1] - spans[:, 0])
    for path, span, start, stop in zip(counts, spans, starts, starts[1:]):
        _add(totals, numbers[start:stop], read_slice(path, np.float32, span, width))
    totals[identical] += bonuses.identity
    totals[listed] += bonuses.dictionary * trust[:, None]
    totals += bonuses.smoothing
    with open(output, "wb") as file:
        for start, stop in pairwise(starts):
            file.write(_take(totals, numbers[start:stop]).data)


@kernel
def _add(totals: np.ndarray, numbers: np.ndarray, counts: np.ndarray) -> None:
    for column in range(counts.shape[1]):
        for n in range(len(numbers)):
            totals[numbers[n], column] += counts[n, column]


@kernel
def _take(totals: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    taken = np.empty((len(numbers), totals.shape[1]), np.float32)
    for column in range(totals.shape[1]):
        for n in range(len(numbers)):
            taken[n, column] = totals[numbers[n], column]
    return taken


def read_sums(sums: Sequence[Path], spans: np.ndarray, lexicon: np.ndarray) -> None:
    """Fill one shard's [word pair, direction] `lexicon`. `spans[range]` bounds its rows in that range's file."""
    starts = starts_of(spans[:, 1] - spans[:, 0])
    for path, span, start, stop in zip(sums, spans, starts, starts[1:]):
        lexicon[start:stop] = read_slice(path, np.float32, span, lexicon.shape[1])
