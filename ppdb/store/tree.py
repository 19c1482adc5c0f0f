"""Which of a table's pages a lookup reads, and which of them have been checked.

Checking a whole leaf costs several bare reads, so the first lookup in a leaf reads just its own record, without LMDB.
The second checks the leaf, and LMDB reads it from then on. Once every leaf is checked, a lookup goes straight to LMDB.
"""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse

from ppdb.store.pages import NO_PAGE, Branch, Damage, Pages, Table

_MAX_DEPTH = 31


def trees(pages: Pages) -> dict[bytes, "Tree"]:
    return {name: Tree(pages, table) for name, table in pages.tables().items()}


class Tree:
    """One table. Threads may share it: at worst two check the same page."""

    def __init__(self, pages: Pages, table: Table) -> None:
        self.pages, self._root = pages, table.root
        self._branch_levels = range(table.depth - 1)
        # Ours are plain B-trees.
        self.is_plain = not table.flags and table.depth <= _MAX_DEPTH
        # Whether LMDB may read any of it.
        self.is_checked = table.root == NO_PAGE
        self._branches: dict[int, Branch] = {}
        self._visited: set[int] = set()
        self._checked: set[int] = set()
        # The stored count may be wrong, so it decides only when `_check_ahead` begins.
        self._half = table.leaf_count // 2
        self._every_leaf: set[int] | None = None
        self._ahead: Iterator[int] | None = None

    def leaves(self) -> list[int]:
        """The numbers of its leaves, in key order."""
        level = [] if self._root == NO_PAGE else [self._root]
        for _ in self._branch_levels:
            branches = (self._branches.get(number) or self.pages.branch(number) for number in level)
            level = [child for children, _ in branches for child in children]
            if len(level) > self.pages.count:
                raise Damage("its pages form a loop")
        return level

    def leaf_of(self, key: bytes) -> int:
        """The number of the leaf that would hold the key, or `NO_PAGE` in an empty table."""
        number = self._root
        for _ in self._branch_levels:
            children, keys = self._branches.get(number) or self._read_branch(number)
            number = children[bisect_right(keys, key)]
        return number

    def visit(self, key: bytes) -> int | None:
        """Prepare to look the key up. Returns a leaf to be read by `Pages.value`, or None if LMDB may read it."""
        leaf = self.leaf_of(key)
        if len(self._visited) > self._half:
            self._check_ahead()
        if leaf in self._checked:
            return None
        # With no checksum, only the whole leaf shows whether its keys are in order.
        is_put_off = leaf not in self._visited and self.pages.has_sums
        self._visited.add(leaf)
        if is_put_off:
            return leaf
        self._check(leaf)
        return None

    def admit(self, key: bytes) -> bytes | None:
        """Let a cursor read the key's leaf and the next. Returns the key at which to call this again, if any."""
        if self.is_checked:
            return None
        number, bound = self._root, None
        for _ in self._branch_levels:
            children, keys = self._branches.get(number) or self._read_branch(number)
            place = bisect_right(keys, key)
            number, bound = children[place], keys[place] if place < len(keys) else bound
        self._check(number)
        if bound is not None:
            self._check(self.leaf_of(bound))
        return bound

    def _read_branch(self, number: int) -> Branch:
        branch = self._branches[number] = self.pages.branch(number)
        return branch

    def _check(self, leaf: int) -> None:
        if leaf not in self._checked:
            self.pages.check_leaf(leaf)
            self._visited.add(leaf)
            self._checked.add(leaf)

    def _check_ahead(self) -> None:
        """Check one more leaf, to reach `is_checked`: until then, finding a key's leaf costs over half a bare read.

        It begins when half of the leaves have been visited, so it at most doubles the pages that are read. A damaged
        page stays unchecked, and is an error only in the lookups that need it.
        """
        with suppress(Damage):
            if self._ahead is None:
                # If a branch is damaged, the leaves aren't listed again.
                self._ahead = iter(())
                leaves = self.leaves()
                self._every_leaf, self._ahead = set(leaves), filterfalse(self._checked.__contains__, leaves)
            if (leaf := next(self._ahead, None)) is not None:
                self._check(leaf)
        if self._checked == self._every_leaf:
            self.is_checked = True
