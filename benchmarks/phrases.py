"""MRR@10 of databases' long lists on the gold files, and each one's paired difference from the first.

python -m benchmarks.phrases DATABASE...
"""

import sys
from pathlib import Path

import numpy as np

import ppdb
from benchmarks.data import DATA
from benchmarks.report import row, table, with_interval
from ppdb.lang import key
from ppdb.query.evaluate import read_gold

# Each file's name, and the rows that are scored.
GOLD_FILES = {
    "common-phrases_en": "all",
    "common-phrases_ja": "all",
    "coinco-phrases_en": "even",
    "matcha_ja": "even",
    "coinco_en": "even",
    "sudachi_ja": "even",
}


def reciprocal_ranks(db, name, rows):
    lang, found = name.rpartition("_")[2], []
    for phrase, accepted in read_gold(DATA / f"lexical/{name}.tsv", rows):
        hits = {key(text, lang) for text in accepted}
        listed = enumerate(db.paraphrases(phrase, 10, lang, min_score=0), 1)
        found.append(next((1 / rank for rank, one in listed if key(one.text, lang) in hits), 0))
    return np.array(found)


def main(*paths):
    names = [Path(path).stem for path in paths]
    table("gold", *names, *(f"{names[0]} less {name}" for name in names[1:]))
    for name, rows in GOLD_FILES.items():
        ranks = [reciprocal_ranks(ppdb.open(path), name, rows) for path in paths]
        row(f"`{name}`", *map(with_interval, ranks), *(with_interval(ranks[0] - other, "+") for other in ranks[1:]))


if __name__ == "__main__":
    main(*sys.argv[1:])
