"""The default build's time and memory, from an empty work folder. Linux only.

python -m benchmarks.build DATABASE [OPTIONS...]
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def gigabytes(pid):
    """The proportional set size of a process and all its descendants."""
    try:
        own = int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]) * 1024 / 1e9
        children = [
            child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        ]
    except (OSError, TypeError):  # It has just ended.
        return 0
    return own + sum(map(gigabytes, children))


def main(path, *options):
    with tempfile.TemporaryDirectory() as work:
        start, peak = time.perf_counter(), 0
        build = subprocess.Popen(
            [sys.executable, "-m", "ppdb", "build", "--lang", "ja", "--db", path, "--work-dir", work, *options]
        )
        while build.poll() is None:
            peak = max(peak, gigabytes(build.pid))
            time.sleep(1)
        assert build.returncode == 0
        disk = sum(file.stat().st_size for file in Path(work).rglob("*")) / 1e9
        print(f"{time.perf_counter() - start:.0f} s, {peak:.1f} GB of memory, {disk:.1f} GB of work folder")


if __name__ == "__main__":
    main(*sys.argv[1:])
