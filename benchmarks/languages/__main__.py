"""The table of languages: how many common words each one's default build answers, and how well.

python -m benchmarks.languages [--db DATABASE]... [--sheets FOLDER] [BUILD...]
python -m benchmarks.languages --keep FOLDER

A BUILD is a language's code, with +freedict for a language of the starter that reads FreeDict as well. The default is
all of the table's. It needs Debian's mythes-* and dict-freedict-*, installed or in the folders PPDB_MYTHES and
PPDB_DICTD. English and Japanese are scored only if a --db has them.

Where there is no thesaurus, first answers are scored by benchmarks/labels/first_answers.tsv. For those that it lacks,
have the --sheets judged by benchmarks/ranking/RUBRIC.md, --keep the answers, and run this again.
"""

from pathlib import Path

import click
import numpy as np

import ppdb
from benchmarks import freedict_mirror
from benchmarks.languages import builds, firsts
from benchmarks.languages.words import SCORED, THESAURI, commonest, gold_rows
from benchmarks.ranking.sheets import write_sheets
from benchmarks.report import row, table
from ppdb.query.evaluate import score_lists

BUILDS = (
    "en ja zh de fr es nl ru sv hu sl it pt pl bg cs id nb fi el tr hr lt "
    "de+freedict fr+freedict es+freedict nl+freedict ru+freedict sv+freedict hu+freedict sl+freedict"
).split()
# What a language needs to count as covered.
_LEAST_ANSWERED, _LEAST_MRR, _LEAST_GOOD = 0.8, 0.45, 0.6


def _lists(db, lang, words, **filters):
    return [[one.text for one in db.paraphrases(word, 10, lang, **filters)] for word in words]


def _answered(db, lang, words, **filters):
    return float(np.mean([bool(one) for one in _lists(db, lang, words, **filters)]))


def _against_thesaurus(db, lang, answered, gold):
    """The row's last cells."""
    words = [word for word, _ in gold]
    default, long = (score_lists(_lists(db, lang, words, **cut), gold, lang) for cut in ({}, {"min_score": 0}))
    mrr = default["mrr"].value
    is_covered = answered >= _LEAST_ANSWERED and mrr >= _LEAST_MRR
    return f"{default['coverage'].value:.1%}", mrr, long["mrr"].value, "", "yes" if is_covered else "no"


def _by_judge(answered, verdicts, unlabelled):
    if unlabelled:
        return "", "", "", f"{len(unlabelled)} to be judged", "" if answered >= _LEAST_ANSWERED else "no"
    is_covered = answered >= _LEAST_ANSWERED and sum(verdicts) >= _LEAST_GOOD * firsts.DRAWN
    return "", "", "", f"{sum(verdicts)} of {len(verdicts)}", "yes" if is_covered else "no"


@click.command(help=__doc__)
@click.argument("names", nargs=-1, metavar="[BUILD]...")
@click.option("--db", "paths", multiple=True, type=Path, help="Score its languages in it, and build none of them.")
@click.option("--sheets", type=Path, help="A new folder for the first answers that have no label.")
@click.option("--keep", "judged", type=Path, help="Add the answers in this folder to the labels, and stop.")
@click.option("--dev", is_flag=True, help="Score the next 2,000 words, which are for development.")
@click.option("--method", default="best", type=click.Choice(["best", "statistical"]))
@click.option("--workers", type=int)
def main(names, paths, sheets, judged, dev, method, workers):
    if judged:
        firsts.keep(judged)
        return
    given = {lang: db for db in map(ppdb.open, paths) for lang in db.languages}
    if not given.keys() >= set(names or BUILDS):
        click.get_current_context().with_resource(freedict_mirror.serving())
    space, skipped, questions = builds.open_space(workers), SCORED * dev, []
    table("build", "answered", "with --min-score 0", "of the thesaurus's words", "MRR@10", "with --min-score 0",
          "first answers good", "covered")  # fmt: skip
    for name in names or BUILDS:
        lang, _, addition = name.partition("+")
        if lang in ("en", "ja") and lang not in given:
            continue
        words, gold = commonest(lang, skipped), gold_rows(lang, skipped) if lang in THESAURI else []
        db = given.get(lang)
        if db is None:
            with space.scheduler.keeping_workers():
                db = ppdb.open(builds.build(space, lang, [*words, *dict(gold)], bool(addition), method))
        answered = _answered(db, lang, words)
        if gold:
            cells = _against_thesaurus(db, lang, answered, gold)
        else:
            verdicts, unlabelled = firsts.judge(db, lang, words)
            cells = _by_judge(answered, verdicts, unlabelled)
            questions += unlabelled
        row(name, f"{answered:.1%}", f"{_answered(db, lang, words, min_score=0):.1%}", *cells)
    if sheets:
        write_sheets(sheets, questions)


if __name__ == "__main__":
    main()
