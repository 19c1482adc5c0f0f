"""MessagePack for whole columns. Each function gives one packed value for each row, as `msgpack.packb` would."""

import msgpack
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.runtime.groups import by_equality
from ppdb.builders.runtime.ragged import python_texts

# The first byte of a float of each size.
_FLOAT_MARKS = {4: 0xCA, 8: 0xCB}


def values(column: np.ndarray | pa.Array | pa.ChunkedArray) -> pa.Array:
    """Texts, whole numbers or truths."""
    groups, distinct = by_equality(pa.array(column) if isinstance(column, np.ndarray) else column)
    return pa.array(map(msgpack.Packer().pack, python_texts(distinct)), pa.binary()).take(groups.of_rows)


def floats(column: np.ndarray) -> pa.Array:
    """In the column's own precision."""
    packed = np.empty(len(column), [("mark", "u1"), ("number", column.dtype.newbyteorder(">"))])
    packed["mark"], packed["number"] = _FLOAT_MARKS[column.itemsize], column
    rows = pa.Array.from_buffers(pa.binary(packed.itemsize), len(packed), [None, pa.py_buffer(packed.tobytes())])
    return rows.cast(pa.binary())


def lists(packed: pa.Array | pa.ChunkedArray, starts: np.ndarray) -> pa.Array:
    """A list of the packed values from each start to the next."""
    items = packed.combine_chunks() if isinstance(packed, pa.ChunkedArray) else packed
    lengths, packer = np.diff(starts), msgpack.Packer()
    headers = pa.array(map(packer.pack_array_header, range(lengths.max(initial=0) + 1)), pa.binary())
    bodies = pc.binary_join(pa.ListArray.from_arrays(starts.astype(np.int32), items), b"")
    return pc.binary_join_element_wise(headers.take(lengths), bodies, b"")


def tuples(*packed: pa.Array) -> pa.Array:
    """A list of one packed value from each column."""
    return pc.binary_join_element_wise(msgpack.Packer().pack_array_header(len(packed)), *packed, b"")
