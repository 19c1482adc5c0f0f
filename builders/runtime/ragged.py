"""Lists of lists as two flat arrays, the shape that both Parquet and the kernels take."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


class Ragged(NamedTuple):
    """Row n is `values[starts[n]:starts[n + 1]]`."""

    values: np.ndarray
    starts: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def row(self, number: int) -> np.ndarray:
        return self.values[self.starts[number] : self.starts[number + 1]]

    def mapped(self, table: np.ndarray) -> "Ragged":
        return Ragged(table[self.values], self.starts)

    def arrow(self) -> pa.Array:
        return pa.LargeListArray.from_arrays(self.starts, self.values)


def starts_of(lengths: Any) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def from_rows(rows: Sequence[Any]) -> Ragged:
    return Ragged(np.fromiter(chain.from_iterable(rows), np.int32), starts_of([len(row) for row in rows]))


def from_arrow(column: pa.ChunkedArray) -> Ragged:
    """A null row becomes an empty one."""
    lists = column.combine_chunks()
    return Ragged(np.array(lists.flatten()), starts_of(lists.value_lengths().fill_null(0).to_numpy()))


def from_strings(strings: Sequence[str]) -> Ragged:
    """Rows of UTF-8 bytes."""
    encoded = [string.encode() for string in strings]
    return Ragged(np.frombuffer(bytearray().join(encoded), np.uint8), starts_of(list(map(len, encoded))))


def from_texts(texts: pa.Array | pa.ChunkedArray) -> Ragged:
    """The same for Arrow's strings."""
    whole = (texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts).cast(pa.large_binary())
    _, starts, values = whole.buffers()
    starts = np.frombuffer(starts, np.int64, len(whole) + 1, 8 * whole.offset) if len(whole) else np.zeros(1, np.int64)
    return Ragged(np.frombuffer(values or b"", np.uint8).copy(), starts.copy())


def python_texts(texts: pa.Array | pa.ChunkedArray) -> list[Any]:
    """Several times quicker than `to_pylist`."""
    return texts.to_numpy(zero_copy_only=False).tolist()


def write_table(path: Path, table: pa.Table) -> None:
    """For a file that is read whole. Dictionaries and statistics would take longer to make than they save."""
    pq.write_table(table, path, compression="zstd", use_dictionary=False, write_statistics=False)


def read_table(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    """One Parquet file. Up to pyarrow 22, `pq.read_table` takes a folder such as `src=x/` in its path for a column."""
    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)


def read_matching(path: Path, filters: Any, columns: Sequence[str] | None = None) -> pa.Table:
    """The rows of one Parquet file that pass pyarrow's `filters`."""
    return pq.read_table(path, columns=columns, filters=filters, partitioning=None)


def read_ragged(path: Path, *columns: str) -> list[Ragged]:
    table = read_table(path, columns)
    return [from_arrow(table[column]) for column in columns]


def write_ragged(path: Path, **columns: Ragged) -> None:
    pq.write_table(pa.table({name: column.arrow() for name, column in columns.items()}), path, compression="zstd")
