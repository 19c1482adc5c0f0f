"""The neighbours stage: the words seen just before and just after each phrase, wherever the corpus has it.

Phrases that fill one slot have neighbours of the same classes. A phrase that nearly always has one same neighbour,
as "terms of" has "in", is a fragment of a longer one.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppdb.builders.corpus.bitext import SIDES, Bitext
from ppdb.builders.phrases.moses import MAX_LENGTH
from ppdb.builders.phrases.token_rules import SavedSide, side_rules
from ppdb.builders.pivot import pivoting
from ppdb.builders.rank.cosines import cosines
from ppdb.builders.runtime.arrays import Appender, Arrays
from ppdb.builders.runtime.hashes import BASE, SPREAD, places_of, polynomials
from ppdb.builders.runtime.ragged import read_ragged
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.kernels import kernel
from ppdb.lang import language
from ppdb.lang.records import GLUE_LEFT, GLUE_RIGHT, WordClass

BEFORE, AFTER = range(2)
_FEW_SIGHTINGS = 5
# Any phrase may usually have one of these beside it, and still be whole. Its language may know of more.
_NO_PART = [WordClass.EDGE, WordClass.SUBJECT, WordClass.PRONOUN]
_NO_PART_AFTER = [*_NO_PART, WordClass.ARTICLE, WordClass.CONJUNCTION]


class Text(NamedTuple):
    """One side of a corpus."""

    bitext: Bitext
    side: int
    rules: SavedSide


class _Tally(NamedTuple):
    # [phrase, before or after, word class]: a count's lowest byte. Few counts need more, and `_add` reports those.
    classes: np.ndarray
    # [phrase, before or after]: Boyer and Moore's majority vote. The lead is how much commoner the word is than all
    # the others together, or less than that.
    leaders: np.ndarray
    leads: np.ndarray


class _Seen(NamedTuple):
    """A shard's sightings of phrases, in order."""

    phrases: np.ndarray
    # [sighting, before or after]: a token, or -1 for the edge of the sentence.
    neighbours: np.ndarray
    # Each token's class and its [before, after] votes, and last the edge's.
    classes: np.ndarray
    votes: np.ndarray


def sides_in(space: Workspace, lang: str, corpora: Sequence[tuple[tuple[str, str], Bitext]]) -> list[Text]:
    """The sides of these corpora that are in a language."""
    texts = []
    for languages, bitext in corpora:
        if lang in languages:
            side = languages.index(lang)
            texts.append(Text(bitext, side, side_rules(space, languages, bitext, True)[side]))
    return texts


def count_neighbours(space: Workspace, lang: str, analysed: Stage, texts: Sequence[Text]) -> Stage:
    """The arrays are `counts`, `leads`, and `classes`, the square roots of each class's share times 255."""

    def work(folder: Path) -> None:
        size = len(Arrays(analysed.folder)["key_hashes"])
        index = Arrays(folder / "index")
        index.folder.mkdir(exist_ok=True)
        with Appender(index.folder) as files:
            files.add(filter=_filter_of(Arrays(analysed.folder)["key_hashes"]))
            for number, text in enumerate(texts):
                for words in text.bitext.vocabularies[text.side].table("types")["word"].chunks:
                    files.add(**{f"words-{number}": polynomials(words)})
        tally = _Tally(
            np.zeros((size, 2, len(WordClass)), np.uint8),
            np.zeros((size, 2), np.uint64),
            np.zeros((size, 2), np.int32),
        )
        calls = [
            (shard, SIDES[text.side], text.rules, Arrays(analysed.folder), index, f"words-{number}")
            for number, text in enumerate(texts)
            for shard in text.bitext.stage.shards()
        ]
        # The vote depends on the order of the sightings.
        carries = [_add(tally, seen) for seen in space.map("neighbours", _find, calls, threads=True)]
        space.discard(index.folder)
        _save(folder, tally, np.concatenate([np.zeros(0, np.int64), *carries]))

    inputs = analysed.id, [text.bitext.stage.id for text in texts]
    return space.stage(f"neighbours {lang}", inputs, work)


def unlikeness(neighbours: Arrays, firsts: np.ndarray, seconds: np.ndarray, side: int) -> np.ndarray:
    """From 0 to 1: how little two phrases' neighbours on one side overlap, as far as their sightings show."""
    fewer = np.minimum(neighbours["counts"][firsts], neighbours["counts"][seconds]).astype(np.float32)
    rows = neighbours["classes"].reshape(-1, len(WordClass))
    return fewer / (fewer + _FEW_SIGHTINGS) * (1 - cosines(rows, 2 * firsts + side, 2 * seconds + side))


def _find(shard: Path, column: str, rules: SavedSide, analysed: Arrays, index: Arrays, words: str) -> _Seen:
    # A copy, so that the files are unmapped when the task ends.
    index = Arrays(index.folder)
    side, (tokens,) = rules.load(), read_ragged(shard, column)
    types = tokens.values
    classes, hashes, glue = side.classes[types], index[words].take(types, 0), side.glue[types]
    no_part = [*_NO_PART, *language(side.lang).usual_before], _NO_PART_AFTER
    votes = np.stack([np.where(np.isin(classes, free), np.uint64(0), hashes[:, 0]) for free in no_part], 1)
    has_space = (glue & GLUE_LEFT == 0) & (np.roll(glue, 1) & GLUE_RIGHT == 0)
    places, neighbours = _scan(analysed["key_hashes"], index["filter"], tokens.starts, hashes, has_space)
    edge_class, no_vote = np.zeros(1, np.uint8), np.zeros((1, 2), np.uint64)
    phrases = analysed["key_phrases"][places]
    return _Seen(phrases, neighbours, np.append(classes, edge_class), np.vstack([votes, no_vote]))


def _scan(
    table: np.ndarray, bloom: np.ndarray, starts: np.ndarray, hashes: np.ndarray, has_space: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The place in `table` of each run of tokens that is a phrase, and its neighbours. `bloom` filters for `table`."""
    runs, neighbours = _likely_runs(bloom, starts, hashes, has_space)
    places = places_of(runs, table)
    rows = np.flatnonzero(places >= 0)
    return places[rows], neighbours.take(rows, 0)


@kernel
def _filter_of(hashes: np.ndarray) -> np.ndarray:
    """A Bloom filter with one bit for each hash, and two bytes of room."""
    found = np.zeros(2 * len(hashes) + 1, np.uint8)
    for value in hashes:
        bit = _bit_of(value, found)
        found[bit >> 3] |= 1 << (bit & 7)
    return found


@kernel
def _bit_of(value: np.uint64, bloom: np.ndarray) -> np.int64:
    return np.int64((value >> np.uint64(32)) * np.uint64(len(bloom)) >> np.uint64(29))


@kernel
def _likely_runs(
    bloom: np.ndarray, starts: np.ndarray, hashes: np.ndarray, has_space: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The hash and the neighbours of each run of tokens that the phrases' `bloom` filter lets through. Most fail."""
    values = np.empty(MAX_LENGTH * len(hashes), np.uint64)
    neighbours, size = np.empty((len(values), 2), np.int32), 0
    for sentence in range(len(starts) - 1):
        begin, end = starts[sentence], starts[sentence + 1]
        for first in range(begin, end):
            value = np.uint64(0)
            for last in range(first, min(first + MAX_LENGTH, end)):
                if last > first and has_space[last]:
                    value = value * BASE + np.uint64(ord(" "))
                value = value * hashes[last, 1] + hashes[last, 0]
                values[size] = value * SPREAD
                neighbours[size, BEFORE] = first - 1 if first > begin else -1
                neighbours[size, AFTER] = last + 1 if last + 1 < end else -1
                bit = _bit_of(values[size], bloom)
                size += bloom[bit >> 3] >> (bit & 7) & 1
    return values[:size], neighbours[:size]


@kernel
def _add(tally: _Tally, seen: _Seen) -> np.ndarray:
    """Returns a place in the flattened `classes` for each time that a count there went round to 0."""
    carries, size, kinds = np.empty(2 * len(seen.phrases), np.int64), 0, tally.classes.shape[2]
    for n in range(len(seen.phrases)):
        for side in (BEFORE, AFTER):
            phrase, neighbour = seen.phrases[n], seen.neighbours[n, side]
            word, kind = seen.votes[neighbour, side], seen.classes[neighbour]
            tally.classes[phrase, side, kind] += 1
            if tally.classes[phrase, side, kind] == 0:
                carries[size] = (2 * phrase + side) * kinds + kind
                size += 1
            if tally.leads[phrase, side] == 0:
                tally.leaders[phrase, side] = word
            tally.leads[phrase, side] += 1 if tally.leaders[phrase, side] == word else -1
    return carries[:size].copy()


def _save(folder: Path, tally: _Tally, carries: np.ndarray) -> None:
    """The roots are written over the tally's `classes`."""
    roots, counts, width = tally.classes, np.zeros(len(tally.classes), np.int32), 2 * tally.classes.shape[2]
    carries = np.sort(carries)
    for first in range(0, len(counts), pivoting.SHARD_PHRASES):
        rows = slice(first, first + pivoting.SHARD_PHRASES)
        classes = roots[rows].astype(np.int64)
        start, end = np.searchsorted(carries, [rows.start * width, rows.stop * width])
        np.add.at(classes.reshape(-1), carries[start:end] - first * width, 256)
        counts[rows] = classes[:, BEFORE].sum(1)
        roots[rows] = np.round(255 * np.sqrt(classes / np.maximum(counts[rows, None, None], 1)))
    np.save(folder / "counts.npy", counts)
    np.save(folder / "classes.npy", roots)
    np.save(folder / "leads.npy", np.where(tally.leaders > 0, tally.leads, 0))
