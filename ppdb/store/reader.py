"""Opening and reading a database file. docs/format.md describes what is in it."""

import mmap
import os
import stat
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import lmdb
import msgpack

from ppdb.errors import DamagedError, DatabaseError, summary
from ppdb.io.files import StrPath
from ppdb.store import pages
from ppdb.store.cut import Cut
from ppdb.store.record_shapes import MAX_KEY_BYTES as MAX_KEY_BYTES
from ppdb.store.record_shapes import is_description, is_record
from ppdb.store.tree import Tree, trees

FORMAT = 3
MAX_TABLES = 256
# Each language has a table of each kind.
KINDS = ("entries", "details", "examples", "sentences")
# A database with a cut has this kind too.
OPPOSITES = "opposites"
# A language that was amended has these two.
CORRECTIONS, ORIGINALS = "corrections", "originals"
META_TABLE, META_KEY = b"meta", b"ppdb"

# py-lmdb refuses a second open of one file in a process, so readers share a store. A file is immutable and
# read without locks, which lets a forked child go on using the store that it inherits.
_STORES: "weakref.WeakValueDictionary[tuple[int, int], Store]" = weakref.WeakValueDictionary()
# A store leaves that table before its environment is closed, so the environments are held and closed apart.
_ENVIRONMENTS: dict[tuple[int, int], lmdb.Environment] = {}
# The garbage collector may close an environment in a thread that is opening another.
_opening = threading.RLock()


def _after_fork() -> None:
    global _opening
    _opening = threading.RLock()
    # A child can't open a file again that it inherited open, even after closing it.
    _INHERITED.extend(_STORES.values())


_INHERITED: list["Store"] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class Occurrence(NamedTuple):
    """A phrase at the tokens from `first` to before `last` of a stored sentence."""

    sentence: int
    first: int
    last: int
    pivot: str
    # Equal for sentences that have the same translation. From format 3 it is that sentence's number in its language.
    translation: int
    # The sentence has another form of the phrase.
    inflected: bool


def sentence_key(number: int) -> str:
    return f"{number:012x}"


def table_name(kind: str, lang: str) -> bytes:
    return f"{kind}/{lang}".encode()


def kinds_in(meta: dict[str, Any], lang: str) -> tuple[str, ...]:
    kinds = (*KINDS, OPPOSITES) if meta.get("cut") else KINDS
    is_amended = lang in meta.get(CORRECTIONS, {}).get("languages", ())
    return (*kinds, CORRECTIONS, ORIGINALS) if is_amended else kinds


class _Reader(threading.local):
    """Each thread's own transaction, begun when it first reads. Beginning one costs a fifth of a lookup."""

    def __init__(self, env: lmdb.Environment) -> None:
        self.transaction = env.begin()


class Store:
    """One open file, closed when the last reference goes. LMDB reads no page that hasn't been checked."""

    def __init__(self, path: str, data: mmap.mmap, status: os.stat_result) -> None:
        self.path = path
        self.stamp = (status.st_size, status.st_mtime_ns)
        try:
            if not pages.is_lmdb(data):
                raise pages.Damage("its header is wrong") if data[-len(pages.MARK) :] == pages.MARK else _not_ours(path)
            checked = pages.Pages(data)
            self._ending = data[-pages.TAIL :]
            self._trees = trees(checked)
            self._has_sums = checked.has_sums
            if META_TABLE not in self._trees:
                raise _not_ours(path)
            self.env = lmdb.open(path, subdir=False, readonly=True, lock=False, readahead=False, max_dbs=MAX_TABLES)
        except (pages.Damage, lmdb.Error) as error:
            raise self.damaged(error) from None
        try:
            if not os.path.samestat(status, os.stat(path)):
                raise _Replaced
            self.meta = self._read_meta()
            stored_cut = self.meta.get("cut")
            self.cut = Cut(stored_cut["floor"], stored_cut["margin"]) if stored_cut else None
            self.tables = {
                (kind, lang): self._open_table(table_name(kind, lang))
                for lang in self.meta["languages"]
                for kind in kinds_in(self.meta, lang)
            }
            self._reader = _Reader(self.env)
        except BaseException as error:
            self.env.close()
            if isinstance(error, lmdb.Error | ValueError | KeyError | TypeError):
                raise self.damaged(error) from None
            raise

    def _open_table(self, name: bytes) -> tuple[Any, Tree]:
        if name not in self._trees or not self._trees[name].is_plain:
            raise _not_ours(self.path) if name == META_TABLE else pages.Damage("a table is missing")
        return self.env.open_db(name, create=False), self._trees[name]

    def _read_meta(self) -> dict[str, Any]:
        table, tree = self._open_table(META_TABLE)
        tree.admit(META_KEY)
        with self.env.begin(table) as transaction:
            record = transaction.get(META_KEY)
        if record is None:
            raise _not_ours(self.path)
        meta = msgpack.unpackb(record)
        if meta["format"] > FORMAT:
            raise DatabaseError(
                f"{self.path} has format {meta['format']} and this ppdb reads up to {FORMAT}; upgrade ppdb"
            )
        if meta["format"] > 1 and not self._has_sums:
            raise pages.CutShort("its checksums are missing or damaged")
        if not is_description(meta):
            raise pages.Damage("its description is malformed")
        return meta

    def recheck(self, data: mmap.mmap, status: os.stat_result) -> None:
        """The open file was touched or written over, so what was checked of it no longer holds."""
        try:
            if self._ending != data[-pages.TAIL :] or self.stamp[0] != status.st_size:
                raise pages.Damage("it was written over while it was open")
            afresh = trees(pages.Pages(data))
            self.tables = {name: (table, afresh[table_name(*name)]) for name, (table, _) in self.tables.items()}
        except (pages.Damage, KeyError) as error:
            raise self.damaged(error) from None
        self.stamp = status.st_size, status.st_mtime_ns

    def damaged(self, error: BaseException) -> DatabaseError:
        return damaged(self.path, error)

    def get(self, kind: str, lang: str, key: str) -> Any:
        """The decoded record, or None."""
        table, tree = self.tables[kind, lang]
        try:
            encoded = key.encode()
            if tree.is_checked or (leaf := tree.visit(encoded)) is None:
                packed = self._reader.transaction.get(encoded, None, table)
            else:
                packed = tree.pages.value(leaf, encoded)
            if packed is None:
                return None
            record = msgpack.unpackb(packed)
            if self._has_sums or is_record(kind, record):
                return record
            raise pages.Damage("a record is malformed")
        except (UnicodeEncodeError, lmdb.BadValsizeError):
            # No key has a lone surrogate, is empty, or is too long for LMDB.
            return None
        except (lmdb.Error, ValueError) as error:
            raise self.damaged(error) from None

    def keys(self, lang: str, prefix: str = "", kind: str = "entries") -> Iterator[str]:
        """The keys that start with `prefix`, in the order of their UTF-8 bytes."""
        start = prefix.encode("utf-8", "replace")
        table, tree = self.tables[kind, lang]
        try:
            ahead = tree.admit(start)
            cursor = self.env.begin(table).cursor()
            if len(start) <= MAX_KEY_BYTES and cursor.set_range(start):
                before = b""
                for key in cursor.iternext(values=False):
                    if not key.startswith(start):
                        return
                    if key <= before:
                        raise pages.Damage("its keys are out of order")
                    before = key
                    yield key.decode()
                    if ahead is not None and key >= ahead:
                        ahead = tree.admit(key)
        except (lmdb.Error, ValueError) as error:
            raise self.damaged(error) from None


class _Replaced(Exception):
    """A build renamed another file into place between checking this one and opening it."""


def damaged(path: str, error: BaseException) -> DatabaseError:
    state = "cut short" if isinstance(error, pages.CutShort) else "damaged"
    return DamagedError(f"{path} is {state} ({summary(error)}); copy it again, or build it again with --force")


def _not_ours(path: str) -> DatabaseError:
    return DatabaseError(f"{path} is not a ppdb database; give the path of one, or of a new file to build")


def mapped(path: str) -> tuple[mmap.mmap, os.stat_result]:
    """A file's bytes and status."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise DatabaseError(f"{path} is not a file; give the path of a .ppdb file")
        with open(path, "rb") as file:
            if not (status := os.fstat(file.fileno())).st_size:
                raise _not_ours(path)
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), status
    except FileNotFoundError:
        raise DatabaseError(
            f"there is no database at {path}; build one with: ppdb build --lang ja --db {path}"
        ) from None
    except OSError as error:
        raise DatabaseError(f"cannot read {path}: {summary(error)}; check the path") from None


def open_store(path: StrPath) -> Store:
    path = os.path.expanduser(path)
    while True:
        data, status = mapped(path)
        file = status.st_dev, status.st_ino
        with _opening, suppress(_Replaced):
            store = _STORES.get(file)
            if store is None:
                if file in _ENVIRONMENTS:
                    _close(file, _ENVIRONMENTS[file])
                store = _STORES[file] = Store(path, data, status)
                _ENVIRONMENTS[file] = store.env
                weakref.finalize(store, _close, file, store.env).atexit = False
            elif store.stamp != (status.st_size, status.st_mtime_ns):
                store.recheck(data, status)
            return store


def _close(file: tuple[int, int], env: lmdb.Environment) -> None:
    with _opening:
        if _ENVIRONMENTS.get(file) is env:
            del _ENVIRONMENTS[file]
            env.close()
