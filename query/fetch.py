"""Installing a database that was built elsewhere."""

import filecmp
import gzip
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import filelock
from tqdm import tqdm

from ppdb import catalog
from ppdb.errors import DamagedError, DatabaseError, InputError, cannot_write, cause_of
from ppdb.io.files import Alias, StrPath, check_room, label, open_bytes, open_raw
from ppdb.query.verify import Verification, verify
from ppdb.store import pages
from ppdb.store.reader import open_store
from ppdb.store.target import check_target
from ppdb.text import language_code

_BLOCK = 1 << 20
_LOCK = "lock"


class Block(NamedTuple):
    data: bytes
    # The size of the whole file, if it is known.
    total: int | None = None


def fetch(
    url: StrPath, db: StrPath | None = None, *, sha256: str | None = None, force: bool = False, progress: bool = False
) -> Verification:
    """Download a database, check every byte of it, and install it. Whatever fails, no database is changed.

    Args:
        url: Its http(s) address, or a path. It may be compressed, or the one file in an archive.
        db: Where to put it. The default is $PPDB_PATH, else the user's data folder, under the name of its languages.
        sha256: What its publisher gives as the SHA-256 of the download or of the database in it, or
            the one that `verify` gives.
        force: Replace another database that is there.
        progress: Show progress on standard error.

    >>> ppdb.fetch("small.ppdb", "copy.ppdb")
    Verification(path=...copy.ppdb'), format=..., sha256='...')
    """
    if sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", sha256):
        raise InputError(f"--sha256 cannot be {sha256!r}; give all 64 hexadecimal digits")
    given = Path(db).expanduser() if db else catalog.configured_path()
    if given:
        check_target(given, None, force)
    folder = given.resolve().parent if given else catalog.data_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(folder)
        with _scratch_folder(folder) as scratch:
            download, unpacked = scratch / "download", scratch / "unpacked"
            digest = _save(_blocks(url, progress), download)
            unpacked_digest = _save(_unpacked_blocks(Alias(download, label(url))), unpacked)
            found = _verified(unpacked, label(url))
            expected = sha256 and sha256.lower()
            is_known = expected in (None, digest, unpacked_digest, found.sha256)
            if not is_known and expected != _digest_inside_gzip(download):
                raise DamagedError(f"{label(url)} has the SHA-256 {digest}; check the address and --sha256")
            path = given or catalog.default_path(_languages(unpacked))
            _check_place(path, unpacked, force)
            catalog.reserve(path)
            os.replace(unpacked, path.resolve())
    except OSError as error:
        raise cannot_write(given or folder, error, "--db") from None
    return found._replace(path=path)


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    """Its lock shows other fetches that it is in use. The system releases that however the process ends."""
    folder = parent / f".fetch.{os.urandom(4).hex()}.tmp"
    try:
        with filelock.FileLock(folder / _LOCK):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    """Delete what killed fetches left. One that is running, or is another user's, is passed over."""
    for left in parent.glob(f".fetch.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            if left.is_file():  # Earlier releases left files, with no lock.
                left.unlink()
            else:
                with filelock.FileLock(left / _LOCK, timeout=0):
                    pass
                shutil.rmtree(left)


def _blocks(url: StrPath, progress: bool) -> Iterator[Block]:
    bar = tqdm(desc=label(url), unit="B", unit_scale=True, leave=False, disable=None if progress else True)
    with bar, open_raw(url) as stream:
        bar.total = getattr(stream.raw, "size", None)
        while block := stream.read(_BLOCK):
            bar.update(len(block))
            yield Block(block, bar.total)


def _unpacked_blocks(download: Alias) -> Iterator[Block]:
    """Of what doesn't begin as a database, only the first block, which is enough for `verify` to refuse it."""
    with open_bytes(download) as stream:
        first = stream.read(_BLOCK)
        yield Block(first)
        while pages.is_lmdb(first) and (block := stream.read(_BLOCK)):
            yield Block(block)


def _save(blocks: Iterator[Block], path: Path) -> str:
    """Returns their SHA-256."""
    digest = hashlib.sha256()
    with open(path, "wb") as file:
        for block in blocks:
            if not file.tell():
                check_room(path.parent, block.total)
            digest.update(block.data)
            file.write(block.data)
        file.flush()
        os.fsync(file.fileno())
    return digest.hexdigest()


def _digest_inside_gzip(download: Path) -> str | None:
    """The publisher's file may be an archive or a zstd file that the server sent with `Content-Encoding: gzip`."""
    try:
        with gzip.open(download) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except gzip.BadGzipFile:
        return None


def _verified(path: Path, name: str) -> Verification:
    try:
        return verify(path)
    except DatabaseError as error:
        kind, cause = type(error), cause_of(error).replace(str(path), name)
    # It is raised out here so that nothing keeps the file mapped, which Windows would refuse to delete.
    remedy = "upgrade ppdb" if "has format" in cause else "check the address, or ask its publisher for another copy"
    raise kind(f"{cause}; {remedy}")


def _languages(path: Path) -> list[str]:
    """They become a file's name, so each must be a real code."""
    return list(map(language_code, open_store(path).meta["languages"]))


def _check_place(path: Path, new: Path, force: bool) -> None:
    check_target(path, None, force)
    if not force and path.is_file() and path.stat().st_size and not filecmp.cmp(path, new, shallow=False):
        raise DatabaseError(f"{path} is another database; give --force to replace it, or another --db")
