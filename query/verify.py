"""Checking a whole database."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from ppdb.errors import DamagedError
from ppdb.io.files import StrPath
from ppdb.public import public
from ppdb.store import pages
from ppdb.store.reader import Store, mapped, open_store

_BLOCK = 1 << 22


@public
class Verification(NamedTuple):
    """A sound database. `sha256` is its stored checksum, or None in format 1, which has none."""

    path: Path
    format: int
    sha256: str | None


def verify(path: StrPath) -> Verification:
    """Check every byte against the stored checksum, before any page is read. Damage raises `DatabaseError`.

    In a file of format 1, all that can be checked is that each page and record is well formed.

    Args:
        path: The database's file.

    >>> ppdb.verify("small.ppdb")
    Verification(path=..., format=..., sha256='...')
    """
    data, _ = mapped(os.path.expanduser(path))
    stored = None
    with data:
        if data[-len(pages.MARK) :] == pages.MARK:
            digest, end = hashlib.sha256(), len(data) - pages.TAIL
            for start in range(0, end, _BLOCK):
                digest.update(data[start : min(start + _BLOCK, end)])
            if digest.digest() != data[end : -len(pages.MARK)]:
                raise DamagedError(
                    f"{path} is damaged (it fails its checksum); copy it again, or build it again with --force"
                )
            stored = digest.hexdigest()
    store = open_store(path)
    if stored is None:
        _read_all(store)
    return Verification(Path(path), store.meta["format"], stored)


def _read_all(store: Store) -> None:
    for kind, lang in store.tables:
        count = sum(store.get(kind, lang, key) is not None for key in store.keys(lang, kind=kind))
        if kind in ("entries", "details") and count != store.meta["languages"][lang]["phrases"]:
            raise store.damaged(ValueError(f"some {kind} are missing"))
