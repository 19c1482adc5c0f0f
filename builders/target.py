"""Whether a database may be written at a path, and keeping other builds off it meanwhile."""

import glob
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from ppdb.errors import DatabaseError, InputError, ResourceError, summary
from ppdb.files import StrPath
from ppdb.store import is_store, open_store


def check_target(path: Path, inputs: str | None, force: bool) -> None:
    """Refuse to replace what isn't ours, or, unless forced, a database of other inputs (None: not known yet)."""
    if os.path.lexists(path):
        try:
            built_from = open_store(path).meta.get("inputs")
        except DatabaseError as error:
            cause = str(error).partition(";")[0]
            raise DatabaseError(f"{cause}, so it is left alone; give another --db, or move it away") from None
        if inputs not in (None, built_from) and not force:
            raise DatabaseError(f"{path} was built from other inputs; give --force to replace it, or another --db")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is not a writable folder; give another --db")


def check_report(path: StrPath, others: Sequence[StrPath]) -> None:
    """Refuse to write the dropped lines over a database or one of the build's own files."""
    file = Path(path).expanduser().resolve()
    if is_store(file) or file in (Path(other).expanduser().resolve() for other in others):
        raise InputError(f"{path} is a database or an input, so it is left alone; give another --dropped")
    if not os.access(file.parent, os.W_OK) or file.exists() and not file.is_file():
        raise InputError(f"cannot write {path}; give --dropped the name of a file in a folder that exists")


@contextmanager
def claiming(path: Path) -> Iterator[None]:
    """Hold the path against another build or import, and delete what a killed one left beside it."""
    path = path.resolve()
    lock = filelock.FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise ResourceError(f"another build is writing {path}; wait for it, or give another --db") from None
    except OSError as error:
        raise ResourceError(f"cannot write {path} ({summary(error)}); give another --db") from None
    try:
        for left in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 8}.tmp"):
            shutil.rmtree(left) if left.is_dir() else left.unlink()
        yield
    finally:
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()
