"""Whether a database may be written at a path."""

import os
from pathlib import Path

from ppdb.errors import DamagedError, DatabaseError, InputError, cannot_write, cause_of
from ppdb.store.reader import CORRECTIONS, open_store


def check_target(
    path: Path, inputs: str | None, force: bool, replaces_corrections: bool = False, flag: str = "--db"
) -> None:
    """Refuse to replace what isn't ours, or, unless forced, a database of other inputs (None: not known yet).

    An amended database needs force too, unless the new one has corrections of its own. `flag` is the path's option.
    """
    is_empty = path.is_file() and not path.stat().st_size
    if os.path.lexists(path) and not is_empty:
        _check_replaceable(path, inputs, force, replaces_corrections, flag)
        _check_closed(path, flag)
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is not a writable folder; give another {flag}")


def _check_replaceable(path: Path, inputs: str | None, force: bool, replaces_corrections: bool, flag: str) -> None:
    try:
        meta = open_store(path).meta
    except DamagedError as error:
        if not force:
            raise DatabaseError(f"{cause_of(error)}; give --force to replace it, or another {flag}") from None
        return
    except DatabaseError as error:
        raise DatabaseError(f"{cause_of(error)}, so it is left alone; give another {flag}, or move it away") from None
    if inputs not in (None, meta.get("inputs")) and not force:
        raise DatabaseError(f"{path} was built from other inputs; give --force to replace it, or another {flag}")
    # Permanent ones came with an import's file, so importing it again loses nothing.
    if CORRECTIONS in meta and not (force or replaces_corrections or meta[CORRECTIONS].get("is_permanent")):
        files = " ".join(f"--{file['action']} {file['name']}" for file in meta[CORRECTIONS]["files"])
        raise DatabaseError(
            f"{path} has corrections that would be lost ({files}); give those to the build too, "
            f"or give --force and amend it again, or give another {flag}"
        )


def _check_closed(path: Path, flag: str) -> None:
    """Windows won't replace a file that a reader has open. Renaming it to itself finds that out before the build."""
    try:
        os.rename(path, path)
    except OSError as error:
        raise cannot_write(path, error, flag) from None
