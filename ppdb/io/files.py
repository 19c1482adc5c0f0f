"""Opening whatever users call a file, and writing files so that they appear whole."""

import bz2
import errno
import gzip
import hashlib
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from ppdb.errors import InputError, summary
from ppdb.io import archives
from ppdb.io.expansion import limited
from ppdb.units import amount

StrPath = str | os.PathLike[str]
STDIN = "-"


def _write_zstd(path: Path, mode: str) -> IO[bytes]:
    from ppdb.io import zstd

    return zstd.writer(path, mode)


def _read_zstd(stream: IO[bytes]) -> io.RawIOBase:
    from ppdb.io import zstd

    return zstd.Reader(stream)


COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": _write_zstd}

_UNPACKERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    # pzstd starts a file with a skippable frame.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _read_zstd,
}
_ADDRESS = re.compile(
    r"""(?P<scheme> [a-z][a-z0-9+]+:// )
    (?: [^/?\#]*@                              # A user and password,
      | [^/?\#:\[]*: (?!\d+[/?\#]) .*?@        # or ones with a / ? or # that should have been escaped.
    )?
    (?P<place> [^?\#]* )""",
    re.IGNORECASE | re.VERBOSE,
)
_BLOCK = 1 << 16
# A server may compress a compressed file again, as its Content-Encoding.
_LAYERS = 2


class Alias(NamedTuple):
    """A file that goes by another name: a stream that was saved, or an archive's `member`.

    `credit` and `licence` are those of a corpus that was fetched by name.
    """

    path: StrPath
    name: str
    member: str | None = None
    credit: str = ""
    licence: str = ""

    def __fspath__(self) -> str:
        return os.fspath(self.path)


def is_url(path: StrPath) -> bool:
    return isinstance(path, str) and path.lower().startswith(("http://", "https://"))


def label(path: StrPath) -> str:
    """How messages name a file. A URL loses its password and query, which may be secret."""
    if isinstance(path, Alias):
        return path.name
    if isinstance(path, str) and (url := _ADDRESS.match(path)):
        return url["scheme"] + url["place"]
    return "standard input" if path == STDIN else os.fspath(path)


def file_name(path: StrPath) -> str:
    return Path(label(path)).name.encode("utf-8", "replace").decode()


def outermost(path: StrPath) -> StrPath:
    """The archive, if this is a member of one."""
    return path.path if isinstance(path, Alias) and path.member else path


@contextmanager
def open_raw(path: StrPath) -> Iterator[io.BufferedReader]:
    """A file, URL or standard input as it is. Any OSError in the block is put down to it, so only read there."""
    source = path
    while isinstance(source, Alias):
        source = source.path
    try:
        if source == STDIN:
            stream: Any = sys.stdin.buffer if sys.stdin else io.BytesIO()
            yield stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        elif is_url(source):
            from ppdb.io.download import Download

            with io.BufferedReader(Download(str(source), label(source)), _BLOCK) as stream:
                yield stream
        else:
            with open(os.path.expanduser(source), "rb", _BLOCK) as stream:
                yield stream
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {label(path)}: {summary(error)}; check the path") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{label(path)} is damaged ({summary(error)}); copy or download it again") from None


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """`open_raw`, undoing gzip, bzip2, xz, zstd, zip or tar whatever the file is called."""
    with open_raw(path) as raw, ExitStack() as stack:
        stream = limited(_decompressed(raw, stack), raw, label(path))
        if archives.is_archive(stream):
            member = path.member if isinstance(path, Alias) else None
            stream = stack.enter_context(archives.open_member(stream, member, label(path)))
            stream = limited(_decompressed(stream, stack), raw, label(path))
        yield stream


def _decompressed(stream: io.BufferedReader, stack: ExitStack) -> io.BufferedReader:
    for _ in range(_LAYERS):
        unpack = next((unpack for magic, unpack in _UNPACKERS.items() if re.match(magic, stream.peek(8))), None)
        if unpack is None:
            break
        stream = stack.enter_context(io.BufferedReader(unpack(stream), _BLOCK))
    return stream


class Content(NamedTuple):
    """A file, and about how many bytes it unpacks to. `paper` has the bytes of an archive's README or licence."""

    file: StrPath
    size: float
    paper: bytes = b""


def contents(path: StrPath) -> Iterator[Content]:
    """An archive's files, or else the file itself. Papers are read in this pass, since a tar takes long to unpack."""
    with open_raw(path) as raw, ExitStack() as stack:
        stream = limited(_decompressed(raw, stack), raw, label(path))
        if archives.is_archive(stream):
            papers = archives.PaperReader()
            for member in archives.members(stream, label(path)):
                file = Alias(path, f"{label(path)}/{member.name}", member.name)
                yield Content(file, member.size, papers.read(member))
        elif is_url(path):
            yield Content(path, 0)
        else:
            yield Content(path, os.path.getsize(os.path.expanduser(path)) * (1 if stream is raw else 3.5))


def read_blocks(path: StrPath) -> Iterator[bytes]:
    with open_raw(path) as stream:
        yield from iter(lambda: stream.read(_BLOCK), b"")


def sha256(path: StrPath) -> str:
    with open_raw(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_room(folder: Path, size: int | None) -> None:
    """Fail as a write would in the end, if `size` bytes are more than is free there."""
    import shutil

    free = shutil.disk_usage(folder).free
    if size and size > free:
        raise OSError(errno.ENOSPC, f"it takes {amount(size)}, and {amount(free)} is free")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path beside `path`, and rename it into place if the block ends well."""
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
