"""The latest release, run beside today's code.

python -m benchmarks.released build --lang ja --db released.ppdb

It needs the benchmarks extra, which has the libraries that only the release uses.
"""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from benchmarks.lexicons import WORK

COMMIT = "647e811"


def checkout():
    """A folder in which `python -m ppdb` runs the release, on this environment's libraries."""
    folder = WORK / f"ppdb-{COMMIT}"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[1])
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(folder, filter="data")
    return folder


if __name__ == "__main__":
    start = f"import sys; sys.path.insert(0, {str(checkout())!r}); from ppdb.cli.main import main; main()"
    sys.exit(subprocess.call([sys.executable, "-c", start, *sys.argv[1:]]))
