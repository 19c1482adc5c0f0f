"""Reading the members of zip and tar archives in place. Nothing is unpacked to disk."""

import io
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from typing import IO, Any, NamedTuple

from ppdb.errors import InputError, summary

ZIP = b"PK\x03\x04"
# An Excel workbook is a zip, but not of files. Its one member, by this name that no file has, is the workbook itself.
WORKBOOK = "/"

_TAR, _TAR_AT = (b"ustar\0", b"ustar  \0"), 257
# Hidden files, macOS's own, and OPUS's notes on a corpus.
_NOT_DATA = re.compile(r"(^|/)\.[^/.][^/]*$|__MACOSX/|\.(md|ids|scores|\w+-\w+\.xml)$", re.IGNORECASE)
# The papers that come with a corpus: `LICENSE-CC`, `NOTICES` and `citation.bib`, but not `notices.en`.
_PAPERS = re.compile(r"(?i:readme|(licen[cs]e|citation|copying|notice|_about)(?![a-z]))|LICEN[CS]E|CITATION|NOTICE")
_DATA_SUFFIXES = frozenset("tsv csv tmx xlf xliff tbx po xlsx jsonl ndjson parquet".split())
_DOCUMENT_PARTS = ("[Content_Types]", "xl/", "docProps/", "_rels/", "META-INF/", "mimetype")
# For all of an archive's papers, which a database stores in its description. The GPL has 35,000 bytes.
_PAPER_BYTES = 1 << 18
_CUT = b"\n[The rest is too long to store; see the original.]"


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
    return head.startswith(ZIP) or head.startswith(_TAR, _TAR_AT)


def is_on_disk(stream: io.BufferedReader) -> bool:
    """Whether it reads a regular file as it is stored."""
    return isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable()


@contextmanager
def seekable(stream: io.BufferedReader) -> Iterator[IO[bytes]]:
    """A zip or Parquet file is read from its end, so one that comes as a stream is saved first."""
    if is_on_disk(stream):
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


def is_data(member: str) -> bool:
    """Whether a member of this name is what the archive is for."""
    return not _NOT_DATA.search(member) and not _is_paper(member)


def _is_paper(member: str) -> bool:
    name = member.rpartition("/")[2]
    return bool(_PAPERS.match(name)) and _DATA_SUFFIXES.isdisjoint(name.lower().split("."))


class PaperReader:
    """Reads one archive's READMEs, licences and the like. Each text comes once, though several folders have it."""

    def __init__(self) -> None:
        self._room = _PAPER_BYTES
        self._seen: set[bytes] = set()

    def read(self, member: Member) -> bytes:
        """Of any other member, nothing."""
        if self._room < 0 or not _is_paper(member.name):
            return b""
        with _damage(), member.open() as stream:
            paper = stream.read(_PAPER_BYTES + 1)
        if paper in self._seen:
            return b""
        self._seen.add(paper)
        whole_lines = paper[: self._room].rpartition(b"\n")[0]
        self._room -= len(paper)
        return paper if self._room >= 0 else whole_lines + _CUT


def members(stream: io.BufferedReader, name: str) -> Iterator[Member]:
    """The files, of which at least one `is_data`. Each can be opened until the next is taken."""
    others = []
    found = False
    with _damage():
        for member in _zipped(stream) if stream.peek(4).startswith(ZIP) else _tarred(stream):
            if member.name.startswith(_DOCUMENT_PARTS):
                raise _not_text(name)
            if is_data(member.name):
                found = True
            else:
                others.append(member.name)
            yield member
    if not found:
        only = f" (only {', '.join(others[:3])})" if others else ""
        raise InputError(f"{name} is an archive with no data file in it{only}; check that it is the right one")


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is a spreadsheet or a document; save it as CSV or text, in UTF-8")


def _zipped(stream: io.BufferedReader) -> Iterator[Member]:
    import zipfile

    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" in archive.namelist():
            # Its text is about twice its size.
            size = 2 * file.seek(0, io.SEEK_END)
            file.seek(0)
            yield Member(WORKBOOK, size, partial(nullcontext, file))
            return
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
    """The member of that name, or else the only data file, which is to be read as text."""
    with _damage(), closing(members(stream, name)) as every:  # type: ignore[type-var]
        rest = (member for member in every if is_data(member.name))
        member = next((member for member in rest if wanted in (None, member.name)), None)
        if member is None:
            raise OSError("it changed while it was read")
        if wanted is None and (member.name == WORKBOOK or member.name.lower().endswith(".xlsx")):
            raise _not_text(name)
        with member.open() as opened:
            yield io.BufferedReader(_Forward(opened), 1 << 16)
        if wanted is None and (other := next(rest, None)):
            raise InputError(f"{name} holds several files ({member.name}, {other.name}); give the one that you mean")
