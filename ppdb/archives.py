"""Reading the members of zip and tar archives in place. Nothing is unpacked to disk."""

import io
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

from ppdb.errors import InputError, summary

# What comes with a corpus: its terms, macOS's own files, and OPUS's and Anki's notes on it.
_NOT_DATA = re.compile(
    r"(^|/)(readme|licen[cs]e|citation|copying|notice|_about|\.[^/.])[^/]*$|__MACOSX/|\.(md|ids|scores|\w+-\w+\.xml)$",
    re.IGNORECASE,
)
_ZIP, _TAR, _TAR_AT = b"PK\x03\x04", (b"ustar\0", b"ustar  \0"), 257


class Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], Any]


class _Forward(io.RawIOBase):
    """A member of a streamed tar fails when it is asked whether it can seek."""

    def __init__(self, member: Any) -> None:
        self._member = member

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._member.readinto(buffer)


def is_archive(stream: io.BufferedReader) -> bool:
    head = stream.peek(512)
    return head.startswith(_ZIP) or head.startswith(_TAR, _TAR_AT)


@contextmanager
def seekable(stream: io.BufferedReader) -> Iterator[IO[bytes]]:
    """A zip or Parquet file is read from its end, so one that comes as a stream is saved first."""
    if isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable():
        yield stream
        return
    import shutil
    import tempfile

    with tempfile.TemporaryFile() as saved:
        shutil.copyfileobj(stream, saved)
        saved.seek(0)
        yield saved


@contextmanager
def _damage() -> Iterator[None]:
    """Make the two libraries' complaints the OSError that gzip would raise."""
    import tarfile
    import zipfile

    try:
        yield
    except InputError:
        raise
    except (tarfile.TarError, zipfile.BadZipFile, struct.error, RuntimeError, ValueError, OverflowError) as error:
        raise OSError(summary(error)) from None


def members(stream: io.BufferedReader, name: str) -> Iterator[Member]:
    """The data files, of which there is at least one. Each can be opened until the next is taken."""
    found = False
    with _damage():
        for member in _zipped(stream) if stream.peek(4).startswith(_ZIP) else _tarred(stream):
            if member.name.startswith(("[Content_Types]", "xl/", "docProps/", "_rels/", "META-INF/", "mimetype")):
                raise InputError(f"{name} is a spreadsheet or a document; save it as CSV or text, in UTF-8")
            if not _NOT_DATA.search(member.name):
                found = True
                yield member
    if not found:
        raise InputError(f"{name} is an archive with no data file in it; check that it is the right one")


def _zipped(stream: io.BufferedReader) -> Iterator[Member]:
    import zipfile

    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        for info in archive.infolist():
            if not info.filename.endswith("/"):
                yield Member(info.filename, info.file_size, partial(archive.open, info))


def _tarred(stream: io.BufferedReader) -> Iterator[Member]:
    import tarfile

    with tarfile.open(fileobj=stream, mode="r|", errors="replace") as archive:
        for info in archive:
            if info.isfile():
                yield Member(info.name, info.size, partial(archive.extractfile, info))
    # A compressed stream's checksum comes at its very end.
    while stream.read(1 << 16):
        pass


@contextmanager
def open_member(stream: io.BufferedReader, wanted: str | None, name: str) -> Iterator[io.BufferedReader]:
    """The member of that name, or else the only one."""
    with _damage(), closing(members(stream, name)) as rest:  # type: ignore[type-var]
        member = next((member for member in rest if wanted in (None, member.name)), None)
        if member is None:
            raise OSError("it changed while it was read")
        with member.open() as opened:
            yield io.BufferedReader(_Forward(opened), 1 << 16)
        if wanted is None and (other := next(rest, None)):
            raise InputError(f"{name} holds several files ({member.name}, {other.name}); give the one that you mean")
