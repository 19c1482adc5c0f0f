"""A database as it was before any corrections, read in little memory so that it can be copied."""

import mmap
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgpack

from ppdb.store import pages
from ppdb.store.reader import META_KEY, META_TABLE, OPPOSITES, ORIGINALS, damaged, mapped, open_store, table_name
from ppdb.store.record_shapes import is_record
from ppdb.store.tree import trees
from ppdb.store.writer import Item

# The tables that a correction changes. A record of `ORIGINALS` has a key's packed value in each, or None.
CHANGING = ("entries", "details", OPPOSITES)
Values = Sequence[bytes | None]
# A mapped page counts as resident until it is dropped, and reading one may map 2 MB around it.
_LEAVES_HELD = 32


class Original:
    """It reads checked pages itself, since those that LMDB has mapped can't be dropped from memory."""

    def __init__(self, path: Path) -> None:
        self.path = str(path)
        open_store(path)  # For its errors: it knows what isn't a database of ours, or is a newer one.
        self._data, _ = mapped(self.path)
        self._leaves_read = 0
        try:
            self._pages = pages.Pages(self._data)
            self._trees = trees(self._pages)
        except pages.Damage as error:
            raise damaged(self.path, error) from None
        self.meta: dict[str, Any] = msgpack.unpackb(self._value(META_TABLE, META_KEY))
        self._originals = {lang: self._read_originals(lang) for lang in self.meta["languages"]}

    def close(self) -> None:
        self._data.close()

    def _read_originals(self, lang: str) -> dict[bytes, Values]:
        return {key: self.unpacked(ORIGINALS, value) for key, value in self.items(ORIGINALS, lang)}

    def unpacked(self, kind: str, packed: bytes) -> Any:
        try:
            record = msgpack.unpackb(packed)
            if self._pages.has_sums or is_record(kind, record):
                return record
            raise pages.Damage("a record is malformed")
        except ValueError as error:
            raise damaged(self.path, error) from None

    def texts(self, kind: str, items: list[Item]) -> list[Sequence[str]]:
        """Of some entries or opposites. Those with checksums are decoded as one list, which is quicker."""
        if not self._pages.has_sums:
            return [self.unpacked(kind, packed)[0] for _, packed in items]
        header = msgpack.Packer().pack_array_header(len(items))
        return [record[0] for record in self.unpacked(kind, b"".join([header, *map(itemgetter(1), items)]))]

    def get(self, kind: str, lang: str, key: str) -> Any:
        """The decoded entry, details or opposites, or None."""
        packed = self.packed(kind, lang, key.encode("utf-8", "replace"))
        return packed and self.unpacked(kind, packed)

    def packed(self, kind: str, lang: str, key: bytes) -> bytes | None:
        if restored := self._originals[lang].get(key):
            return restored[CHANGING.index(kind)]
        return self._value(table_name(kind, lang), key)

    def items(self, kind: str, lang: str, changed: Mapping[bytes, Values] | None = None) -> Iterator[Item]:
        """A table's keys and packed values in order, but for what has `changed`. One that the file lacks is empty."""
        leaves = self._leaves(table_name(kind, lang))
        if kind in CHANGING:
            place = CHANGING.index(kind)
            values = {key: one[place] for key, one in {**self._originals[lang], **(changed or {})}.items()}
            leaves = _patched(leaves, values)
        return chain.from_iterable(leaves)

    def pairs(self, lang: str) -> int:
        """How many paraphrases the language had."""
        count = self.meta["languages"][lang]["pairs"]
        for key, (entry, _, _) in self._originals[lang].items():
            count += self.length(entry) - self.length(self._value(table_name("entries", lang), key))
        return count

    def length(self, entry: bytes | None) -> int:
        return len(self.unpacked("entries", entry)[0]) if entry else 0

    def _value(self, table: bytes, key: bytes) -> bytes | None:
        try:
            number = self._trees[table].leaf_of(key) if table in self._trees else pages.NO_PAGE
            if number == pages.NO_PAGE:
                return None
            self._count_leaf()
            return self._pages.value(number, key)
        except pages.Damage as error:
            raise damaged(self.path, error) from None

    def _leaves(self, table: bytes) -> Iterator[list[Item]]:
        try:
            yield from map(self._leaf, self._trees[table].leaves() if table in self._trees else ())
        except pages.Damage as error:
            raise damaged(self.path, error) from None

    def _leaf(self, number: int) -> list[Item]:
        self._count_leaf()
        return self._pages.leaf(number)

    def _count_leaf(self) -> None:
        self._leaves_read += 1
        if self._leaves_read % _LEAVES_HELD == 0 and hasattr(mmap, "MADV_DONTNEED"):
            self._data.madvise(mmap.MADV_DONTNEED)


def _patched(leaves: Iterator[list[Item]], values: dict[bytes, bytes | None]) -> Iterator[list[Item]]:
    """With these values put in, where None deletes. Most leaves have none of their keys, and pass untouched."""
    keys, start = sorted(values), 0
    for leaf in leaves:
        end = bisect_right(keys, leaf[-1][0], start)
        if end > start:
            merged = dict(leaf) | {key: values[key] for key in keys[start:end]}
            leaf = sorted((key, value) for key, value in merged.items() if value)
            start = end
        yield leaf
    yield [(key, value) for key in keys[start:] if (value := values[key])]
