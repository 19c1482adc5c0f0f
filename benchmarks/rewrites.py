"""How many sentences the augmenter changes, and how many of those well, on text that nothing was tuned on.

python -m benchmarks.rewrites draw DATABASE SHEET.tsv
python -m benchmarks.rewrites keep SHEET.tsv benchmarks/labels/rewrites.tsv
python -m benchmarks.rewrites score benchmarks/labels/rewrites.tsv

`draw` rewrites 150 sentences a language in each mode, half from the news and half from requests, questions and reviews.
It writes the changed ones to a shuffled sheet, and their modes to SHEET.key, which the judge doesn't see. A judge fills
in the label column: `good` if the rewrite is grammatical and means the same, else `bad`. The sentences are not ours to
publish, so `keep` leaves them out.
"""

import random
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import click

import ppdb
from benchmarks.data import DATA, Source
from benchmarks.judging import GOOD, labelled_rows, read_rows, share, write_rows, write_sheet
from benchmarks.report import row, table
from ppdb.io.lines import read_lines
from ppdb.lang import language

REWRITE = ("lang", "source", "line", "edits")
UNCHANGED = "unchanged"
NO_TABLES = "no model or swap tables"
MODES = {"no model": {}, NO_TABLES: {"min_score": 0.9}, "contextual": {"contextual": True}}


SOURCES = (
    Source("en", "corpora/news.en-ja.tsv.gz", 0, 75),
    Source("en", "tasks/snips.test.tsv.gz", 1, 25),
    Source("en", "tasks/trec.test.tsv.gz", 1, 25),
    Source("en", "tasks/sst2.test.tsv.gz", 1, 25),
    Source("ja", "corpora/news.en-ja.tsv.gz", 1, 75),
    Source("ja", "tasks/jrte.test.tsv.gz", 1, 75),
)


def sentences(source):
    """A seeded sample with its line numbers. The odd lines are for development, and so was the first even sample."""
    lines, chance = list(enumerate(read_lines(DATA / source.file), 1)), random.Random(f"{source.lang} {source.file}")
    tried = chance.sample(lines[1::2], source.size)
    unseen = [line for line in lines[1::2] if line not in tried]
    return [(number, line.split("\t")[source.column]) for number, line in chance.sample(unseen, source.size)]


def marked(sentence, edits):
    for edit in reversed(edits):
        sentence = f"{sentence[: edit.start]}[{edit.old} > {edit.new}]{sentence[edit.end :]}"
    return sentence


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("db", type=ppdb.open)
@click.argument("sheet", type=Path)
def draw(db, sheet):
    """Write a sample of rewrites for a judge to label."""
    key, rows = [], {}
    for mode, options in MODES.items():
        augmenters = {lang: ppdb.Augmenter(db, lang=lang, **options) for lang in db.languages}
        for source in SOURCES:
            drawn = sentences(source)
            without_tables = patch.object(language(source.lang), "vetted_places", return_value=())
            with without_tables if mode == NO_TABLES else nullcontext():
                rewrites = list(augmenters[source.lang].rewrite_many(text for _, text in drawn))
            for (number, sentence), ((_, edits),) in zip(drawn, rewrites):
                listed = "; ".join(f"{edit.start}: {edit.old} > {edit.new}" for edit in edits)
                rewrite = dict(zip(REWRITE, (source.lang, source.file, number, listed)))
                key.append(rewrite | {"mode": mode})
                if edits:
                    rows[_name(rewrite)] = rewrite | {"label": "", "sentence": marked(sentence, edits)}
    write_sheet(sheet, (*REWRITE, "label", "sentence"), random.Random(0).sample(list(rows.values()), len(rows)))
    write_rows(sheet.with_suffix(".key"), ("mode", *REWRITE), key)


def _name(rewrite):
    return tuple(rewrite[column] for column in REWRITE)


@main.command()
@click.argument("sheet", type=Path)
@click.argument("labels", type=Path)
def keep(sheet, labels):
    """Join a labelled sheet to its key, without its sentences."""
    judged = {_name(one): one["label"] for one in labelled_rows(sheet)}
    key = read_rows(sheet.with_suffix(".key"))
    rows = [one | {"label": judged[_name(one)] if one["edits"] else UNCHANGED} for one in key]
    write_rows(labels, ("mode", *REWRITE, "label"), rows)


@main.command()
@click.argument("labels", type=Path)
def score(labels):
    """Print the share of good rewrites, with Wilson's 95% interval."""
    groups = {}
    for one in read_rows(labels):
        groups.setdefault((one["mode"], one["lang"]), []).append(one["label"])
    table("mode", "language", "changed", "good", "share", "95% interval")
    for names, found in groups.items():
        verdicts = [label == GOOD for label in found if label != UNCHANGED]
        row(*names, f"{len(verdicts)} of {len(found)}", *share(verdicts))


if __name__ == "__main__":
    main()
