"""Downloads that are kept in the user's cache, and that a later run takes up where they stopped."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import filelock

from ppdb import catalog
from ppdb.builders.runtime.workspace import Workspace, fingerprint
from ppdb.errors import InputError, ResourceError, summary
from ppdb.io.connection import Connection, without_credentials
from ppdb.io.download import Download, DownloadError, Version
from ppdb.io.files import check_room, label, replacing, sha256

_BLOCK = 1 << 16


class Note(NamedTuple):
    """What is known of a file in the cache. A part has no digest yet."""

    version: Version = Version()
    sha256: str | None = None


def folder() -> Path:
    return catalog.cache_folder() / "downloads"


def is_writable() -> bool:
    try:
        folder().mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder(), os.W_OK)


@contextmanager
def holding(space: Workspace, key: str, name: str) -> Iterator[Path]:
    """The folder of one download, which no other build touches meanwhile."""
    entry = folder() / key
    lock = filelock.FileLock(entry / "lock")
    try:
        entry.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            space.say(f"waiting for another build to download {name}")
            lock.acquire()
        for left_by_killed_build in entry.glob(".*.tmp"):
            left_by_killed_build.unlink()
        yield entry
    except OSError as error:
        raise ResourceError(
            f"cannot save {name} in {error.filename or entry} ({summary(error)}); "
            "free some disk space or make the folder writable, then run again"
        ) from None
    finally:
        lock.release()


def save(space: Workspace, url: str, copy: Path) -> None:
    """Put the URL's content at `copy`, which stays as it is if another build then finds a newer version."""
    name = label(url)
    try:
        # The query may be secret, but it may also be what names the file.
        key = fingerprint(without_credentials(url))
    except ValueError:
        raise InputError(f"{name} is not a valid address; check it, and percent-encode any password") from None
    with holding(space, key, name) as entry:
        whole = entry / "whole"
        _refresh(space, url, name, whole)
        _link(whole, copy)


def save_checked(space: Workspace, url: str, name: str, sha512: str, copy: Path) -> None:
    """`save` a file whose checksum is known, with no request if it is cached. It replaces the last of that `name`."""
    if not is_writable():
        _download_checked(space, url, name, sha512, copy)
        return
    with holding(space, fingerprint(name), name) as entry:
        whole = entry / "whole"
        if not (whole.is_file() and _sha512(whole) == sha512):
            with _or_earlier_copy(space, name, _is_sound(whole)):
                _download_checked(space, url, name, sha512, whole)
                _write_note(whole, Note(sha256=sha256(whole)))
        _link(whole, copy)


def _download_checked(space: Workspace, url: str, name: str, sha512: str, target: Path) -> None:
    unchecked = target.with_name("unchecked")
    download(space, url, name, unchecked)
    if _sha512(unchecked) != sha512:
        unchecked.unlink()
        raise ResourceError(f"the download of {name} has the wrong checksum; run again, or build without it")
    os.replace(unchecked, target)


def _sha512(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha512").hexdigest()


def _link(whole: Path, copy: Path) -> None:
    try:
        os.link(whole, copy)
    except OSError:  # The work folder is on another file system, or on one without links.
        shutil.copyfile(whole, copy)


def _refresh(space: Workspace, url: str, name: str, whole: Path) -> None:
    sound = _is_sound(whole)
    with _or_earlier_copy(space, name, sound):
        version = download(space, url, name, whole, unless=_read_note(whole).version if sound else None)
        if version is not None:
            _write_note(whole, Note(version, sha256(whole)))


def _is_sound(whole: Path) -> bool:
    return whole.is_file() and sha256(whole) == _read_note(whole).sha256


@contextmanager
def _or_earlier_copy(space: Workspace, name: str, has_copy: bool) -> Iterator[None]:
    """Let a download fail for want of the network, if there is a copy to go on with."""
    try:
        yield
    except DownloadError as error:
        if not (has_copy and error.failure.passing):
            raise
        space.say(f"warning: cannot download {name} ({error.failure.cause}); using the copy from an earlier build")


def download(
    space: Workspace,
    url: str,
    name: str,
    target: Path,
    connection: Connection | None = None,
    unless: Version | None = None,
) -> Version | None:
    """Download to `target`, in a folder that is held. Returns None if the server still has the version `unless`."""
    part = target.with_name("part")
    held = part.stat().st_size if part.is_file() else 0
    version = _read_note(part).version if held else None
    with Download(url, name, connection, unless.conditions() if unless else None, held, version) as stream:
        if stream.response.status_code == 304:
            return None
        with open(part, "ab") as file:
            # Old bytes go before the new version is noted, so that the two are never taken to belong together.
            file.truncate(stream.position)
            _write_note(part, Note(stream.version))
            check_room(part.parent, stream.size and stream.size - stream.position)
            with space.bar(None, name, total=stream.size, initial=stream.position, unit="B", unit_scale=True) as bar:
                while block := stream.read(_BLOCK):
                    bar.update(file.write(block))
    os.replace(part, target)
    part.with_suffix(".json").unlink()
    return stream.version


def _read_note(file: Path) -> Note:
    try:
        version, digest = json.loads(file.with_suffix(".json").read_bytes())
        return Note(Version(*version), digest)
    except (FileNotFoundError, ValueError, TypeError):
        return Note()


def _write_note(file: Path, note: Note) -> None:
    with replacing(file.with_suffix(".json")) as scratch:
        scratch.write_text(json.dumps(note))
