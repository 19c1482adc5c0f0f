"""Compiling a kernel with numba, and where the compiled code is kept."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import filelock
import numba
from numba.core.compiler_lock import global_compiler_lock

from ppdb import catalog
from ppdb.own_files import source_files


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, to run without the GIL. The code is cached if there is anywhere to write it.

    numba notices a change in the kernel's own file only, though it compiles in the kernels and constants that it
    takes from other files. So the cache's folder is named after all of those.
    """
    root = _cache_root()
    compile_ = numba.njit(cache=root is not None, nogil=True, error_model="numpy")
    if root is None:
        return compile_(function)
    constants = [item for item in function.__globals__.items() if isinstance(item[1], int | float)]
    digest = hashlib.sha256(_kernel_sources() + repr(constants).encode()).hexdigest()[:16]
    # numba reads this setting as it wraps a function, and the calling program's kernels must keep their own.
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(root / digest)
    try:
        dispatcher = compile_(function)
    finally:
        numba.config.CACHE_DIR = theirs
    lock = root / digest / f"{function.__module__}.{function.__name__}.lock"
    dispatcher.compile = partial(_in_turn, lock, dispatcher.compile)
    return dispatcher


def _in_turn(lock: Path, compile_: Callable[[Any], Any], signature: Any) -> Any:
    """Of several workers that need a kernel at once, one compiles it and the others then find it in the cache.

    numba's own lock is taken first, since a thread that has it may go on to need this kernel.
    """
    with global_compiler_lock, filelock.FileLock(lock):
        return compile_(signature)


@cache
def _kernel_sources() -> bytes:
    """A digest of every file that has a kernel or extends numba."""
    sources = (file.read_bytes() for file in source_files())
    compiled = [source for source in sources if b"\n@kernel" in source or b"\nfrom numba" in source]
    return hashlib.sha256(b"".join(compiled)).digest()


@cache
def _cache_root() -> Path | None:
    given = os.environ.get("NUMBA_CACHE_DIR")
    for parent in [*([Path(given)] if given else []), Path(__file__).parent / "__pycache__", catalog.cache_folder()]:
        try:
            (parent / "kernels").mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=parent / "kernels").close()
        except OSError:
            continue
        return parent / "kernels"
    return None
