"""Sorting and grouping more rows than fit in memory, on any number of machines.

Each task of one step deals its rows into buckets, which are ranges of a key, and writes them as one file. Each task of
the next gathers one bucket from all those files. No result depends on where the ranges are cut.

That takes files times buckets reads, and both grow with the corpus. So where there are many buckets, a file has a
piece for each of a few groups of them, and `regroup` rewrites each group as one file with pieces for its buckets.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppdb.builders.runtime.ragged import Ragged, from_texts, starts_of
from ppdb.builders.runtime.workspace import Workspace
from ppdb.kernels import kernel

# About how many rows a bucket has. Equal keys are never split, so it can have more.
ROWS = 400_000
# How many rows of a bucket are looked at to place its bounds.
_SAMPLED = 200
# With more buckets than the first, a file's pieces are so small that copying the rows again costs less than reading
# them piece by piece. The buckets are then put in no more groups than the second.
MOST_PIECES, GROUPS = 128, 32
# The column that has a row's place among its group's buckets.
_PLACE = "place in group"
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
    def of_hashes(cls, rows: int, bits: int = 64) -> "Ranges":
        """Hashes of 64 bits are unsigned, and shorter ones signed."""
        count = rows // ROWS + 1
        return cls(np.array([(n << bits) // count for n in range(1, count)], np.uint64 if bits == 64 else np.int64))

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
    width = 1 if count <= MOST_PIECES else -(-count // GROUPS)
    if width > 1:
        table = table.append_column(_PLACE, [(buckets % width).astype(np.int32)])
    schema = table.schema.with_metadata({"width": str(width)})
    with pa.ipc.new_file(str(path), schema, options=_FORMAT) as file:
        _write_pieces(file, table, buckets // width, -(-count // width))


def _write_pieces(file: pa.ipc.RecordBatchFileWriter, table: pa.Table, pieces: np.ndarray, count: int) -> None:
    # NumPy sorts 16 bits or fewer in linear time.
    order = np.argsort(pieces.astype(np.min_scalar_type(count)), kind="stable")
    rows = pa.record_batch([column.combine_chunks() for column in table.columns], schema=table.schema)
    for start, end in pairwise(starts_of(np.bincount(pieces, minlength=count))):
        file.write_batch(rows.take(order[start:end]))


class Dealt(NamedTuple):
    """Files to `gather` from. If `width` is 1, each has a piece of every bucket. Else each has `width` buckets."""

    paths: Sequence[Path]
    width: int


def regroup(space: Workspace, paths: Sequence[Path]) -> Dealt:
    """Make the files that `deal` wrote ready to be gathered. Any new files are put beside them."""
    if not paths:
        return Dealt(paths, 1)
    with _opened(paths[0]) as file:
        width, groups = int(file.schema.metadata[b"width"]), file.num_record_batches
    if width == 1:
        return Dealt(paths, 1)
    outputs = [paths[0].with_name(f"{paths[0].name}.group-{group}") for group in range(groups)]
    calls = [(output, paths, group, width) for group, output in enumerate(outputs)]
    space.make("regroup", _split_group, calls, threads=True)
    return Dealt(outputs, width)


def _split_group(output: Path, paths: Sequence[Path], group: int, width: int) -> None:
    """A group may not fit in memory, so it is written in runs, each with a piece for every bucket."""
    with _opened(paths[0]) as first:
        schema = first.schema.remove(first.schema.get_field_index(_PLACE))
    with pa.ipc.new_file(str(output), schema, options=_FORMAT) as file:
        for run in _runs(paths, group):
            _write_pieces(file, run.drop_columns(_PLACE), run[_PLACE].to_numpy(), width)


def _runs(paths: Sequence[Path], group: int) -> Iterator[pa.Table]:
    """The group's rows, about `ROWS` at a time."""
    pieces, rows = [], 0
    for piece in _pieces(paths, group):
        pieces.append(piece)
        rows += len(piece)
        if rows >= ROWS:
            yield pa.Table.from_batches(pieces)
            pieces, rows = [], 0
    if pieces:
        yield pa.Table.from_batches(pieces)


def gather(dealt: Dealt, bucket: int) -> pa.Table:
    """One bucket's rows, in the order of the files that were dealt."""
    if dealt.width == 1:
        pieces = list(_pieces(dealt.paths, bucket))
    else:
        group, place = divmod(bucket, dealt.width)
        with _opened(dealt.paths[group]) as file:
            pieces = [file.get_batch(number) for number in range(place, file.num_record_batches, dealt.width)]
    return pa.Table.from_batches(pieces).replace_schema_metadata().combine_chunks()


def _pieces(paths: Sequence[Path], number: int) -> Iterator[pa.RecordBatch]:
    for path in paths:
        with _opened(path) as file:
            yield file.get_batch(number)


@contextmanager
def _opened(path: Path) -> Iterator[pa.ipc.RecordBatchFileReader]:
    with pa.OSFile(str(path)) as file:
        yield pa.ipc.open_file(file, options=_READING)
