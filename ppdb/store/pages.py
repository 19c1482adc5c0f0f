"""Checking a database's pages before LMDB reads them, since LMDB trusts its file and a bad page can kill the process.

A page is checked the first time that a lookup needs it: against its CRC if the file has them, and always for
offsets that lead outside it. The layouts are those of lmdb's mdb.c, on a 64-bit little-endian machine.
"""

import mmap
import struct
import zlib
from bisect import bisect_right
from typing import Any

# A file ends with a CRC-32 for each page, the SHA-256 of all before it, and this mark.
MARK = b"ppdb-sum"
CRC = struct.Struct("<I")
TAIL = 32 + len(MARK)

_MAGIC = struct.pack("<II", 0xBEEFC0DE, 1)
# A header page's page size, main root, last page and transaction.
_HEADER = struct.Struct("<40xI84xQQQ")
# A page's number, kind, and the end of its offsets; a node's size or child, flags, and the length of its key.
_PAGE, _NODE, _NUMBER = struct.Struct("<Q2xHH2x"), struct.Struct("<IHH"), struct.Struct("<Q")
# A table's flags, depth and root.
_TABLE = struct.Struct("<4xHH32xQ")
_BRANCH, _LEAF, _OVERFLOW = 1, 2, 4
_BIG, _SUBTABLE = 1, 2
_NO_PAGE, _MAX_DEPTH = (1 << 64) - 1, 31

# Its key, its first two fields, and the rest of the page after its key.
_Node = tuple[bytes, int, int, memoryview]
# Its keys and its children. A child is the number of a page not yet checked, a branch, or None if all of it is sound.
# A plain tuple is quicker to walk than a named one.
_Branch = tuple[list[bytes], list[Any]]


class Damage(ValueError):
    """The file is not as it was written."""


class CutShort(Damage):
    pass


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

    def tables(self) -> dict[bytes, "Tree"]:
        """Every named table. Their list is checked whole."""
        found = {}
        waiting = [] if self._main == _NO_PAGE else [self._main]
        seen = set()
        while waiting:
            number = waiting.pop()
            if number in seen:
                raise Damage("its pages form a loop")
            seen.add(number)
            kind, nodes = self._nodes(number)
            for key, low, flags, value in nodes:
                if kind == _BRANCH:
                    waiting.append(low | flags << 32)
                elif flags == _SUBTABLE and low == _TABLE.size <= len(value):
                    found[key] = Tree(self, *_TABLE.unpack_from(value))
        return found

    def branch(self, number: int) -> _Branch:
        kind, nodes = self._nodes(number)
        if kind != _BRANCH:
            raise Damage(f"page {number} is out of place")
        return [node[0] for node in nodes[1:]], [low | flags << 32 for _, low, flags, _ in nodes]

    def check_leaf(self, number: int) -> None:
        """A short script pays this on most lookups. Keys out of order harm nothing, and a checksum would show them."""
        page, kind, offsets = self._offsets(number)
        if kind != _LEAF:
            raise Damage(f"page {number} is out of place")
        if not self.has_sums:
            self._nodes(number)
        room, head = self.size - _NODE.size, _NODE.unpack_from
        for at in offsets:
            size, flags, length = head(page, at)
            if flags or at + length + size > room:
                if flags != _BIG or at + length + _NUMBER.size > room:
                    raise Damage(f"page {number} is malformed")
                self._big_value(_NUMBER.unpack_from(page, at + _NODE.size + length)[0], size)

    def leaf(self, number: int) -> list[tuple[bytes, bytes]]:
        """Its keys and values, read without LMDB."""
        page, kind, offsets = self._offsets(number)
        if kind != _LEAF:
            raise Damage(f"page {number} is out of place")
        items, head, start, room = [], _NODE.unpack_from, _NODE.size, self.size
        for at in offsets:
            size, flags, length = head(page, at)
            middle = at + start + length
            if not flags and middle + size <= room:
                value = page[middle : middle + size]
            elif flags == _BIG and middle + _NUMBER.size <= room:
                value = self._big_value(_NUMBER.unpack_from(page, middle)[0], size)
            else:
                raise Damage(f"page {number} is malformed")
            items.append((page[at + start : middle], value))
        return items

    def _big_value(self, first: int, size: int) -> bytes:
        page = self.read(first)
        if _PAGE.unpack_from(page)[:2] != (first, _OVERFLOW):
            raise Damage(f"page {first} is out of place")
        rest = range(first + 1, first + 1 + (_PAGE.size + size - 1) // self.size)
        return b"".join([page, *map(self.read, rest)])[_PAGE.size : _PAGE.size + size]

    def _offsets(self, number: int) -> tuple[bytes, int, tuple[int, ...]]:
        """The page, its kind, and where its nodes begin."""
        page = self.read(number)
        own, kind, end = _PAGE.unpack_from(page)
        count = (end - _PAGE.size) // 2
        fewest = 2 if kind == _BRANCH else 1
        if own != number or kind not in (_BRANCH, _LEAF) or count < fewest or end > self.size:
            raise Damage(f"page {number} is malformed")
        offsets = struct.unpack_from(f"<{count}H", page, _PAGE.size)
        if min(offsets) < end or max(offsets) > self.size - _NODE.size:
            raise Damage(f"page {number} is malformed")
        return page, kind, offsets

    def _nodes(self, number: int) -> tuple[int, list[_Node]]:
        """The page's kind and its nodes."""
        page, kind, offsets = self._offsets(number)
        view = memoryview(page)
        nodes: list[_Node] = []
        before = b""
        for at in offsets:
            low, flags, length = _NODE.unpack_from(page, at)
            key_end = at + _NODE.size + length
            key = page[at + _NODE.size : key_end]
            if key_end > self.size or (nodes and key <= before):
                raise Damage(f"page {number} is malformed")
            nodes.append((key, low, flags, view[key_end:]))
            before = key
        return kind, nodes


class Tree:
    """What has been checked of one table. Threads may share it: at worst two check the same page."""

    def __init__(self, pages: Pages, flags: int, depth: int, root: int) -> None:
        self._pages, self._depth = pages, depth
        self._root_page = root
        self._branches: dict[int, _Branch] = {}
        # Ours are plain B-trees.
        self.is_plain = not flags and depth <= _MAX_DEPTH
        self._top: _Branch = [], [None if root == _NO_PAGE else root]
        self._root: _Branch | None = self._top

    def leaves(self) -> list[int]:
        """The numbers of its leaves, in key order."""
        level = [] if self._root_page == _NO_PAGE else [self._root_page]
        for _ in range(self._depth - 1):
            level = [child for number in level for child in self._pages.branch(number)[1]]
            if len(level) > self._pages.count:
                raise Damage("its pages form a loop")
        return level

    def leaf_of(self, key: bytes) -> int | None:
        """The number of the leaf that would hold the key."""
        number = self._root_page
        for _ in range(self._depth - 1):
            if number not in self._branches:
                self._branches[number] = self._pages.branch(number)
            keys, children = self._branches[number]
            number = children[bisect_right(keys, key)]
        return None if number == _NO_PAGE else number

    def admit(self, key: bytes) -> None:
        """Check the pages that looking up the key reads. This is all that a lookup pays once they are checked."""
        node: Any = self._root
        while type(node) is tuple:
            keys, children = node
            node = children[bisect_right(keys, key)]
        if node is not None:
            self._descend(key)

    def admit_next(self, key: bytes) -> bytes | None:
        """Check the key's leaf and the next, for a cursor. Returns the key at which that one begins."""
        bound = self._descend(key)
        if bound is not None:
            self.admit(bound)
        return bound

    def _descend(self, key: bytes) -> bytes | None:
        node, bound, path = self._top, None, []
        while node:
            keys, children = node
            place = bisect_right(keys, key)
            path.append((children, place))
            if place < len(keys):
                bound = keys[place]
            if type(child := children[place]) is int:
                check = self._pages.check_leaf if len(path) >= self._depth else self._pages.branch
                child = children[place] = check(child)
            node = child
        # A branch that is checked throughout is never walked again.
        below, _ = path.pop()
        while path and below[0] is below[-1] is None and below.count(None) == len(below):
            below, place = path.pop()
            below[place] = None
        self._root = self._top[1][0]
        return bound
