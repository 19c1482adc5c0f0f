"""Whether a database may be written at a path."""

import os
from pathlib import Path

from ppdb.errors import DatabaseError, InputError
from ppdb.store import open_store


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
