"""`--simpler` in context, on BenchLS. Nothing is fitted on it, and its even rows are scored.

python -m benchmarks.simpler DATABASE

A miss is wrong. Difficulty is the gold's rank of a right answer, from 0 for the row's simplest to 1 for its hardest.
"""

import sys
from typing import NamedTuple

import numpy as np

import ppdb
from benchmarks.coinco import gap_in_tokens
from benchmarks.data import DATA
from benchmarks.report import row, table
from ppdb.batching import batches
from ppdb.io.lines import read_lines
from ppdb.query.context.gaps import Gap
from ppdb.query.context.scorer import Request, Scorer


class Task(NamedTuple):
    gap: Gap
    difficulties: dict[str, float]


def tasks():
    for line in list(read_lines(DATA / "lexical/benchls_en.tsv"))[1::2]:
        sentence, _, position, *substitutes = line.split("\t")
        ranks = {text: int(rank) for rank, _, text in (one.partition(":") for one in substitutes)}
        hardest = max(max(ranks.values()) - 1, 1)
        gap = gap_in_tokens(sentence.split(" "), int(position))
        yield Task(gap, {text: (rank - 1) / hardest for text, rank in ranks.items()})


def first_answers(db, scorer, some, simpler):
    for batch in batches(some, 32):
        lists = [
            [item.text for item in db.paraphrases(task.gap.phrase, None, "en", min_score=0, simpler=simpler)]
            for task in batch
        ]
        if scorer:
            best = scorer.best("en", [Request(task.gap, texts, 1) for task, texts in zip(batch, lists)])
            lists = [[texts[one.candidate] for one in scored] for texts, scored in zip(lists, best)]
        yield from (texts[0].lower() if texts else "" for texts in lists)


def main(path):
    db, some = ppdb.open(path), list(tasks())
    scorer = Scorer(db)
    table(f"{len(some)} words", "answered", "precision@1", "difficulty of the right answers")
    for name, judge, simpler in (
        ("the list's order", None, False),
        ("`--simpler`", None, True),
        ("`--context`", scorer, False),
        ("both", scorer, True),
    ):
        answers = list(first_answers(db, judge, some, simpler))
        right = [task.difficulties[text] for task, text in zip(some, answers) if text in task.difficulties]
        row(name, sum(map(bool, answers)) / len(some), len(right) / len(some), float(np.mean(right)))


if __name__ == "__main__":
    main(*sys.argv[1:])
