"""The context scorer on public gold data, and its speed.

python -m benchmarks.context.public coinco DATABASE
python -m benchmarks.context.public simpler DATABASE
python -m benchmarks.context.public speed DATABASE

A miss is wrong. Nothing is fitted on BenchLS or on CoInCo's even sentences.
"""

import time
from typing import NamedTuple

import click
import numpy as np
import psutil
import torch
import transformers

import ppdb
from benchmarks.context import gold
from benchmarks.context.cache import CachingScorer
from benchmarks.data import DATA
from benchmarks.report import row, table
from ppdb.io.lines import read_lines
from ppdb.lang import language
from ppdb.query.context.gaps import Gap
from ppdb.query.context.scorer import Request

_SCORED, _TIMED, _PLAIN_WORDS = 1000, 30, 25

database = click.argument("db", type=ppdb.open)


def first_answers(db, scorer, gaps, simpler=False):
    """The scorer's, or with none the list's."""
    lists = [[one.text for one in db.paraphrases(gap.phrase, None, "en", min_score=0, simpler=simpler)] for gap in gaps]
    if scorer:
        best = scorer.best("en", [Request(gap, texts, 1, proposes=not simpler) for gap, texts in zip(gaps, lists)])
        lists = [[one.text for one in scored] for scored in best]
    return [texts[0].lower() if texts else "" for texts in lists]


@click.group(help=__doc__)
def main():
    pass


@main.command()
@database
def coinco(db):
    """Precision@1 on a sample of the even sentences."""
    contexts = gold.coinco("even", _SCORED)
    table(f"{len(contexts):,} contexts", "precision@1")
    for name, scorer in (("the list's order", None), ("the scorer", CachingScorer(db))):
        answers = first_answers(db, scorer, [context.gap for context in contexts])
        row(name, float(np.mean([context.accepts(text) for context, text in zip(contexts, answers)])))


class Task(NamedTuple):
    gap: Gap
    difficulties: dict[str, float]


def tasks():
    for line in list(read_lines(DATA / "lexical/benchls_en.tsv"))[1::2]:
        sentence, _, position, *substitutes = line.split("\t")
        ranks = {text: int(rank) for rank, _, text in (one.partition(":") for one in substitutes)}
        hardest = max(max(ranks.values()) - 1, 1)
        gap = gold.gap_in_tokens(sentence.split(" "), int(position))
        yield Task(gap, {text: (rank - 1) / hardest for text, rank in ranks.items()})


@main.command()
@database
def simpler(db):
    """BenchLS's even rows. Difficulty is the gold's rank of a right answer, from 0 for the simplest to 1."""
    some, scorer = list(tasks()), CachingScorer(db)
    table(f"{len(some)} words", "answered", "precision@1", "difficulty of the right answers")
    for name, judge, is_simpler in (
        ("the list's order", None, False),
        ("`--simpler`", None, True),
        ("`--context`", scorer, False),
        ("both", scorer, True),
    ):
        answers = first_answers(db, judge, [task.gap for task in some], is_simpler)
        right = [task.difficulties[text] for task, text in zip(some, answers) if text in task.difficulties]
        row(name, sum(map(bool, answers)) / len(some), len(right) / len(some), float(np.mean(right)))


@main.command()
@database
def speed(db):
    """One span's top 5 with the models loaded, by turns with a plain pass of the masked model over 25 words."""
    name, validator = language("en").masked_model, ppdb.Validator(db)
    model = transformers.AutoModelForMaskedLM.from_pretrained(name).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    gaps = [one.gap for one in gold.coinco("even", _SCORED) if len(one.gap.text.split()) >= _PLAIN_WORDS - 2]
    seconds = []
    for gap in gaps[: _TIMED + 1]:
        times = [time.perf_counter()]
        validator.rank(gap.phrase, gap.text, 5)
        times.append(time.perf_counter())
        with torch.inference_mode():
            model.base_model(**tokenizer(gap.text, return_tensors="pt"))
        seconds.append(np.diff([*times, time.perf_counter()]))
    ours, plain = np.median(seconds[1:], 0)
    memory = psutil.Process().memory_info().rss / 1e9
    print(
        f"a median of {ours:.2f} s, which is {ours / plain:.1f} plain passes without the head; {memory:.1f} GB in all"
    )


if __name__ == "__main__":
    main()
