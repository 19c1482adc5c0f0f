"""The build's speed and size, its lookups and its alignment, beside the latest release's. Linux only.

python -m benchmarks.build FOLDER [default] [hansards] [workers] [lookup] [alignment] [million] [five-million]

The folder gets the databases, and keeps the release's figures, so that a second run times only today's code. Delete it
on another machine. `lookup` reads the database that `default` made. With no part named, the last two are
left out. `five-million` needs about 35 GB of disk, and is compared with the figures that `million` left.
"""

import json
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks import alignment, copies, fusion, lookup, released
from benchmarks.cost import Cost, measured
from benchmarks.data import DATA
from benchmarks.report import row, table
from ppdb.builders.runtime import memory
from ppdb.io.lines import read_lines

STATISTICAL = ("--lang", "fr", "--method", "statistical", "--memory", "4G")
HEADINGS = ("build", "time", "memory", "work folder", "database", "one core busy")
LARGE = ("--lang", "fr", "--method", "statistical", "--memory", "6G")
MILLION, MOST_FILES = 1_000_000, 1024


def hansards_files(folder, step):
    """Every `step`th pair."""
    files = [folder / f"hansards-{step}.{lang}" for lang in ("en", "fr")]
    if not all(file.exists() for file in files):
        lines = islice(read_lines(DATA / "corpora/hansards.en-fr.tsv.bz2"), 0, None, step)
        for file, side in zip(files, zip(*(line.split("\t") for line in lines))):
            file.write_text("".join(f"{line}\n" for line in side), "utf-8")
    return files[::-1]


def warm_up(folder, checkout=None):
    """A small build downloads the models and compiles the kernels, which only a user's first build pays for."""
    path = folder / "warm-up.ppdb"
    path.unlink(missing_ok=True)
    measured(path, *hansards_files(folder, 500), "--lang", "fr", "--neural-pairs", "20", checkout=checkout)


def cells(cost):
    sizes = (f"{size:.2f} GB" for size in (cost.memory, cost.disk, cost.database))
    return f"{cost.seconds:.0f} s", *sizes, f"{cost.one_core_share:.0%}"


def show(label, cost):
    row(label, *cells(cost))


def ours(folder, name, *options):
    show(f"ppdb, {name}", measured(folder / f"{name}.ppdb", *options))


def release(folder, name, *options):
    kept = folder / f"{released.COMMIT} {name}.json"
    if not kept.exists():
        warm_up(folder, released.checkout())
        kept.write_text(json.dumps(measured(kept.with_suffix(".ppdb"), *options, checkout=released.checkout())))
    show(f"{released.COMMIT}, {name}", Cost(*json.loads(kept.read_text())))


def default(folder):
    """The starter data should be in its cache."""
    table(*HEADINGS)
    release(folder, "default")
    ours(folder, "default")


def hansards(folder):
    table(*HEADINGS)
    release(folder, "Hansards", *hansards_files(folder, 1), *STATISTICAL)
    ours(folder, "Hansards", *hansards_files(folder, 1), *STATISTICAL)


def workers(folder):
    """Both are to be set beside `hansards`."""
    table(*HEADINGS)
    ours(folder, "a tenth", *hansards_files(folder, 10), *STATISTICAL)
    ours(folder, "Hansards on one worker", *hansards_files(folder, 1), *STATISTICAL, "--workers", "1")


def millions(folder, count):
    """Respelt copies of the first million pairs of the Hansards. The corpus and the database are deleted afterwards."""
    files, path = [folder / f"copies-{count}.{lang}" for lang in ("fr", "en")], folder / f"copies-{count}.ppdb"
    words = copies.write_copies(hansards_files(folder, 1), files, MILLION, count)
    memory.release()
    path.unlink(missing_ok=True)
    cost = measured(path, *files, *LARGE, most_files=MOST_FILES)
    (folder / f"copies-{count}.json").write_text(json.dumps([words, cost]))
    for file in (*files, path):
        file.unlink()
    kept = {int(file.stem.split("-")[1]): json.loads(file.read_text()) for file in folder.glob("copies-*.json")}
    show_millions({count: (words, Cost(*cost)) for count, (words, cost) in sorted(kept.items())})


def show_millions(builds):
    table("pairs", "distinct words", "processor time", "open files", *HEADINGS[1:])
    for count, (words, cost) in builds.items():
        row(f"{count * MILLION:,}", f"{words:,}", f"{cost.processor_seconds:.0f} s", cost.open_files, *cells(cost))
    seconds = [cost.stages | Counter({"the whole build": cost.seconds}) for _, cost in builds.values()]
    table("seconds", *(f"{count * MILLION:,} pairs" for count in builds), "last over first")
    for stage, first in seconds[0].items():
        row(stage, *(f"{one[stage]:.0f}" for one in seconds), f"{seconds[-1][stage] / first:.2f}")


PARTS = {
    "default": default,
    "hansards": hansards,
    "workers": workers,
    "lookup": lambda folder: lookup.main(str(folder / "default.ppdb")),
    "alignment": lambda folder: (alignment.main("kftt-test", "hmm", "fused"), fusion.budget()),
}
LARGE_PARTS = {"million": lambda folder: millions(folder, 1), "five-million": lambda folder: millions(folder, 5)}


def main(folder, *parts):
    folder = Path(folder).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    warm_up(folder)
    for part in parts or PARTS:
        (PARTS | LARGE_PARTS)[part](folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
