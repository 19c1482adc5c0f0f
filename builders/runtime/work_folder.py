"""Where a build keeps its stages, who may use that folder, and clearing it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import filelock
import pyarrow as pa

from ppdb import catalog
from ppdb.builders.runtime.ledger import lost
from ppdb.builders.runtime.workspace import CHUNKS, SCRATCH, STAGES, fingerprint, remove_stage, stage_name
from ppdb.errors import InputError, ResourceError, cannot_write
from ppdb.io.files import StrPath

_LOCK = "lock"


def default_folder(database: Path) -> Path:
    return _defaults() / fingerprint(str(database.resolve()))


def _defaults() -> Path:
    return catalog.cache_folder() / "work"


@contextmanager
def holding(root: Path) -> Iterator[None]:
    """Hold the work folder against another build, and explain a failure to write in it."""
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(root, error, "--work-dir") from None
    try:
        with filelock.FileLock(root / _LOCK, timeout=0):
            for left_by_stopped_build in root.glob(stage_name(SCRATCH, "[0-9a-f]" * 16)):
                shutil.rmtree(left_by_stopped_build, ignore_errors=True)
            yield
    except filelock.Timeout:
        raise ResourceError(
            f"another build is using {root}; wait for it, or give another --db and --work-dir"
        ) from None
    except (FileNotFoundError, pa.ArrowInvalid, duckdb.InvalidInputException) as error:
        raise lost(error) from None
    except OSError as error:
        raise cannot_write(error.filename or root, error, "--work-dir") from None


@contextmanager
def temporary(root: Path) -> Iterator[Path]:
    """A folder for passing files. It is named like a stage, so that if a build is killed the next one deletes it."""
    folder = root / stage_name("temporary", "0" * 16)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def size_of(root: Path) -> int:
    """The bytes in a work folder, leaving out anything else that its owner keeps there."""
    return sum(file.stat().st_size for folder in _ours(root) for file in folder.rglob("*") if file.is_file())


def _ours(root: Path) -> list[Path]:
    patterns = ("*",) if root.parent == _defaults() else (STAGES, CHUNKS)
    return [folder for pattern in patterns for folder in root.glob(pattern) if folder.is_dir()]


def clear_work(work_dir: StrPath | None = None, *, db: StrPath | None = None) -> int:
    """Delete what builds left in a work folder, and return the bytes freed.

    Databases, downloads and a folder's other files stay. With no argument, all the default folders are cleared.

    Args:
        work_dir: The folder that a build was given.
        db: The database whose default folder to clear.

    >>> ppdb.clear_work(db="small.ppdb")  # It was imported, which leaves nothing.
    0
    """
    if work_dir and not Path(work_dir).expanduser().is_dir():
        raise InputError(f"there is no folder {work_dir}; give the --work-dir that the build had")
    if work_dir:
        roots = [Path(work_dir).expanduser()]
    else:
        roots = [default_folder(Path(db).expanduser())] if db else list(_defaults().glob("*"))
    freed = 0
    for root in filter(_ours, roots):
        with holding(root):
            freed += size_of(root)
            for folder in _ours(root):
                remove_stage(folder)
    return freed
