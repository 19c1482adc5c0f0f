"""Importing made-up PPDB lines, and reading them beside nlpaug's loader. Linux only.

python -m benchmarks.imports [PAIRS_TO_COMPARE] [PAIRS_TO_IMPORT]
"""

import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nlpaug.model.word_dict import Ppdb

import ppdb
from benchmarks.report import row, table

PER_PHRASE, WORKERS = 20, 4


def write_pairs(path, pairs):
    """A phrase's lines are spread over the whole file, as in PPDB, which is sorted by score."""
    phrases = pairs // PER_PHRASE
    with open(path, "w") as file:
        file.writelines(
            f"[NN] ||| word{n % phrases} ||| other{n * 7919 % 1_000_003} ||| PPDB2.0Score={5 - 4 * n / pairs:.5f} "
            "AGigaSim=0.7 ||| 0-0 ||| Equivalence\n"
            for n in range(pairs)
        )


def imported(folder, pairs):
    write_pairs(folder / "pairs.txt", pairs)
    start = time.perf_counter()
    command = [sys.executable, "-m", "ppdb", "import", folder / "pairs.txt", "--db", folder / "pairs.ppdb", "--force"]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0
    return f"{time.perf_counter() - start:.0f}", f"{usage.ru_maxrss / 1e6:.2f}"


def private_megabytes():
    return int(re.search(r"Private_Dirty:\s+(\d+)", Path("/proc/self/smaps_rollup").read_text())[1]) / 1000


def serve(load, phrases, results):
    before, start = private_megabytes(), time.perf_counter()
    lookup = load()
    assert lookup("word1")
    first = time.perf_counter() - start
    assert all(lookup(f"word{n}") for n in range(0, phrases, 10))
    results.put((first, private_megabytes() - before))


def compare(folder, pairs):
    """Each worker opens the data for itself, as under spawn. They run one after another, to fit in memory."""
    table(f"{pairs:,} pairs", "first answer, s", f"private memory of {WORKERS} workers, MB")
    context = multiprocessing.get_context("fork")
    loaders = {
        "ppdb": lambda: ppdb.open(folder / "pairs.ppdb").paraphrases,
        "nlpaug": lambda: Ppdb(folder / "pairs.txt").predict,
    }
    for name, load in loaders.items():
        results, found = context.SimpleQueue(), []
        for _ in range(WORKERS):
            worker = context.Process(target=serve, args=(load, pairs // PER_PHRASE, results))
            worker.start()
            worker.join()
            assert worker.exitcode == 0
            found.append(results.get())
        times, memories = zip(*found)
        row(name, f"{min(times):.2g}", f"{sum(memories):,.0f}")


def main(compared=5_000_000, largest=20_000_000):
    assert ppdb.open  # Imports the reader, whose import is not part of the comparison.
    with tempfile.TemporaryDirectory() as scratch:
        sizes = {int(pairs): imported(Path(scratch), int(pairs)) for pairs in (largest, compared)}
        table("pairs imported", "s", "peak memory, GB")
        for pairs, figures in sizes.items():
            row(pairs, *figures)
        compare(Path(scratch), int(compared))


if __name__ == "__main__":
    main(*sys.argv[1:])
