"""What one build costs, from an empty work folder: its time, memory, disk and idle cores. Linux only."""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 1.0
# A sample in which the whole machine used fewer cores than this had only one busy.
_ONE_CORE = 1.5


class Cost(NamedTuple):
    seconds: float
    # Peaks in gigabytes. Memory is the proportional set size of all the processes, mapped files included.
    memory: float
    disk: float
    database: float
    one_core_share: float


def _gigabytes(measure, items):
    total = 0
    for item in items:
        with contextlib.suppress(psutil.Error, OSError):  # It has just gone.
            total += measure(item)
    return total / 1e9


def command(path, work, *options):
    """The language is Japanese, unless the options name another."""
    return [sys.executable, "-m", "ppdb", "build", "--lang", "ja", "--db", path, "--work-dir", work, *options]


def measured(path, *options, checkout=None):
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryFile("w+") as log:
        start, memory, disk, busy_cores = time.perf_counter(), 0, 0, []
        build = psutil.Popen(command(path, work, *options), stderr=log, cwd=checkout)
        psutil.cpu_percent()
        while build.poll() is None:
            memory = max(memory, _gigabytes(lambda one: one.memory_full_info().pss, [build, *build.children(True)]))
            files = (os.path.join(folder, name) for folder, _, names in os.walk(work) for name in names)
            disk = max(disk, _gigabytes(os.path.getsize, files))
            time.sleep(_SAMPLE_SECONDS)
            busy_cores.append(psutil.cpu_percent() / 100 * psutil.cpu_count())
        seconds = time.perf_counter() - start
        log.seek(0)
        print(log.read(), file=sys.stderr)
    assert build.returncode == 0
    one_core_share = sum(cores < _ONE_CORE for cores in busy_cores) / len(busy_cores)
    return Cost(seconds, memory, disk, Path(path).stat().st_size / 1e9, one_core_share)
