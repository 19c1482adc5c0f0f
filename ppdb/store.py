"""Opening and reading a database file. docs/format.md describes what is in it."""

import os
import stat
import threading
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

import lmdb
import msgpack

from ppdb.errors import DatabaseError, summary
from ppdb.files import StrPath

FORMAT = 1
MAX_KEY_BYTES = 511
MAX_TABLES = 256
# Each language has a table of each kind.
KINDS = ("entries", "details", "examples", "sentences")
META_TABLE, META_KEY = b"meta", b"ppdb"

# py-lmdb refuses a second open of one file in a process, so readers share a store. A file is immutable and
# read without locks, which lets a forked child go on using the store that it inherits.
_STORES: "weakref.WeakValueDictionary[tuple[int, int], Store]" = weakref.WeakValueDictionary()
_opening = threading.Lock()


def _after_fork() -> None:
    global _opening
    _opening = threading.Lock()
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
    # Equal for sentences that have the same translation.
    translation: int
    # The sentence has another form of the phrase.
    inflected: bool


def sentence_key(number: int) -> str:
    return f"{number:012x}"


def table_name(kind: str, lang: str) -> bytes:
    return f"{kind}/{lang}".encode()


class _Reader(threading.local):
    """Each thread's own transaction, begun when it first reads. Beginning one costs a fifth of a lookup."""

    def __init__(self, env: lmdb.Environment) -> None:
        self.transaction = env.begin()


class Store:
    """One open file, closed when the last reference goes."""

    def __init__(self, path: str, size: int) -> None:
        self.path = path
        try:
            self._env = lmdb.open(path, subdir=False, readonly=True, lock=False, readahead=False, max_dbs=MAX_TABLES)
        except lmdb.Error:
            raise self._not_ours() from None
        try:
            self.meta = self._read_meta(size)
            self.tables = {
                (kind, lang): self._env.open_db(table_name(kind, lang), create=False)
                for lang in self.meta["languages"]
                for kind in KINDS
            }
            self._reader = _Reader(self._env)
        except BaseException as error:
            self._env.close()
            if isinstance(error, lmdb.Error | ValueError | KeyError | TypeError):
                raise self.damaged(error) from None
            raise

    def _read_meta(self, size: int) -> dict[str, Any]:
        # Touching a page past the end of a truncated file would kill the process with SIGBUS.
        needed = (self._env.info()["last_pgno"] + 1) * self._env.stat()["psize"]
        if size < needed:
            raise DatabaseError(f"{self.path} is cut short ({size:,} of {needed:,} bytes); copy or build it again")
        try:
            table = self._env.open_db(META_TABLE, create=False)
        except (lmdb.NotFoundError, lmdb.IncompatibleError):
            raise self._not_ours() from None
        with self._env.begin(table) as transaction:
            record = transaction.get(META_KEY)
        if record is None:
            raise self._not_ours()
        meta = msgpack.unpackb(record)
        if meta["format"] > FORMAT:
            raise DatabaseError(
                f"{self.path} has format {meta['format']} and this ppdb reads up to {FORMAT}; upgrade ppdb"
            )
        return meta

    def _not_ours(self) -> DatabaseError:
        return DatabaseError(f"{self.path} is not a ppdb database; give the path of one, or of a new file to build")

    def damaged(self, error: BaseException) -> DatabaseError:
        return DatabaseError(f"{self.path} is damaged ({summary(error)}); copy or build it again")

    def get(self, kind: str, lang: str, key: str) -> Any:
        """The decoded record, or None."""
        encoded = key.encode("utf-8", "replace")
        if not 0 < len(encoded) <= MAX_KEY_BYTES:
            return None
        try:
            record = self._reader.transaction.get(encoded, None, self.tables[kind, lang])
            return record and msgpack.unpackb(record)
        except (lmdb.Error, ValueError) as error:
            raise self.damaged(error) from None

    def keys(self, lang: str, prefix: str = "") -> Iterator[str]:
        """The keys that start with `prefix`, in the order of their UTF-8 bytes."""
        start = prefix.encode("utf-8", "replace")
        try:
            cursor = self._env.begin(self.tables["entries", lang]).cursor()
            if len(start) <= MAX_KEY_BYTES and cursor.set_range(start):
                for key in cursor.iternext(values=False):
                    if not key.startswith(start):
                        return
                    yield key.decode()
        except (lmdb.Error, ValueError) as error:
            raise self.damaged(error) from None


def is_store(path: StrPath) -> bool:
    try:
        return bool(open_store(path))
    except DatabaseError:
        return False


def open_store(path: StrPath) -> Store:
    path = os.fspath(path)
    try:
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            open(path, "rb").close()
    except FileNotFoundError:
        raise DatabaseError(
            f"there is no database at {path}; build one with: ppdb build --lang ja --db {path}"
        ) from None
    except OSError as error:
        raise DatabaseError(f"cannot read {path}: {summary(error)}; check the path") from None
    if not stat.S_ISREG(status.st_mode):
        raise DatabaseError(f"{path} is not a file; give the path of a .ppdb file")
    with _opening:
        store = _STORES.get((status.st_dev, status.st_ino))
        if store is None:
            store = _STORES[status.st_dev, status.st_ino] = Store(path, status.st_size)
        return store
