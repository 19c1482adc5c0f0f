"""What the neural aligner adds to the lists, and what it costs.

python -m benchmarks.encoder business FOLDER
python -m benchmarks.encoder kyoto FOLDER
python -m benchmarks.encoder sheets FOLDER DATABASE...
python -m benchmarks.encoder judged DATABASE...

The first two make their builds in the folder. The last two compare builds of the starter on the development draw of
benchmarks/ranking/judged.py, whose `keep` stores a judge's answers.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import ppdb
from benchmarks import phrases, released
from benchmarks.build import warm_up
from benchmarks.cost import measured
from benchmarks.data import DATA, raw_pairs, write_sides
from benchmarks.ranking.judged import TOP, entries, label_of
from benchmarks.ranking.sheets import GOOD, Question, write_sheets
from benchmarks.report import row, table, with_interval

BUSINESS = DATA / "corpora/business.en-ja.tsv.gz"


def business(folder):
    """MRR@10 is of all the rows of `coinco_en`."""
    folder = Path(folder).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    builds = {
        "default": ((), None),
        "no encoder": (("--neural-pairs", "0"), None),
        f"{released.COMMIT}, every pair": (("--neural-pairs", "all"), released.checkout()),
    }
    warm_up(folder)
    warm_up(folder, released.checkout())
    table("build", "time", "MRR@10", "the default's gain")
    ranks = {}
    for name, (options, checkout) in builds.items():
        path = folder / f"business {name}.ppdb"
        cost = measured(path, BUSINESS, "--force", *options, checkout=checkout)
        ranks[name] = phrases.reciprocal_ranks(ppdb.open(path), "coinco_en", "all")
        row(
            name,
            f"{cost.seconds:.0f} s",
            with_interval(ranks[name]),
            with_interval(ranks["default"] - ranks[name], "+"),
        )


def kyoto(folder):
    """Every fourth pair, with the default budget and with none."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    corpus = write_sides(folder / "kyoto", raw_pairs("kyoto")[::4])
    paths = []
    for name, pairs in (("default", None), ("no encoder", 0)):
        paths.append(folder / f"{name}.ppdb")
        report = ppdb.build("ja", corpus, neural_pairs=pairs, db=paths[-1], work_dir=folder / "work", progress=True)
        print(f"{name}: the encoder saw {report.corpora[0].neural_pairs:,} pairs")
    phrases.main(*paths)


def _shown(path):
    db = ppdb.open(path)
    return {entry: [one.text for one in db.paraphrases(entry.phrase, TOP, entry.lang)] for entry in entries(db, "dev")}


def sheets(folder, *paths):
    questions = []
    for path in paths:
        for (lang, _, phrase), texts in _shown(path).items():
            if missing := [text for text in texts if not label_of(lang, phrase, text)]:
                questions.append(Question(lang, phrase, missing))
    write_sheets(Path(folder), questions)


def _counts(path):
    """For each kind of entry, a row for each entry: whether its first answer is good, its good answers, its others."""
    counts = defaultdict(list)
    for (lang, kind, phrase), texts in _shown(path).items():
        letters = [label_of(lang, phrase, text) for text in texts]
        if None in letters:
            sys.exit(f"a pair of {phrase!r} has no label; run sheets, and benchmarks.ranking.judged keep")
        good = letters.count(GOOD)
        counts[f"{lang} {kind}s"].append((letters[:1] == [GOOD], good, len(letters) - good))
    return {name: np.array(rows, float) for name, rows in counts.items()}


def judged(first, *others):
    """Each other database's paired gain over the first."""
    before = _counts(first)
    for path in others:
        table(Path(path).stem, "first answer good", "good answers an entry", "other answers an entry")
        for name, after in _counts(path).items():
            row(name, *(with_interval(gains, "+") for gains in (after - before[name]).T))


if __name__ == "__main__":
    {"business": business, "kyoto": kyoto, "sheets": sheets, "judged": judged}[sys.argv[1]](*sys.argv[2:])
