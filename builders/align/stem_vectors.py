"""What the encoder knows of the pairs that it didn't see: a vector for each stem, averaged over those that it did."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.corpus.bitext import SIDES
from ppdb.builders.rank.cosines import cosines
from ppdb.builders.runtime.arrays import Appender, Arrays
from ppdb.builders.runtime.groups import by_number
from ppdb.builders.runtime.ragged import read_table

# The column of a chunk of the encoder's results that has each side's words. They are all in its first row.
COLUMNS = [f"{side}_words" for side in SIDES]


def words_column(words: Sequence[str], counts: np.ndarray, vectors: np.ndarray, rows: int) -> pa.Array:
    packed = pa.FixedSizeListArray.from_arrays(_as_bytes(vectors).ravel(), vectors.shape[1])
    found = pa.StructArray.from_arrays([pa.array(words, pa.string()), counts, packed], ["text", "count", "vector"])
    return pa.ListArray.from_arrays([0, *[len(words)] * rows], found)


def _as_bytes(vectors: np.ndarray) -> np.ndarray:
    """Only their directions are kept."""
    return np.round(vectors * (127 / np.abs(vectors).max(1, keepdims=True, initial=1e-9))).astype(np.int8)


def save_stem_vectors(folder: Path, chunks: Sequence[Path], vocabularies: Sequence[Arrays]) -> None:
    """Each side's array has the row of `vectors` for each stem. Row 0 is all zeros, for those that weren't seen."""
    folder.mkdir(exist_ok=True)
    with Appender(folder) as files:
        for side, column, vocabulary in zip(SIDES, COLUMNS, vocabularies):
            stems, vectors = _averaged(chunks, column, vocabulary)
            if not files.rows("vectors"):
                files.add(vectors=np.zeros((1, vectors.shape[1]), np.int8))
            rows = np.zeros(len(vocabulary["stems_counts"]), np.int32)
            rows[stems] = files.rows("vectors") + np.arange(len(stems))
            files.add(**{side: rows}, vectors=_as_bytes(vectors))


def _averaged(chunks: Sequence[Path], column: str, vocabulary: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """The stems that were seen, and their vectors less that of the side's average token."""

    def words_of(chunk: Path) -> pa.StructArray:
        return pc.list_flatten(read_table(chunk, [column])[column]).combine_chunks()

    texts = pa.chunked_array([words_of(chunk).field("text") for chunk in chunks])
    stems = vocabulary["stems"][vocabulary.rows_of("types", "text", texts)]
    groups = by_number(stems)
    width = words_of(chunks[0]).field("vector").type.list_size
    sums, counts, first = np.zeros((groups.size, width), np.float32), np.zeros(groups.size, np.float32), 0
    for words in map(words_of, chunks):
        vectors = words.field("vector").flatten().to_numpy().reshape(-1, width).astype(np.float32)
        weights, rows = words.field("count").to_numpy(), groups.of_rows[first : first + len(words)]
        vectors *= (weights / np.maximum(np.linalg.norm(vectors, axis=1), 1))[:, None]
        for row, vector in zip(rows, vectors):
            sums[row] += vector
        counts += np.bincount(rows, weights, groups.size)
        first += len(words)
    centre = sums.sum(0) / max(counts.sum(), 1)
    sums /= counts[:, None]
    sums -= centre
    return stems[groups.any_row()], sums


class Likeness(NamedTuple):
    """Gives the factor on the lexical probability of each pair of stems."""

    folder: Path
    power: float
    bias: float

    def __call__(self, src: np.ndarray, trg: np.ndarray) -> np.ndarray:
        saved = Arrays(self.folder)
        firsts, seconds = saved[SIDES[0]][src], saved[SIDES[1]][trg]
        known = np.flatnonzero((firsts > 0) & (seconds > 0))
        factors = np.ones(len(src), np.float32)
        factors[known] = np.exp(self.power * cosines(saved["vectors"], firsts[known], seconds[known]) + self.bias)
        return factors
