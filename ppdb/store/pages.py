"""Checking a database's pages before LMDB reads them, since LMDB trusts its file and a bad page can kill the process.

A page is checked against its CRC if the file has them, and always for offsets that lead outside it. tree.py decides
when. The layouts are those of lmdb's mdb.c, on a 64-bit little-endian machine.
"""

import mmap
import struct
import zlib
from collections.abc import Sequence
from operator import lt
from typing import NamedTuple

# A file ends with a CRC-32 for each page, the SHA-256 of all before it, and this mark.
MARK = b"ppdb-sum"
CRC = struct.Struct("<I")
TAIL = 32 + len(MARK)

_MAGIC = struct.pack("<II", 0xBEEFC0DE, 1)
# A header page's page size, main root, last page and transaction.
_HEADER = struct.Struct("<40xI84xQQQ")
# A page's number, kind, and the end of its offsets; a node's size or child, flags, and the length of its key.
_PAGE, _NODE, _NUMBER = struct.Struct("<Q2xHH2x"), struct.Struct("<IHH"), struct.Struct("<Q")
# The fields of a `Table`.
_TABLE = struct.Struct("<4xHH8xQ16xQ")
_BRANCH, _LEAF, _OVERFLOW = 1, 2, 4
_BIG, _SUBTABLE = 1, 2
NO_PAGE = (1 << 64) - 1

# Its children's page numbers, and the keys at which the second and later ones begin.
Branch = tuple[list[int], list[bytes]]


class Table(NamedTuple):
    """What the file says of a table."""

    flags: int
    depth: int
    leaf_count: int
    root: int


class Damage(ValueError):
    """The file is not as it was written."""


class CutShort(Damage):
    pass


def _malformed(number: int) -> Damage:
    return Damage(f"page {number} is malformed")


def is_lmdb(data: bytes | mmap.mmap) -> bool:
    return data[16:24] == _MAGIC


class Pages:
    def __init__(self, data: mmap.mmap) -> None:
        self._data, self.has_sums = data, data[-len(MARK) :] == MARK
        if len(data) < _HEADER.size:
            raise CutShort(f"{len(data):,} bytes")
        self.size = _HEADER.unpack_from(data)[0]
        if self.size not in (1 << n for n in range(9, 17)):
            raise Damage("its header is wrong")
        if len(data) < 2 * self.size:
            raise CutShort(f"{len(data):,} bytes")
        headers = [_HEADER.unpack_from(data, n * self.size) for n in range(2)]
        size, self._main, last, _ = max(headers, key=lambda header: header[-1])
        self.count = last + 1
        if size != self.size or self.count < 2 or not is_lmdb(data[self.size : self.size + 24]):
            raise Damage("its header is wrong")
        if len(data) < self.count * self.size:
            raise CutShort(f"{len(data):,} of {self.count * self.size:,} bytes")
        if self.has_sums and len(data) != self.count * (self.size + CRC.size) + TAIL:
            raise Damage("its length is wrong")
        self.read(0), self.read(1)

    def read(self, number: int) -> bytes:
        if number >= self.count:
            raise Damage("a page is outside the file")
        page = self._data[number * self.size : (number + 1) * self.size]
        at = self.count * self.size + number * CRC.size
        if self.has_sums and zlib.crc32(page) != CRC.unpack_from(self._data, at)[0]:
            raise Damage(f"page {number} fails its checksum")
        return page

    def tables(self) -> dict[bytes, Table]:
        """Every named table. Their list is checked whole."""
        found = {}
        waiting = [] if self._main == NO_PAGE else [self._main]
        seen = set()
        while waiting:
            number = waiting.pop()
            if number in seen:
                raise Damage("its pages form a loop")
            seen.add(number)
            if _PAGE.unpack_from(self.read(number))[1] == _BRANCH:
                waiting += self.branch(number)[0]
                continue
            page, offsets = self._offsets(number, _LEAF)
            keys, _ = self._ordered_nodes(number, page, offsets)
            for at, key in zip(offsets, keys):
                size, flags, length = _NODE.unpack_from(page, at)
                value = page[at + _NODE.size + length :]
                if flags == _SUBTABLE and size == _TABLE.size <= len(value):
                    found[key] = Table(*_TABLE.unpack_from(value))
        return found

    def branch(self, number: int) -> Branch:
        keys, children = self._ordered_nodes(number, *self._offsets(number, _BRANCH))
        return children, keys[1:]

    def check_leaf(self, number: int) -> None:
        """So that LMDB may read it. Keys out of order harm nothing, and a checksum would show them."""
        page, offsets = self._offsets(number, _LEAF)
        if not self.has_sums:
            self._ordered_nodes(number, page, offsets)
        room, head = self.size - _NODE.size, _NODE.unpack_from
        try:
            for at in offsets:
                size, flags, length = head(page, at)
                if flags or at + length + size > room:
                    # It has pages of its own, or is malformed.
                    self._item(number, page, at)
        except struct.error:
            raise _malformed(number) from None

    def value(self, number: int, key: bytes) -> bytes | None:
        """A key's value in a leaf, read without LMDB. It checks only the nodes that a binary search meets."""
        page, offsets = self._offsets(number, _LEAF)
        low, high, start = 0, len(offsets), _NODE.size
        try:
            while low < high:
                middle = (low + high) // 2
                at = offsets[middle]
                found = page[at + start : at + start + _NODE.unpack_from(page, at)[2]]
                if found < key:
                    low = middle + 1
                elif found > key:
                    high = middle
                else:
                    return self._item(number, page, at)[1]
        except struct.error:
            raise _malformed(number) from None
        return None

    def leaf(self, number: int) -> list[tuple[bytes, bytes]]:
        """Its keys and values, read without LMDB."""
        page, offsets = self._offsets(number, _LEAF)
        self._check_offsets(number, offsets)
        return [self._item(number, page, at) for at in offsets]

    def _item(self, number: int, page: bytes, at: int) -> tuple[bytes, bytes]:
        size, flags, length = _NODE.unpack_from(page, at)
        key_end = at + _NODE.size + length
        key = page[key_end - length : key_end]
        if not flags and key_end + size <= self.size:
            return key, page[key_end : key_end + size]
        if flags == _BIG and key_end + _NUMBER.size <= self.size:
            return key, self._big_value(_NUMBER.unpack_from(page, key_end)[0], size)
        raise _malformed(number)

    def _big_value(self, first: int, size: int) -> bytes:
        page = self.read(first)
        if _PAGE.unpack_from(page)[:2] != (first, _OVERFLOW):
            raise Damage(f"page {first} is out of place")
        rest = range(first + 1, first + 1 + (_PAGE.size + size - 1) // self.size)
        return b"".join([page, *map(self.read, rest)])[_PAGE.size : _PAGE.size + size]

    def _offsets(self, number: int, kind: int) -> tuple[bytes, Sequence[int]]:
        """A page of this kind, and where its nodes begin."""
        page = self.read(number)
        own, own_kind, end = _PAGE.unpack_from(page)
        if own != number or own_kind != kind:
            raise Damage(f"page {number} is out of place")
        count = (end - _PAGE.size) // 2
        if count < (2 if kind == _BRANCH else 1) or end > self.size:
            raise _malformed(number)
        return page, memoryview(page)[_PAGE.size : _PAGE.size + 2 * count].cast("H")

    def _check_offsets(self, number: int, offsets: Sequence[int]) -> None:
        if min(offsets) < _PAGE.size + 2 * len(offsets) or max(offsets) > self.size - _NODE.size:
            raise _malformed(number)

    def _ordered_nodes(self, number: int, page: bytes, offsets: Sequence[int]) -> tuple[list[bytes], list[int]]:
        """The nodes' keys, which must be in order, and the children that they name if the page is a branch."""
        self._check_offsets(number, offsets)
        keys, children = [], []
        start, room, head = _NODE.size, self.size, _NODE.unpack_from
        for at in offsets:
            low, high, length = head(page, at)
            key_end = at + start + length
            if key_end > room:
                raise _malformed(number)
            keys.append(page[at + start : key_end])
            children.append(low | high << 32)
        if not all(map(lt, keys, keys[1:])):
            raise _malformed(number)
        return keys, children
