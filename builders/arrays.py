"""Arrays and string tables in a stage's folder, written in batches and read memory-mapped."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import duckdb
import numpy as np
import pyarrow as pa

_BATCH_ROWS = 1 << 18


class Arrays:
    """A folder's `.npy` and `.arrow` files by name. It pickles as its path."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._mapped: dict[str, np.ndarray] = {}

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return type(self), (self.folder,)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._mapped:
            self._mapped[name] = np.asarray(np.load(self.folder / f"{name}.npy", "r"))
        return self._mapped[name]

    def strings(self, table: str, column: str, rows: np.ndarray | range) -> list[str]:
        batches = pa.ipc.open_file(pa.memory_map(str(self.folder / f"{table}.arrow"))).read_all()[column]
        if isinstance(rows, range):
            return batches.slice(rows.start, len(rows)).to_pylist()
        # Taking from all the batches at once would copy them into one.
        distinct, places = np.unique(rows, return_inverse=True)
        found, first = [], 0
        for batch in batches.chunks:
            inside = distinct[slice(*np.searchsorted(distinct, [first, first + len(batch)]))]
            found += batch.take(inside - first).to_pylist()
            first += len(batch)
        return np.array(found, object)[places].tolist()


def save_parts(path: Path, parts: Iterable[np.ndarray]) -> None:
    """Save the concatenation of one or more arrays without holding it."""
    with open(path, "wb") as file:
        writer = _NpyWriter(file)
        for part in parts:
            writer.append(part)


class _NpyWriter:
    """NumPy leaves room in a header for the first dimension to grow, so it can be rewritten in place."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.rows = file, 0

    def append(self, part: np.ndarray) -> None:
        self.rows += len(part)
        header = {**np.lib.format.header_data_from_array_1_0(part), "fortran_order": False}
        self.file.seek(0)
        np.lib.format.write_array_header_1_0(self.file, {**header, "shape": (self.rows, *part.shape[1:])})
        self.file.seek(0, 2)
        self.file.write(part.tobytes())


def save_columns(
    sql: duckdb.DuckDBPyConnection, source: str, folder: Path, arrays: Mapping[str, str | list[str]]
) -> None:
    """Save SQL expressions over `source` as arrays. A list of expressions becomes a matrix."""
    groups = {name: [spec] if isinstance(spec, str) else spec for name, spec in arrays.items()}
    selected = ", ".join(f"{term} AS {name}_{n}" for name, terms in groups.items() for n, term in enumerate(terms))
    reader = sql.sql(f"SELECT {selected} FROM {source}").to_arrow_reader(_BATCH_ROWS)
    with ExitStack() as stack:
        writers = {name: _NpyWriter(stack.enter_context(open(folder / f"{name}.npy", "wb"))) for name in groups}
        for batch in chain([pa.RecordBatch.from_pylist([], reader.schema)], reader):
            for name, terms in groups.items():
                columns = [batch[f"{name}_{n}"].to_numpy() for n in range(len(terms))]
                writers[name].append(columns[0] if isinstance(arrays[name], str) else np.stack(columns, 1))


def save_table(sql: duckdb.DuckDBPyConnection, query: str, path: Path) -> None:
    reader = sql.sql(query).to_arrow_reader(_BATCH_ROWS)
    with pa.ipc.new_file(str(path), reader.schema) as writer:
        for batch in reader:
            writer.write_batch(batch)
