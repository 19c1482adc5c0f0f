"""Training both directions of an alignment model by expectation maximisation, a shard at a time.

Everything lives in one folder, so any machine can run a task and a killed run loses only its unfinished ones:

    cells-N    shard N's layout; cells-pairs-N lists its word pairs' target words until they are numbered
    range-R    the numbering of a range of word pairs (shuffle.py)
    step-K/    iteration K's counts for each shard, their sums for each range, and last its `model`
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppdb.builders.align.em import expect, shuffle
from ppdb.builders.align.em.cells import Batches, make_batches, number_pairs, widened
from ppdb.builders.align.em.expect import CLASS, HMM, IBM2, NULL, SCALE
from ppdb.builders.align.em.models import JUMPS, MAX_JUMP, MAX_POSITION
from ppdb.builders.corpus.bitext import SIDES, Bitext
from ppdb.builders.runtime.arrays import Appender, Arrays, load_arrays, save_arrays
from ppdb.builders.runtime.ragged import Ragged, read_ragged, starts_of, write_ragged
from ppdb.builders.runtime.workspace import Workspace

# What a task holds for each cell of its shard, padding and word pairs included.
_BYTES_PER_CELL = 20
# The kind of the model that the first iteration starts from.
_UNTRAINED = -1
_WORDS = ("src_words", "trg_words")


class Recipe(NamedTuple):
    """How a model is trained. The defaults are GIZA++'s plain EM."""

    # What is counted: "words", or "stems", which pool a rare word's forms.
    unit: str = "words"
    agree: bool = False
    # Added to every word pair's count, seen or not (Moore 2004), so that rare words collect less garbage.
    smoothing: float = 1e-12
    # Added to the count of a word paired with itself: numbers, names, punctuation.
    identity: float = 0.0
    # Added to the count of a pair that a dictionary lists, times its trust.
    dictionary: float = 0.0
    # The HMM's odds of leaving a word unlinked.
    null_odds: float = 1.0
    # This many of the commonest words have HMM jumps of their own.
    jump_words: int = 0
    # The power on the lexical probabilities of a pair that has a prior.
    temper: float = 1.0
    # How many times such a pair is counted in the lexicon.
    weight: float = 1.0

    @property
    def width(self) -> int:
        """How many counts a word pair has."""
        return 1 if self.agree else 2


# From a shard's target sentences to the factors on its cells.
Prior = Callable[[Ragged], Ragged]


@dataclass(frozen=True)
class Task:
    """One shard under the parameters of the step in the folder `model`; `spans` find its word pairs in the sums."""

    cells: Path
    model: Path
    spans: np.ndarray
    kind: int
    recipe: Recipe
    prior: Prior | None

    def load(self) -> expect.Shard:
        src, src_starts, trg, trg_starts, places, firsts = load_arrays(
            self.cells, "src", "src_starts", "trg", "trg_starts", "places", "firsts"
        )
        sides = Ragged(src.astype(np.int32), src_starts), Ragged(trg.astype(np.int32), trg_starts)
        model = Arrays(self.model / "model")
        words = [model[side][used] for side, used in zip(SIDES, load_arrays(self.cells, *_WORDS))]
        for side in words:
            side[:, NULL] *= self.recipe.null_odds if self.kind == HMM else 1
        lexicon = np.ones((self.recipe.width, firsts[-1] + 1), np.float32)
        if model["kind"][0] != _UNTRAINED:
            shuffle.read_sums(_sums_files(self.model, len(self.spans)), self.spans, lexicon[:, 1:].T)
        lexicon[:, 0] = 0
        positions = (
            np.array(model["positions"]) if model["kind"][0] == self.kind else _first_positions(self.kind, self.recipe)
        )
        priors = self.prior(sides[1]) if self.prior else Ragged(np.zeros(0, np.float32), np.zeros_like(src_starts))
        batches = Batches(*load_arrays(self.cells, *Batches._fields))
        pairs = widened(places, sides[0], batches, firsts)
        return expect.Shard(
            sides,
            batches,
            pairs,
            lexicon,
            (words[0], words[1]),
            positions,
            priors,
            self.recipe.temper,
            self.recipe.weight,
        )


class Trainer:
    """Runs the tasks. What it holds itself grows only with the vocabulary."""

    def __init__(
        self,
        space: Workspace,
        bitext: Bitext,
        recipe: Recipe,
        priors: Sequence[Prior | None],
        folder: Path,
        listed: Arrays | None = None,
    ) -> None:
        self.space, self.recipe, self.priors, self.folder = space, recipe, priors, folder
        self.counts = [vocabulary[f"{recipe.unit}_counts"] for vocabulary in bitext.vocabularies]
        self.options = {"threads": True, "megabytes": 100 + bitext.stage.facts["cells"] * _BYTES_PER_CELL // 10**6}
        folder.mkdir(exist_ok=True)
        self.cells = [folder / f"cells-{number}" for number in range(len(bitext.sizes))]
        vocabularies = bitext.vocabularies
        calls = [
            (cells, _pairs_file(cells), shard, vocabularies, recipe.unit)
            for cells, shard in zip(self.cells, bitext.stage.shards())
        ]
        space.make("index", _index_shard, calls, outputs=2, **self.options)
        self._number_ranges(vocabularies[0][f"{recipe.unit}_twins"], listed)

    def _number_ranges(self, twins: np.ndarray, listed: Arrays | None) -> None:
        entries = np.zeros(len(twins), np.int64)
        for words, firsts in (load_arrays(cells, _WORDS[0], "firsts") for cells in self.cells):
            entries[words] += np.diff(firsts)
        bounds = shuffle.word_ranges(entries)
        indexes = (load_arrays(cells, _WORDS[0], "firsts") for cells in self.cells)
        cuts = np.array([firsts[np.searchsorted(words, bounds)] for words, firsts in indexes])
        # [shard, range, start or stop]: rows of the shard's files, and rows of the range's.
        self.in_shard = np.stack([cuts[:, :-1], cuts[:, 1:]], 2)
        self.in_range = np.stack([(stops := np.diff(cuts).cumsum(0)) - np.diff(cuts), stops], 2)
        self.ranges = [self.folder / f"range-{number}" for number in range(len(bounds) - 1)]
        lists = [_pairs_file(cells) for cells in self.cells]
        size = len(self.counts[1])
        self.range_megabytes = 100 + int(stops[-1].max()) * shuffle.BYTES_PER_ENTRY // 10**6
        calls = [
            (path, self.cells, lists, self.in_shard[:, n], np.array(twins[first:last]), first, size, listed)
            for n, (path, first, last) in enumerate(zip(self.ranges, bounds, bounds[1:]))
        ]
        self.space.make("index", shuffle.number_range, calls, threads=True, megabytes=self.range_megabytes)
        self.space.discard(*lists)

    def train(self, schedule: Sequence[int]) -> None:
        """Run an iteration of each model in turn, from the last one that finished."""
        steps = [self.folder / f"step-{number}" for number in range(len(schedule) + 1)]
        saved = [number for number, step in enumerate(steps) if self.space.has(step / "model" / "kind.npy")]
        if not saved:
            self._save(steps[0], _UNTRAINED, [np.ones((len(side), 2)) for side in self.counts], np.zeros(1))
        done = max(saved, default=0)
        for before, step, kind in list(zip(steps, steps[1:], schedule))[done:]:
            self._iterate(before, step, kind)
            self.space.discard(before)
        self.last = steps[-1], schedule[-1]

    def _tasks(self, model: Path, kind: int) -> list[Task]:
        return [
            Task(cells, model, spans, kind, self.recipe, prior)
            for cells, spans, prior in zip(self.cells, self.in_range, self.priors)
        ]

    def _iterate(self, before: Path, step: Path, kind: int) -> None:
        step.mkdir(exist_ok=True)
        outputs = [step / f"counts-{number}" for number in range(len(self.cells))]
        calls = [(output, _pairs_file(output), task) for output, task in zip(outputs, self._tasks(before, kind))]
        self.space.make("expect", _count_shard, calls, outputs=2, **self.options)
        self.space.discard(*_sums_files(before, len(self.ranges)))
        counts, recipe = list(map(_pairs_file, outputs)), self.recipe
        bonuses = shuffle.Bonuses(recipe.identity, recipe.dictionary, recipe.smoothing)
        sums = [
            (output, index, counts, self.in_shard[:, n], recipe.width, bonuses)
            for n, (output, index) in enumerate(zip(_sums_files(step, len(self.ranges)), self.ranges))
        ]
        self.space.make("sum", shuffle.sum_range, sums, threads=True, megabytes=self.range_megabytes)
        self._maximise(step, kind, outputs)
        self.space.discard(*counts)

    def _maximise(self, step: Path, kind: int, outputs: list[Path]) -> None:
        """The sums run in shard order."""
        words, positions = [np.zeros((len(side), 2)) for side in self.counts], np.zeros(1)
        for cells, output in zip(self.cells, outputs):
            *parts, moves = load_arrays(output, *SIDES, "positions")
            for totals, used, part in zip(words, load_arrays(cells, *_WORDS), parts):
                totals[used] += part
            positions = positions + moves
        twins, listed, trust = (
            np.concatenate([load_arrays(path, name)[0] for path in self.ranges])
            for name in ("twins", "listed_words", "trust")
        )
        for side, (totals, counts) in enumerate(zip(words, self.counts)):
            totals[twins[:, side], 0] += self.recipe.identity
            totals[:, 0] += self.recipe.dictionary * np.bincount(listed[:, side], trust, len(totals))
            totals[:, SCALE] = 1 / (totals[:, 0] + self.recipe.smoothing * len(self.counts[1 - side]))
            unlinked = np.maximum(counts - totals[:, 1], 1e-9)
            totals[:, NULL] = unlinked / unlinked.sum()
        if kind == HMM:
            # A word with few jumps of its own leans on those of all words.
            everyone = positions[:, :, 1:].sum(2, keepdims=True) + 1
            positions += 20 * everyone / everyone.sum(-1, keepdims=True)
        positions += 1e-3
        self._save(step, kind, words, positions / positions.sum(-1, keepdims=True))

    def _save(self, step: Path, kind: int, words: list[np.ndarray], positions: np.ndarray) -> None:
        (step / "model").mkdir(parents=True, exist_ok=True)
        with Appender(step / "model") as files:
            files.add(kind=np.array([kind]), positions=positions.astype(np.float32))
            for side, columns, counts in zip(SIDES, words, self.counts):
                # Row 0 of the jump table is the start's, row 1 any word's, and the rest the commonest words'.
                table, commonest = (
                    np.ones((len(counts), 3), np.float32),
                    np.argsort(-counts, kind="stable")[: self.recipe.jump_words],
                )
                table[:, :CLASS], table[commonest, CLASS] = columns, 2 + np.arange(len(commonest))
                files.add(**{side: table})
        self.space.keep(step / "model")

    def link(self, outputs: Sequence[Path], heuristic: int, threshold: float) -> None:
        """Write the first shards' `links`, as flat `i, j, i, j, ...` rows."""
        calls = [(output, task, heuristic, threshold) for output, task in zip(outputs, self._tasks(*self.last))]
        self.space.make("link", _link_shard, calls, **self.options)


def _pairs_file(owner: Path) -> Path:
    return owner.with_name(owner.name.replace("-", "-pairs-"))


def _sums_files(step: Path, count: int) -> list[Path]:
    return [step / f"sums-{number}" for number in range(count)]


def _index_shard(output: Path, pairs_output: Path, shard: Path, vocabularies: list[Arrays], unit: str) -> None:
    arrays, sides = {}, []
    for name, side, vocabulary in zip(SIDES, read_ragged(shard, *SIDES), vocabularies):
        arrays[f"{name}_words"], numbers = np.unique(vocabulary[unit][side.values], return_inverse=True)
        sides.append(Ragged(numbers.astype(np.int32), side.starts))
        arrays[name], arrays[f"{name}_starts"] = numbers.astype(np.min_scalar_type(numbers.max(initial=0))), side.starts
    batches = make_batches(*sides)
    places, partners = number_pairs(sides[0], sides[1], batches)
    pairs_output.write_bytes(arrays[_WORDS[1]][partners.values].tobytes())
    save_arrays(output, **arrays, **batches._asdict(), places=places, firsts=partners.starts)


def _count_shard(output: Path, pairs_output: Path, task: Task) -> None:
    pairs, src, trg, positions = expect.count(task.load(), task.kind)
    pairs_output.write_bytes(np.ascontiguousarray(pairs[:, 1:].T).data)
    save_arrays(output, src=src, trg=trg, positions=positions.astype(np.float32))


def _link_shard(output: Path, task: Task, heuristic: int, threshold: float) -> None:
    shard = task.load()
    found = expect.link(shard, task.kind, heuristic, threshold)
    found = found[np.argsort(found[:, 0], kind="stable")]
    counts = np.bincount(found[:, 0], minlength=len(shard.sides[0].lengths))
    write_ragged(output, links=Ragged(found[:, 1:].ravel(), 2 * starts_of(counts)))


def _first_positions(kind: int, recipe: Recipe) -> np.ndarray:
    if kind == IBM2:
        return np.ones((2, MAX_POSITION + 1, MAX_POSITION, MAX_POSITION + 1), np.float32)
    jumps = 1 / (1 + np.abs(np.arange(JUMPS) - MAX_JUMP - 1))
    jumps[[0, -1]] = 1
    return np.tile(jumps.astype(np.float32), (2, 1, recipe.jump_words + 2, 1))
