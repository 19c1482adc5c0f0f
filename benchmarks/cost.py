"""What one build costs, from an empty work folder: its time, memory, disk and idle cores. Linux only."""

import contextlib
import os
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 1.0
# A large build takes longer to sample, and is sampled less often, so that this takes at most such a share of a core.
_SAMPLING_SHARE = 0.02
_STAGE_LINE = re.compile(r"^(\S.*?) +(\d+\.\d) s$", re.MULTILINE)
# A sample in which the whole machine used fewer cores than this had only one busy.
_ONE_CORE = 1.5


class Cost(NamedTuple):
    seconds: float
    # Peaks in gigabytes. Memory is the proportional set size of all the processes, mapped files included.
    memory: float
    disk: float
    database: float
    one_core_share: float
    processor_seconds: float = 0
    # The most that any one process had open at a sample.
    open_files: int = 0
    # What the build printed.
    log: str = ""

    @property
    def stages(self):
        """Each stage's seconds. Stages overlap, so these add up to more than the build's."""
        found = Counter()
        for label, seconds in _STAGE_LINE.findall(self.log):
            found[label] += float(seconds)
        return found


def _each(measure, items):
    for item in items:
        with contextlib.suppress(psutil.Error, OSError):  # It has just gone.
            yield measure(item)


def _children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command(path, work, *options):
    """The language is Japanese, unless the options name another."""
    return [sys.executable, "-m", "ppdb", "build", "--lang", "ja", "--db", path, "--work-dir", work, *options]


def measured(path, *options, checkout=None, most_files=None):
    """`most_files` is a limit on each process's open files, as `ulimit -n` sets."""
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (most_files, most_files)) if most_files else None
    memory = disk = open_files = one_core_seconds = 0
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryFile("w+") as log:
        start, processor_start = time.perf_counter(), _children_seconds()
        build = psutil.Popen(command(path, work, *options), stderr=log, cwd=checkout, preexec_fn=limit)
        psutil.cpu_percent()
        while build.poll() is None:
            began, own_start = time.perf_counter(), time.process_time()
            processes = [build, *chain.from_iterable(_each(lambda one: one.children(True), [build]))]
            memory = max(memory, sum(_each(lambda one: one.memory_full_info().pss, processes)))
            open_files = max([open_files, *_each(psutil.Process.num_fds, processes)])
            files = (os.path.join(folder, name) for folder, _, names in os.walk(work) for name in names)
            disk = max(disk, sum(_each(os.path.getsize, files)))
            with contextlib.suppress(psutil.TimeoutExpired):
                build.wait(max(_SAMPLE_SECONDS, (time.process_time() - own_start) / _SAMPLING_SHARE))
            if psutil.cpu_percent() / 100 * psutil.cpu_count() < _ONE_CORE:
                one_core_seconds += time.perf_counter() - began
        seconds = time.perf_counter() - start
        log.seek(0)
        printed = log.read()
        print(printed, file=sys.stderr)
    assert build.returncode == 0
    sizes = (size / 1e9 for size in (memory, disk, Path(path).stat().st_size))
    return Cost(seconds, *sizes, one_core_seconds / seconds, _children_seconds() - processor_start, open_files, printed)
