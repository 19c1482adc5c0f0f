"""The build's speed and size, its lookups and its alignment, beside the latest release's. Linux only.

python -m benchmarks.build FOLDER [default] [hansards] [workers] [lookup] [alignment]

The folder gets the databases, and keeps the release's figures, so that a second run times only today's code. Delete it
on another machine. `lookup` reads the database that `default` made.
"""

import json
import sys
from itertools import islice
from pathlib import Path

from benchmarks import alignment, fusion, lookup, released
from benchmarks.cost import Cost, measured
from benchmarks.data import DATA
from benchmarks.report import row, table
from ppdb.io.lines import read_lines

STATISTICAL = ("--lang", "fr", "--method", "statistical", "--memory", "4G")
HEADINGS = ("build", "time", "memory", "work folder", "database", "one core busy")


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


def show(label, cost):
    sizes = (f"{size:.2f} GB" for size in (cost.memory, cost.disk, cost.database))
    row(label, f"{cost.seconds:.0f} s", *sizes, f"{cost.one_core_share:.0%}")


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


PARTS = {
    "default": default,
    "hansards": hansards,
    "workers": workers,
    "lookup": lambda folder: lookup.main(str(folder / "default.ppdb")),
    "alignment": lambda folder: (alignment.main("kftt-test", "hmm", "fused"), fusion.budget()),
}


def main(folder, *parts):
    folder = Path(folder).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    warm_up(folder)
    for part in parts or PARTS:
        PARTS[part](folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
