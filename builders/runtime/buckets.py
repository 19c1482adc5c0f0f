"""Sorting and grouping more rows than fit in memory, on any number of machines.

Each task of one step deals its rows into buckets, which are ranges of a key, and writes them as one file. Each task of
the next gathers one bucket from all those files. No result depends on where the ranges are cut.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from ppdb.builders.runtime.ragged import Ragged, from_texts, starts_of
from ppdb.kernels import kernel

# About how many rows a bucket has. Equal keys are never split, so it can have more.
ROWS = 400_000
# How many rows of a bucket are looked at to place its bounds.
_SAMPLED = 200
_FORMAT = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
_READING = pa.ipc.IpcReadOptions(use_threads=False)


class Ranges:
    """Buckets of numbers. `bounds` has the least number of each but the first."""

    def __init__(self, bounds: np.ndarray) -> None:
        self.bounds = bounds

    @classmethod
    def from_samples(cls, samples: Sequence[np.ndarray]) -> "Ranges":
        """Each of `samples` is what `sample` took from some of the rows."""
        ordered = np.sort(np.concatenate([np.zeros(0, np.uint64), *samples]))
        per_bucket = ROWS // _step()
        return cls(np.unique(ordered[per_bucket::per_bucket]))

    @classmethod
    def dividing(cls, numbers: np.ndarray, rows: int) -> "Ranges":
        """For about `rows` rows whose numbers are spread as these are."""
        count = rows // ROWS + 1 if len(numbers) else 1
        return cls(np.unique(np.sort(numbers)[np.arange(1, count) * len(numbers) // count]))

    @classmethod
    def of_hashes(cls, rows: int, bits: int) -> "Ranges":
        count = rows // ROWS + 1
        return cls(np.arange(1, count) * ((1 << bits) // count))

    def __len__(self) -> int:
        return len(self.bounds) + 1

    def buckets(self, numbers: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.bounds, numbers, "right")

    def deal(self, path: Path, table: pa.Table, numbers: np.ndarray) -> None:
        deal(path, table, self.buckets(numbers), len(self))


def _step() -> int:
    return max(ROWS // _SAMPLED, 1)


def sample(table: pa.Table) -> pa.Table:
    return table.take(np.arange(0, len(table), _step()))


def prefixes(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Each text's first eight bytes as a number, so that ranges of those numbers are ranges of the texts."""
    return _prefixes(from_texts(texts))


@kernel
def _prefixes(texts: Ragged) -> np.ndarray:
    found = np.zeros(len(texts.starts) - 1, np.uint64)
    for n in range(len(found)):
        start, end = texts.starts[n], texts.starts[n + 1]
        for place in range(min(end - start, 8)):
            found[n] |= np.uint64(texts.values[start + place]) << np.uint64(56 - 8 * place)
    return found


def deal(path: Path, table: pa.Table, buckets: np.ndarray, count: int) -> None:
    """Write each row in its bucket, from 0 to `count`. A bucket's rows keep their order."""
    # NumPy sorts 16 bits or fewer in linear time.
    order = np.argsort(buckets.astype(np.min_scalar_type(count)), kind="stable")
    rows = pa.record_batch([column.combine_chunks() for column in table.columns], schema=table.schema)
    with pa.ipc.new_file(str(path), table.schema, options=_FORMAT) as file:
        for start, end in pairwise(starts_of(np.bincount(buckets, minlength=count))):
            file.write_batch(rows.take(order[start:end]))


def gather(paths: Sequence[Path], bucket: int) -> pa.Table:
    """One bucket's rows, in the order of the files."""
    batches = []
    for path in paths:
        with pa.OSFile(str(path)) as file:
            batches.append(pa.ipc.open_file(file, options=_READING).get_batch(bucket))
    return pa.Table.from_batches(batches).combine_chunks()
