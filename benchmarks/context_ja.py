"""The first answer for 100 Japanese words in news sentences: the list's, and the context scorer's.

python -m benchmarks.context_ja draw DATABASE SHEET.tsv
python -m benchmarks.context_ja keep SHEET.tsv benchmarks/labels/context_ja.tsv
python -m benchmarks.context_ja score benchmarks/labels/context_ja.tsv

`draw` takes one listed content word from each of 100 even lines of the news. It writes both answers to a shuffled
sheet, and which system gave which to SHEET.key, which the judge doesn't see. A judge labels a row `good` if the
sentence is still grammatical and means the same, else `bad`. The sentences are not ours, so `keep` leaves them out.
"""

import random
from pathlib import Path

import click

import ppdb
from benchmarks.data import DATA
from benchmarks.judging import GOOD, labelled_rows, read_rows, share, write_rows, write_sheet
from benchmarks.report import row, table
from ppdb.io.lines import read_lines
from ppdb.query.context.scorer import Request, Scorer
from ppdb.query.context.substituter import spans_in

WORDS = 100
PLACE = ("line", "start", "old", "new")


def drawn_spans(db):
    """Each with its line's number and its sentence."""
    lines = list(enumerate(read_lines(DATA / "corpora/news.en-ja.tsv.gz"), 1))[1::2]
    chance, found = random.Random(0), []
    for number, line in chance.sample(lines, len(lines)):
        sentence = line.split("\t")[1]
        spans = [
            span for span in spans_in(db, sentence, "ja", {}) if db.paraphrases(span.gap.phrase, 1, "ja", min_score=0)
        ]
        if words := [span for span in spans if span.place.pos]:
            found.append((number, sentence, chance.choice(words)))
        if len(found) == WORDS:
            return found
    raise click.ClickException("the database lists too few of the news's words")


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("db", type=ppdb.open)
@click.argument("sheet", type=Path)
def draw(db, sheet):
    """Write a sample for a judge to label."""
    scorer, key, rows = Scorer(db), [], {}
    for number, sentence, (_, place, gap, suitable) in drawn_spans(db):
        listed = [item.text for item in db.paraphrases(gap.phrase, None, "ja", min_score=0)]
        (best,) = scorer.best("ja", [Request(gap, suitable or listed, 1)])
        for system, new in (("the list's order", listed[0]), ("the scorer", (suitable or listed)[best[0].candidate])):
            edit = dict(zip(PLACE, (number, place.start, gap.phrase, new)))
            key.append(edit | {"system": system})
            marked = f"{sentence[: place.start]}[{gap.phrase} > {new}]{sentence[place.end :]}"
            rows[number, new] = edit | {"label": "", "sentence": marked}
    write_sheet(sheet, (*PLACE, "label", "sentence"), random.Random(0).sample(list(rows.values()), len(rows)))
    write_rows(sheet.with_suffix(".key"), ("system", *PLACE), key)


@main.command()
@click.argument("sheet", type=Path)
@click.argument("labels", type=Path)
def keep(sheet, labels):
    """Join a labelled sheet to its key."""
    judged = {(one["line"], one["new"]): one["label"] for one in labelled_rows(sheet)}
    rows = [one | {"label": judged[one["line"], one["new"]]} for one in read_rows(sheet.with_suffix(".key"))]
    write_rows(labels, ("system", *PLACE, "label"), rows)


@main.command()
@click.argument("labels", type=Path)
def score(labels):
    """Print precision@1."""
    groups = {}
    for one in labelled_rows(labels):
        groups.setdefault(one["system"], []).append(one["label"] == GOOD)
    table("first answer", "good", "share", "95% interval")
    for system, verdicts in groups.items():
        row(system, *share(verdicts))


if __name__ == "__main__":
    main()
