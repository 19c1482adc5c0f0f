"""Running tasks on a Dask cluster whose workers all see the work folder."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path

from distributed import Client, KilledWorker
from distributed.comm import CommClosedError

from ppdb.builders.runtime.runners import Job, T, in_order
from ppdb.builders.runtime.workspace import code_digest
from ppdb.errors import ResourceError, summary

_CONNECT_SECONDS = 10


class DaskCluster:
    def __init__(self, client: Client) -> None:
        self.client = client

    def threads(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    def run(self, jobs: Iterable[Job[T]]) -> Iterator[T]:
        """The scheduler gives a dead worker's tasks to another."""
        try:
            for future in in_order(lambda job: self.client.submit(job, pure=False), jobs, lambda: 3 * self.threads()):
                yield future.result()
        except KilledWorker:
            raise ResourceError(
                "a task killed several Dask workers, probably for lack of memory; give each 2 GB a thread and run again"
            ) from None
        except (CancelledError, CommClosedError, RuntimeError, OSError) as error:
            if self.client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise ResourceError("the Dask scheduler went away; start it and run again to go on") from None


@contextmanager
def connect(address: str, root: Path, say: Callable[[str], None]) -> Iterator[DaskCluster]:
    """`address` may also be a scheduler file."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        where = {"scheduler_file" if os.path.isfile(address) else "address": address}
        client = Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise ResourceError(
            f"cannot reach a Dask scheduler at {address} ({summary(error)}); start one with: dask scheduler"
        ) from None
    with client:
        if not client.nthreads():
            say(f"waiting for a worker; start one with: dask worker {address}")
            client.wait_for_workers(1)
        _check_workers(client, root)
        yield DaskCluster(client)


def _check_workers(client: Client, root: Path) -> None:
    probe = root / f".probe.{os.urandom(4).hex()}.tmp"
    probe.touch()
    try:
        answers = client.run(_inspect, probe, on_error="return")
    except Exception as error:  # A worker without ppdb fails in unpickling, with any kind of error.
        answers = {"of this scheduler": error}
    finally:
        probe.unlink()
    for worker, answer in answers.items():
        if answer == (False, code_digest()):
            raise ResourceError(f"the worker {worker} can't see {root}; give a --work-dir that every machine mounts")
        if answer != (True, code_digest()):
            raise ResourceError(f"the worker {worker} has another ppdb or none; install the same one everywhere")


def _inspect(probe: Path) -> tuple[bool, str]:
    return probe.exists(), code_digest()
