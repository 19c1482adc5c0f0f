"""The time and peak memory of `ppdb amend`, and a lookup before and after it. Linux only.

python -m benchmarks.amend DATABASE [LINES]

The lines are drawn from the database's commoner entries, evenly over its languages. Of every ten, six add a pair, three
block a listed pair, and one blocks a phrase from every list.
"""

import filecmp
import heapq
import random
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import ppdb
from benchmarks.lookup import microseconds
from benchmarks.report import row, table
from ppdb.query.lookup.database import stores_of

COMMONER = 20_000
KINDS = ["add"] * 6 + ["pair"] * 3 + ["phrase"]
LOOKUPS = 2000


def commoner_phrases(db, lang):
    """Those of letters and spaces that have an answer, so that each can be written in a list as it is."""
    stores = stores_of(db)
    phrases = heapq.nlargest(COMMONER, db.phrases(lang), key=lambda phrase: stores.entry(lang, phrase).weight)
    return [
        phrase
        for phrase in phrases
        if phrase.replace(" ", "").isalpha() and db.language_of(phrase) == lang and db.paraphrases(phrase)
    ]


def write_lists(db, phrases, count, folder):
    chance, added, blocked = random.Random(0), [], []
    for pool in phrases.values():
        drawn = iter(chance.sample(pool, len(pool)))
        for _, kind in zip(range(count // len(phrases)), cycle(KINDS)):
            phrase = next(drawn)
            if kind == "add":
                added.append(f"{phrase} => {next(drawn)}")
            else:
                blocked.append(f"{phrase}\t{db.paraphrases(phrase)[0].text}" if kind == "pair" else phrase)
    for name, lines in (("add.txt", added), ("block.txt", blocked)):
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def measure(name, *words):
    """GNU time starts it, since a child of this process would inherit its peak memory."""
    command = ["/usr/bin/time", "-f", "%e %U %S %M", sys.executable, "-m", "ppdb", "amend", *words]
    result = subprocess.run(command, capture_output=True, text=True)
    *log, cost = result.stderr.splitlines()
    print(*log[-3:], sep="\n", file=sys.stderr)
    result.check_returncode()
    seconds, user, system, kilobytes = map(float, cost.split())
    row(name, f"{seconds:.1f}", f"{user + system:.1f}", round(kilobytes * 1024 / 1e6))


def compare_lookups(databases, phrases):
    table("lookup", *(f"{name}, µs" for name in databases))
    for lang, pool in phrases.items():
        drawn = random.Random(1).choices(pool, k=LOOKUPS)
        times = microseconds({name: db.paraphrases for name, db in databases.items()}, drawn)
        row(lang, *(f"{time:.2f}" for time in times.values()))


def main(path, count="1000"):
    db = ppdb.open(path)
    phrases = {lang: commoner_phrases(db, lang) for lang in db.languages}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        amended = folder / "amended.ppdb"
        write_lists(db, phrases, int(count), folder)
        table("run", "seconds", "CPU seconds", "peak resident MB")
        lists = ["--add", folder / "add.txt", "--block", folder / "block.txt"]
        measure(f"{int(count):,} lines", "--db", path, "--output", amended, *lists)
        with ppdb.open(amended) as after:
            measure("undoing them", "--db", amended)
            # The undone copy is the control: it has the original's bytes, and was written as recently as the other.
            compare_lookups({"before": db, "after": after, "undone": ppdb.open(amended)}, phrases)
        print("\nUndone, it has the original's bytes:", filecmp.cmp(path, amended, shallow=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
