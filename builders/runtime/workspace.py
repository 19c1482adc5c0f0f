"""The work folder: stages, and who runs their tasks."""

import hashlib
import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import loky
from tqdm import tqdm

from ppdb.builders.runtime import memory
from ppdb.builders.runtime.ledger import Checksum, Ledger, checksum
from ppdb.builders.runtime.scheduling import Scheduler
from ppdb.builders.runtime.sql import Connection, connect, create_views
from ppdb.errors import InputError
from ppdb.own_files import source_files
from ppdb.text import printable

T = TypeVar("T")
_SHARDS = "part-*.parquet"
# The folder of the encoder's results, which outlive the stages.
CHUNKS = "encoder-results"
# Tells our folders from a user's own, which a work folder may hold too.
_SUFFIX = ".stage"
STAGES = "*-" + "[0-9a-f]" * 16 + _SUFFIX
# The kind of folder in which a build's tasks write.
SCRATCH = "scratch"
# What a task holds unless its stage says otherwise, in megabytes.
_TASK = 200


def fingerprint(*parts: object) -> str:
    """A short digest of JSON-like settings."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_digest() -> str:
    """Changes with the build's code, so that an upgrade never reuses a stale stage."""
    return fingerprint([hashlib.sha256(file.read_bytes()).hexdigest() for file in source_files()])


@dataclass(frozen=True)
class Stage:
    """A finished stage: its folder, and the facts and the files that its ledger records."""

    label: str
    folder: Path
    facts: dict[str, Any]
    files: tuple[Path, ...]

    @property
    def id(self) -> str:
        return self.folder.name

    def shards(self, inside: str = "") -> list[Path]:
        """Those that it wrote, so that one which is lost while the build runs is an error and not a gap."""
        folder = self.folder / inside
        return [file for file in self.files if file.parent == folder and file.match(_SHARDS)]


def stage_name(kind: str, digest: str) -> str:
    return f"{kind}-{digest}{_SUFFIX}"


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:06}.parquet"


def shards_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(_SHARDS))


def check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise InputError(f"cannot run with {workers} workers; give 1 or more")


class Workspace:
    """Runs stages in a folder. One that finished with the same inputs and settings, and is intact, isn't run again."""

    def __init__(
        self, root: Path, workers: int | None = None, progress: bool = False, memory_mb: int | None = None
    ) -> None:
        check_workers(workers)
        self.root = root
        # Each build has its own, so that a task which outlives its build has nowhere to write.
        self.scratch = root / stage_name(SCRATCH, os.urandom(8).hex())
        self.workers: int = workers or loky.cpu_count()
        self.progress = progress
        self.memory = memory.Budget(memory_mb or memory.default_limit(self.workers))
        self.scheduler = Scheduler(self.workers, self.memory)
        self.seconds: dict[str, float] = {}
        # Held while a corpus is shown to the encoder, which is unloaded after each.
        self.model_turn = threading.Lock()
        self._ledgers: dict[Path, Ledger] = {}
        self._stage_locks: dict[Path, threading.Lock] = {}

    def say(self, message: str) -> None:
        if self.progress:
            tqdm.write(printable(message), file=sys.stderr)

    def bar(self, items: Iterable[Any] | None, label: str, **options: Any) -> "tqdm[Any]":
        """A progress bar, drawn on a terminal only."""
        return tqdm(items, label, leave=False, disable=None if self.progress else True, **options)

    @contextmanager
    def timed(self, label: str) -> Iterator[None]:
        start = time.perf_counter()
        with memory.collecting_seldom():
            yield
        memory.release()
        seconds = time.perf_counter() - start
        self.seconds[label] = self.seconds.get(label, 0) + seconds
        self.say(f"{label:<28}{seconds:7.1f} s")

    def stage(self, label: str, inputs: object, work: Callable[[Path], dict[str, Any] | None]) -> Stage:
        """Have `work` fill the stage's folder, then mark it finished with the facts that `work` returns.

        Of an earlier try, `work` finds only what `make` wrote or `keep` entered.
        """
        folder = self.root / stage_name(label.split()[0], fingerprint(code_digest(), label, inputs))
        # Stages that overlap may both need this one.
        with self._stage_locks.setdefault(folder, threading.Lock()):
            return self._finished(label, folder, work)

    def _finished(self, label: str, folder: Path, work: Callable[[Path], dict[str, Any] | None]) -> Stage:
        is_new = folder not in self._ledgers or self._ledgers[folder].facts is None
        if is_new:
            self._ledgers[folder] = Ledger(folder)
            if self._ledgers[folder].was_damaged:
                self.say(f"{label}: some of its files were lost or changed, so it is redone")
        ledger = self._ledgers[folder]
        if ledger.facts is None:
            with self.timed(label):
                ledger.finish(work(folder) or {})
        elif is_new:
            self.say(f"{label:<28}   reused")
        return Stage(label, folder, ledger.facts or {}, tuple(folder / name for name in sorted(ledger.files)))

    def has(self, path: Path) -> bool:
        """Whether a file is finished. The disk isn't asked, since NFS would remember a "no" after a task wrote it."""
        return self._ledger(path).has(path)

    def keep(self, *paths: Path) -> None:
        """Let a later try of the stage go on from these files or folders, all or none."""
        self._ledger(paths[0]).keep(paths)

    def discard(self, *paths: Path) -> None:
        """Delete files or folders that the stage is done with."""
        self._ledger(paths[0]).discard(list(paths))

    def _ledger(self, path: Path) -> Ledger:
        """Files outside any stage, such as the encoder's results, stand each on its own."""
        folder = self.root / path.relative_to(self.root).parts[0]
        if folder not in self._ledgers:
            self._ledgers[folder] = Ledger(folder, independent=True)
        return self._ledgers[folder]

    def map(
        self,
        label: str,
        task: Callable[..., T],
        calls: Iterable[tuple[Any, ...]],
        threads: bool = False,
        megabytes: int = _TASK,
        most: int | None = None,
    ) -> Iterator[T]:
        """Yield `task(*call)` in the order of `calls`. A task may run on another machine, so it takes paths.

        Use `threads` for kernels that release the GIL. `megabytes` is what one task holds, and `most` how many
        may run here at once, if not `workers`.
        """
        jobs = (partial(task, *call) for call in calls)
        with closing(self.scheduler.run(jobs, threads, megabytes, most)) as results:
            yield from self.bar(results, label, total=len(calls) if isinstance(calls, Sized) else None)

    def together(self, *steps: Callable[[], Any]) -> list[Any]:
        """Call functions that run stages, side by side, so that one uses the cores that another leaves idle."""
        return self.scheduler.together(steps)

    def each(self, step: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        """The same for one function and several arguments."""
        return self.together(*(partial(step, item) for item in items))

    def call(self, task: Callable[..., T], *arguments: Any) -> T:
        """Run one function where the tasks run."""
        return self.scheduler.call(partial(task, *arguments))

    def make(
        self,
        label: str,
        task: Callable[..., None],
        calls: Iterable[tuple[Any, ...]],
        outputs: int = 1,
        **options: Any,
    ) -> None:
        """Run `task(*call)` unless it has been run. A call begins with the paths of its `outputs`, or one list.

        The task is given paths in the scratch folder in their place, and only this process moves its files to the
        stage. Dask may run a task twice, and a worker that it has given up may finish one at any later time.
        """
        self.scratch.mkdir(parents=True, exist_ok=True)
        missing = (
            (task, call[:outputs], call[outputs:], self.scratch)
            for call in calls
            if not self.has(_paths(call[:outputs])[0])
        )
        for drafts in self.map(label, _write_drafts, list(missing) if isinstance(calls, Sized) else missing, **options):
            for draft in drafts:
                draft.file.replace(draft.output)
            self._ledger(drafts[0].output).record({draft.output: draft.checksum for draft in drafts})

    def fill(
        self, label: str, task: Callable[..., None], folder: Path, calls: Iterable[tuple[Any, ...]], **options: Any
    ) -> list[Path]:
        """`make` a shard of `folder` for each call."""
        folder.mkdir(parents=True, exist_ok=True)
        shards: list[Path] = []

        def numbered() -> Iterator[tuple[Any, ...]]:
            for call in calls:
                shards.append(shard_path(folder, len(shards)))
                yield shards[-1], *call

        self.make(label, task, list(numbered()) if isinstance(calls, Sized) else numbered(), **options)
        return shards

    @contextmanager
    def sql(self) -> Iterator[Connection]:
        """A DuckDB connection that spills into the work folder. No task may be waited for while it is open."""
        limit = self.memory.for_sql()
        threads = max(1, min(self.workers, limit // 300))
        spill = self.root / stage_name("spill", os.urandom(8).hex())
        with self.scheduler.slot(limit), connect(threads, limit, spill) as connection:
            yield connection

    def rows(self, query: str, files: Sequence[Path]) -> Iterator[tuple[Any, ...]]:
        """Stream the rows of a query on the view `shards` of these files; with no file there are none."""
        if not files:
            return
        with self.sql() as sql:
            create_views(sql, shards=files)
            sql.execute(query)
            while batch := sql.fetchmany(10_000):
                yield from batch

    def prune(self) -> None:
        """Delete the stages that this run had no use for, and the scratch folder.

        A lost worker may be writing in that. What can't be deleted is left to the next build.
        """
        # Older releases' stages have no ending, but a marker.
        older = (marker.parent for marker in self.root.glob(f"{STAGES.removesuffix(_SUFFIX)}/done.json"))
        for folder in {*self.root.glob(STAGES), *older} - self._ledgers.keys():
            with suppress(OSError):
                remove_stage(folder)


def remove_stage(folder: Path) -> None:
    """It is renamed first, so that a stage that is half deleted is never taken up again."""
    doomed = folder.with_name(stage_name("deleted", os.urandom(8).hex()))
    folder.rename(doomed)
    shutil.rmtree(doomed)


def _paths(outputs: Sequence[Any]) -> Sequence[Path]:
    return outputs[0] if isinstance(outputs[0], list) else outputs


class _Draft(NamedTuple):
    """A task's `file` in the scratch folder, which is to become its `output`."""

    file: Path
    output: Path
    checksum: Checksum


def _write_drafts(
    task: Callable[..., None], outputs: Sequence[Any], arguments: Sequence[Any], scratch: Path
) -> list[_Draft]:
    """The names are random, since two runs of a task may be on hosts with the same process ids."""
    paths = _paths(outputs)
    files = [scratch / f"{path.relative_to(scratch.parent).parts[0]}.{os.urandom(8).hex()}" for path in paths]
    task(*(files if paths is outputs else [files]), *arguments)
    return [_Draft(file, path, checksum(file)) for file, path in zip(files, paths)]
