"""Arrays and string tables in a stage's folder, written in batches and read memory-mapped."""

import math
import mmap
import os
from collections import Counter
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.runtime.groups import by_equality
from ppdb.builders.runtime.ragged import python_texts, starts_of

_BATCH_ROWS = 1 << 18


class Arrays:
    """A folder's `.npy` and `.arrow` files by name. It pickles and copies as its path.

    Arrow maps them, since a map of Python's keeps a file open, and a build has thousands of these objects.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._mapped: dict[str, np.ndarray] = {}
        self._tables: dict[str, pa.Table] = {}

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return type(self), (self.folder,)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._mapped:
            with pa.memory_map(str(self.folder / f"{name}.npy")) as file:
                np.lib.format.read_magic(file)
                shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
                data = file.read_buffer()
            flat = np.frombuffer(data, dtype) if len(data) else np.zeros(math.prod(shape), dtype)
            flat.flags.writeable = False
            self._mapped[name] = flat.reshape(shape, order="F" if is_fortran else "C")
        return self._mapped[name]

    def table(self, name: str) -> pa.Table:
        if name not in self._tables:
            with pa.memory_map(str(self.folder / f"{name}.arrow")) as file:
                self._tables[name] = pa.ipc.open_file(file).read_all()
        return self._tables[name]

    def strings(self, table: str, column: str, rows: np.ndarray | range) -> list[str]:
        batches = self.table(table)[column]
        if isinstance(rows, range):
            return python_texts(batches.slice(rows.start, len(rows)))
        distinct, places = np.unique(rows, return_inverse=True)
        return self.texts(table, column, distinct).to_numpy()[places].tolist()

    def texts(self, table: str, column: str, ordered: np.ndarray) -> pa.ChunkedArray:
        """The same as Arrow's, for rows that are in order. Taking from all the batches at once would copy them."""
        batches = self.table(table)[column]
        firsts = starts_of([len(batch) for batch in batches.chunks])
        parts = np.split(ordered, np.searchsorted(ordered, firsts[1:]))
        taken = [batch.take(some - first) for batch, some, first in zip(batches.chunks, parts, firsts) if len(some)]
        return pa.chunked_array(taken, batches.type)

    def rows_of(self, table: str, column: str, texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """The row that has each text, or -1. The column is searched for them, since an index of it could be large."""
        groups, distinct = by_equality(texts)
        rows = np.full(groups.size, -1, np.int32)
        first = 0
        for batch in self.table(table)[column].chunks:
            places = pc.index_in(batch, distinct).fill_null(-1).to_numpy()
            rows[places[places >= 0]] = first + np.flatnonzero(places >= 0)
            first += len(batch)
        return rows[groups.of_rows]


class Appender:
    """Writes a folder's arrays and string tables a piece at a time. Use it as a context manager."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stack = ExitStack()
        self._files: dict[str, Any] = {}
        self._tables: dict[str, Any] = {}
        # The rows of each table that wait for more, since a reader pays for each batch.
        self._waiting: dict[str, pa.Table] = {}
        self._rows: Counter[str] = Counter()
        self._bytes: Counter[str] = Counter()
        self._ends: Counter[str] = Counter()

    def __enter__(self) -> "Appender":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._stack:
            for name in list(self._waiting):
                self._write_waiting(name)

    @property
    def paths(self) -> list[Path]:
        return [self.folder / f"{name}{'.arrow' if name in self._tables else '.npy'}" for name in self._rows]

    def rows(self, name: str) -> int:
        return self._rows[name]

    def add(self, **parts: np.ndarray) -> None:
        """NumPy leaves room in a header for the first dimension to grow, so it is rewritten in place.

        An array that has only zeros, as a dictionary's columns do in a build without one, is left as a bare header.
        """
        for name, part in parts.items():
            if name not in self._files:
                self._files[name] = self._stack.enter_context((self.folder / f"{name}.npy").open("wb"))
            file = self._files[name]
            self._rows[name] += len(part)
            header = {**np.lib.format.header_data_from_array_1_0(part), "fortran_order": False}
            file.seek(0)
            np.lib.format.write_array_header_1_0(file, {**header, "shape": (self._rows[name], *part.shape[1:])})
            start, data = file.tell(), part.tobytes()
            if file.seek(0, os.SEEK_END) > start or data != bytes(len(data)):
                file.seek(start + self._bytes[name])
                file.write(data)
            self._bytes[name] += len(data)

    def add_starts(self, name: str, lengths: np.ndarray) -> None:
        """Extend the starts of a ragged array by rows of these lengths."""
        starts = self._ends[name] + starts_of(lengths)
        self._ends[name] = starts[-1]
        if name in self._files:
            # The first start is already there, as the end of the last row.
            starts = starts[1:]
        self.add(**{name: starts})

    def add_part(self, arrays: dict[str, np.ndarray]) -> None:
        """As `add`, but an array whose name ends in `lengths` extends the `starts` of that name."""
        for name, part in arrays.items():
            if name.endswith("lengths"):
                self.add_starts(name.replace("lengths", "starts"), part)
            else:
                self.add(**{name: part})

    def add_columns(self, sql: duckdb.DuckDBPyConnection, source: str, **arrays: str | list[str]) -> None:
        """Append SQL expressions over `source`. A list of expressions becomes a matrix."""
        groups = {name: [spec] if isinstance(spec, str) else spec for name, spec in arrays.items()}
        selected = ", ".join(f"{term} AS {name}_{n}" for name, terms in groups.items() for n, term in enumerate(terms))
        reader = sql.sql(f"SELECT {selected} FROM {source}").to_arrow_reader(_BATCH_ROWS)
        for batch in chain([pa.RecordBatch.from_pylist([], reader.schema)], reader):
            for name, terms in groups.items():
                columns = [batch[f"{name}_{n}"].to_numpy() for n in range(len(terms))]
                self.add(**{name: columns[0] if isinstance(arrays[name], str) else np.stack(columns, 1)})

    def add_table(self, sql: duckdb.DuckDBPyConnection, name: str, query: str) -> None:
        reader = sql.sql(query).to_arrow_reader(_BATCH_ROWS)
        for batch in chain([reader.schema.empty_table()], reader):
            self.add_rows(name, batch)

    def add_rows(self, name: str, rows: pa.Table | pa.RecordBatch) -> None:
        if name not in self._tables:
            writer = pa.ipc.new_file(str(self.folder / f"{name}.arrow"), rows.schema)
            self._tables[name] = self._stack.enter_context(writer)
        self._rows[name] += len(rows)
        earlier = [self._waiting[name]] if name in self._waiting else []
        self._waiting[name] = pa.concat_tables([*earlier, pa.table(rows)])
        if len(self._waiting[name]) >= _BATCH_ROWS:
            self._write_waiting(name)

    def _write_waiting(self, name: str) -> None:
        rows = self._waiting.pop(name)
        if len(rows):
            self._tables[name].write(rows.combine_chunks())


def save_arrays(path: Path, **arrays: Any) -> None:
    """Several arrays as one file, for a task's output: their names and then each, in NumPy's format, end to end."""
    with open(path, "wb") as file:
        for array in (list(arrays), *arrays.values()):
            np.save(file, np.asarray(array, order="C"), allow_pickle=False)
            file.write(bytes(_padding(file.tell())))


def load_named(path: Path) -> dict[str, np.ndarray]:
    """The arrays are mapped, where those of `np.savez` would be copied and summed.

    Saving and loading 80 MB took 45 and 0.3 ms this way; 72 and 97 ms with safetensors, which copies; and 65 and 4 ms
    with Arrow IPC, whose arrays are flat and read-only.
    """
    with open(path, "rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        arrays = []
        while file.tell() < len(mapped):
            np.lib.format.read_magic(file)
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            array = np.frombuffer(mapped, dtype, math.prod(shape), file.tell()).reshape(shape)
            arrays.append(array)
            file.seek(array.nbytes + _padding(array.nbytes), os.SEEK_CUR)
    names, *contents = arrays
    return dict(zip(names.tolist(), contents))


def _padding(size: int) -> int:
    """Each array starts at a multiple of 64 bytes."""
    return -size % 64


def load_arrays(path: Path, *names: str) -> list[np.ndarray]:
    arrays = load_named(path)
    return [arrays[name] for name in names]


def is_in(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin` for a sorted table, which may be large and mapped."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered[np.searchsorted(ordered, values, "right") - 1] == values
