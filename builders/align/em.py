"""Training both directions of an alignment model by expectation maximisation."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppdb.builders.align import expect
from ppdb.builders.align.cells import Cells, index_cells
from ppdb.builders.align.expect import HMM, IBM1, IBM2, Parameters
from ppdb.builders.align.models import JUMPS, MAX_JUMP, MAX_POSITION
from ppdb.builders.ragged import Ragged
from ppdb.builders.workspace import Workspace


class Recipe(NamedTuple):
    """How a model is trained. The defaults are GIZA++'s plain EM."""

    agree: bool = False
    # Added to every word pair's count, seen or not (Moore 2004), so that rare words collect less garbage.
    smoothing: float = 0.0
    # Added to the count of a word paired with itself: numbers, names, punctuation.
    identity: float = 0.0
    # The HMM's odds of leaving a word unlinked.
    null_odds: float = 1.0
    # This many of the commonest words have HMM jumps of their own.
    jump_words: int = 0
    # The power on the lexical probabilities of a pair that has a prior.
    temper: float = 1.0


class Trainer:
    """A corpus laid out for EM, and the parameters as they stand. Sums run in shard order."""

    def __init__(
        self, space: Workspace, shards: Sequence[list[Ragged]], words: list[list[str]], recipe: Recipe, scratch: Path
    ) -> None:
        self.space, self.recipe, self.model = space, recipe, IBM1
        calls = [(*sides, scratch / f"cells-{n}.npy") for n, sides in enumerate(shards)]
        self.cells, keys = zip(*space.map("index", index_cells, calls, threads=True))
        merged = np.concatenate(keys)
        merged.sort()
        merged = merged[np.diff(merged, prepend=-1) > 0]
        # Each shard's word pairs, by their number in the whole corpus.
        self.numbers = [np.searchsorted(merged, part).astype(np.int32) for part in keys]
        self.given = (merged >> 32).astype(np.int32), (merged & 0xFFFFFFFF).astype(np.int32)
        self.priors = [Ragged(np.zeros(0, np.float32), np.zeros_like(cells.starts)) for cells in self.cells]

        self.sizes = len(words[0]), len(words[1])
        trg_numbers = {word: n for n, word in enumerate(words[1])}
        twins = np.array([trg_numbers.get(word, -1) for word in words[0]], np.int32)
        self.identical = np.flatnonzero(twins[self.given[0]] == self.given[1])
        self.classes = (self._classes([sides[0] for sides in shards], 0), self._classes([s[1] for s in shards], 1))
        self.lexicon = np.ones((2, len(merged)), np.float32)
        self.nulls = [np.ones(size, np.float32) for size in self.sizes[::-1]]
        self.positions = _first_positions(IBM1, 0)

    def _classes(self, sentences: list[Ragged], side: int) -> np.ndarray:
        """Row 0 of the jump table is the start's, row 1 any word's, and the rest the commonest words'."""
        counts = sum(np.bincount(shard.values, minlength=self.sizes[side]) for shard in sentences)
        commonest = np.argsort(-np.asarray(counts), kind="stable")[: self.recipe.jump_words]
        classes = np.ones(self.sizes[side], np.int32)
        classes[commonest] = 2 + np.arange(len(commonest))
        return classes

    def train(self, model: int, iterations: int) -> None:
        """Go on from the current parameters with another model, or with the same one."""
        if model != self.model:
            self.model, self.positions = model, _first_positions(model, self.recipe.jump_words)
        for _ in range(iterations):
            pairs = np.zeros((1 if self.recipe.agree else 2, self.lexicon.shape[1]))
            nulls, positions = [np.zeros(len(table)) for table in self.nulls], np.zeros(self.positions.shape)
            calls = [(n,) for n in range(len(self.cells))]
            for numbers, counts in zip(self.numbers, self.space.map("EM", self._counts, calls, threads=True)):
                for total, part in zip(pairs, counts[0]):
                    np.add.at(total, numbers, part)
                for total, part in zip([*nulls, positions], counts[1:]):
                    total += part
            self._maximise(pairs, nulls, positions)

    def links(self, heuristic: int, threshold: float, shards: int | None = None) -> Iterator[Ragged]:
        """The links of the first `shards` shards (None: all)."""

        def decode(shard: int) -> Ragged:
            return expect.links(self.cells[shard], self.posteriors(shard)[0], heuristic, threshold)

        return self.space.map("link", decode, [(n,) for n in range(len(self.cells))][:shards], threads=True)

    def posteriors(self, shard: int) -> tuple[np.ndarray, np.ndarray]:
        odds = np.float32(self.recipe.null_odds if self.model == HMM else 1)
        lexicon = self.lexicon.take(self.numbers[shard], axis=1)
        parameters = Parameters(lexicon, (self.nulls[0] * odds, self.nulls[1] * odds), self.classes, self.positions)
        return expect.posteriors(self.cells[shard], self.model, parameters, self.priors[shard], self.recipe.temper)

    def _counts(self, shard: int) -> tuple[np.ndarray, ...]:
        cells: Cells = self.cells[shard]
        posterior, positions = self.posteriors(shard)
        sizes = len(self.numbers[shard]), *self.sizes[::-1]
        return *expect.word_counts(cells, posterior, self.recipe.agree, sizes), positions

    def _maximise(self, pairs: np.ndarray, nulls: list[np.ndarray], positions: np.ndarray) -> None:
        pairs[:, self.identical] += self.recipe.identity
        smoothing = self.recipe.smoothing + 1e-12
        for direction, given in enumerate(self.given):
            counts = pairs[direction % len(pairs)]
            totals = np.bincount(given, counts, self.sizes[direction]) + smoothing * self.sizes[1 - direction]
            self.lexicon[direction] = (counts + smoothing) / totals[given]
            unlinked = np.maximum(nulls[direction], 1e-9)
            self.nulls[direction] = (unlinked / unlinked.sum()).astype(np.float32)
        if self.model == HMM:
            # A word with few jumps of its own leans on those of all words.
            everyone = positions[:, :, 1:].sum(2, keepdims=True) + 1
            positions += 20 * everyone / everyone.sum(-1, keepdims=True)
        positions += 1e-3
        self.positions = (positions / positions.sum(-1, keepdims=True)).astype(np.float32)


def _first_positions(model: int, jump_words: int) -> np.ndarray:
    if model == IBM2:
        return np.ones((2, MAX_POSITION + 1, MAX_POSITION, MAX_POSITION + 1), np.float32)
    jumps = 1 / (1 + np.abs(np.arange(JUMPS) - MAX_JUMP - 1))
    jumps[[0, -1]] = 1
    return np.tile(jumps.astype(np.float32), (2, 1, jump_words + 2, 1))
