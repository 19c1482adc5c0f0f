"""Stages whose result is a few long arrays, made a shard at a time."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ppdb.builders.runtime.arrays import Appender, load_named
from ppdb.builders.runtime.workspace import Workspace


def make_and_join(
    space: Workspace,
    label: str,
    task: Callable[..., None],
    folder: Path,
    calls: Sequence[tuple[Any, ...]],
    **options: Any,
) -> None:
    """Each `task(output, *call)` saves some arrays, and those of one name are joined into a file of `folder`."""
    scratch = folder / f"{label}-parts"
    scratch.mkdir(exist_ok=True)
    parts = [scratch / str(number) for number in range(len(calls))]
    space.make(label, task, [(part, *call) for part, call in zip(parts, calls)], **options)
    with Appender(folder) as files:
        for part in parts:
            # Windows and NFS can't delete a folder while a file in it is mapped, so no name may hold the arrays.
            files.add_part(load_named(part))
    space.discard(scratch)
