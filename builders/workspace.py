"""The work folder: stages, their completion markers, and who runs their tasks."""

import hashlib
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import joblib
from tqdm import tqdm

import ppdb
from ppdb.errors import InputError, ResourceError
from ppdb.files import replacing

T = TypeVar("T")
MARKER = "done.json"


def fingerprint(*parts: object) -> str:
    """A short digest of JSON-like settings."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_digest() -> str:
    """Changes with the build's code, so that an upgrade never reuses a stale stage."""
    files = [*Path(ppdb.__file__).parent.glob("*.py"), *Path(__file__).parent.rglob("*.*")]
    sources = (file.read_bytes() for file in files if file.suffix in (".py", ".tsv"))
    return fingerprint(sorted(hashlib.sha256(source).hexdigest() for source in sources))


@dataclass(frozen=True)
class Stage:
    """A finished stage: its folder, and the facts that its marker records."""

    label: str
    folder: Path
    facts: dict[str, Any]

    @property
    def id(self) -> str:
        return self.folder.name

    def shards(self) -> list[Path]:
        return sorted(self.folder.glob("part-*.parquet"))


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:06}.parquet"


class Workspace:
    """Runs stages in a folder. A stage that finished with the same inputs and settings is not run again."""

    def __init__(
        self, root: Path, workers: int | None = None, progress: bool = False, memory_mb: int | None = None
    ) -> None:
        if workers is not None and workers < 1:
            raise InputError(f"cannot run with {workers} workers; give 1 or more")
        self.root = root
        self.workers: int = workers or joblib.cpu_count()
        self.progress = progress
        # What DuckDB may hold before it spills.
        self.memory_mb = memory_mb or max(1500, 400 * self.workers)
        self.seconds: dict[str, float] = {}
        self.used: set[Path] = set()

    def say(self, message: str) -> None:
        if self.progress:
            tqdm.write(message, file=sys.stderr)

    def bar(self, items: Iterable[Any] | None, label: str, **options: Any) -> "tqdm[Any]":
        """A progress bar, drawn on a terminal only."""
        return tqdm(items, label, leave=False, disable=None if self.progress else True, **options)

    @contextmanager
    def timed(self, label: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[label] = time.perf_counter() - start
        self.say(f"{label:<28}{self.seconds[label]:7.1f} s")

    def stage(self, label: str, inputs: object, work: Callable[[Path], dict[str, Any] | None]) -> Stage:
        """Have `work` fill the stage's folder, then write the marker with the facts that it returns."""
        digest = fingerprint(code_digest(), label, inputs)
        folder = self.root / f"{label.split()[0]}-{digest}"
        self.used.add(folder)
        if (folder / MARKER).exists():
            self.say(f"{label:<28}   reused")
        else:
            with self.timed(label):
                folder.mkdir(parents=True, exist_ok=True)
                facts = work(folder) or {}
                with replacing(folder / MARKER) as scratch:
                    scratch.write_text(json.dumps({"fingerprint": digest, "facts": facts}))
        return Stage(label, folder, json.loads((folder / MARKER).read_text())["facts"])

    def map(
        self, label: str, task: Callable[..., T], calls: Sequence[tuple[Any, ...]], threads: bool = False
    ) -> Iterator[T]:
        """Yield `task(*call)` in the order of `calls`. Use `threads` for kernels that release the GIL."""
        pool = joblib.Parallel(
            max(1, min(self.workers, len(calls))),
            backend="threading" if threads else "loky",
            return_as="generator",
            batch_size=1,
            **({} if threads else {"idle_worker_timeout": 5}),
        )
        try:
            yield from self.bar(pool(joblib.delayed(task)(*call) for call in calls), label, total=len(calls))
        except BrokenExecutor:
            raise ResourceError(
                "a worker died, probably for lack of memory; run again with fewer --workers to go on"
            ) from None

    def fill(
        self,
        label: str,
        task: Callable[..., None],
        folder: Path,
        calls: Iterable[tuple[Any, ...]],
        threads: bool = False,
    ) -> None:
        """Run `task(output, *call)` for each shard of `folder` that isn't there yet."""
        jobs: list[Any] = [(task, shard_path(folder, number), *call) for number, call in enumerate(calls)]
        for _ in self.map(label, _write_shard, [job for job in jobs if not job[1].exists()], threads):
            pass

    @contextmanager
    def sql(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A DuckDB connection that spills into the work folder."""
        config: dict[str, Any] = {
            "threads": min(self.workers, self.memory_mb // 300),
            "memory_limit": f"{self.memory_mb}MB",
            "temp_directory": str(self.root / "spill"),
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection

    def rows(self, query: str, files: Sequence[Path]) -> Iterator[tuple[Any, ...]]:
        """Stream the rows of a query whose `$1` is a list of files."""
        with self.sql() as sql:
            sql.execute(query, [list(map(str, files))])
            while batch := sql.fetchmany(10_000):
                yield from batch

    def prune(self) -> None:
        """Delete the finished stages that this run had no use for."""
        for folder in self.root.glob("*-" + "[0-9a-f]" * 16):
            if folder not in self.used and (folder / MARKER).exists():
                shutil.rmtree(folder)


def _write_shard(task: Callable[..., None], output: Path, *call: Any) -> None:
    with replacing(output) as scratch:
        task(scratch, *call)
