"""How often `substitute`'s first answer is right, by a judge who isn't told which system gave it.

python -m benchmarks.context.judged release RELEASED
python -m benchmarks.context.judged sheets FOLDER DATABASE RELEASED
python -m benchmarks.context.judged keep FOLDER
python -m benchmarks.context.judged score DATABASE RELEASED

The spans are drawn from those for which RELEASED, the latest release's database, has a candidate. `release` keeps that
release's answers, once.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import click
import numpy as np

import ppdb
from benchmarks import released
from benchmarks.context import draws, sheets
from benchmarks.context.cache import CachingScorer
from benchmarks.context.draws import Drawn
from benchmarks.judging import read_rows, write_rows
from benchmarks.report import row, table
from ppdb.query.context.scorer import LIKELY, Scored
from ppdb.query.context.substituter import SHOWN, best_substitutes, spans_in

LABELS = Path(__file__).parents[1] / "labels/contexts.tsv"
RELEASED_ANSWERS = LABELS.with_name("contexts_released.tsv")
# So many of today's answers are judged for each span, for the calibration.
_JUDGED = 3


def drawn(released_db):
    return [span for source in draws.TEST for span, _ in draws.test_spans(released_db, source)]


def answers(db, spans):
    asked = [
        [one for one in spans_in(db, span.sentence, span.lang, {}, unlisted_too=True) if one.place[:2] == span[-2:]]
        for span in spans
    ]
    best = best_substitutes(CachingScorer(db), asked, _JUDGED, 0, proposes=True)
    return {span: found[0][1] if found else [] for span, found in zip(spans, best)}


def released_answers():
    rows = read_rows(RELEASED_ANSWERS) if RELEASED_ANSWERS.exists() else []
    return {Drawn.of_row(one): [Scored(one["answer"], float(one["score"]))] if one["answer"] else [] for one in rows}


database, its_release = click.argument("db", type=ppdb.open), click.argument("released_db", type=ppdb.open)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@its_release
def release(released_db):
    """Write benchmarks/labels/contexts_released.tsv."""
    spans = drawn(released_db)
    output = subprocess.check_output(
        [sys.executable, "-P", Path(__file__).with_name("released_answers.py"), released_db.info()["path"]],
        input=json.dumps([(span.lang, span.sentence, span.start, span.end) for span in spans]).encode(),
        env=os.environ | {"PYTHONPATH": str(released.checkout())},
    )
    rows = [span._asdict() | {"answer": text, "score": score} for span, (text, score) in zip(spans, json.loads(output))]
    write_rows(RELEASED_ANSWERS, (*Drawn._fields, "answer", "score"), rows)


@main.command("sheets")
@click.argument("folder", type=Path)
@database
@its_release
def write_sheets(folder, db, released_db):
    """Write sheets for whatever has no label yet."""
    labels, earlier, wanted = sheets.read_labels(LABELS), released_answers(), {}
    for span, best in answers(db, drawn(released_db)).items():
        wanted[span] = {one.text for one in best + earlier.get(span, [])} - labels.get(span, {}).keys()
    sheets.write_sheets(folder, wanted)


@main.command()
@click.argument("folder", type=Path)
def keep(folder):
    """Add the answers to benchmarks/labels/contexts.tsv."""
    sheets.keep_answers(folder, LABELS)


def _is_right(labels, span, answer):
    if answer.text not in labels.get(span, {}):
        raise click.ClickException(f"{answer.text!r} has no label for {span}; run sheets and keep")
    return labels[span][answer.text] == sheets.RIGHT


@main.command()
@database
@its_release
def score(db, released_db):
    """A span with no answer has a wrong one, with a score of 0."""
    labels, today = sheets.read_labels(LABELS), answers(db, drawn(released_db))
    table("first answer", "right in the surest half", "in all", "right of those shown by default", "how many")
    for name, found, floor in (("ppdb", today, SHOWN), ("released", released_answers(), LIKELY)):
        for lang in sorted({span.lang for span in found}):
            firsts = [
                (best[0].score, _is_right(labels, span, best[0])) if best else (0, False)
                for span, best in found.items()
                if span.lang == lang
            ]
            scores, right = np.array(sorted(firsts, key=lambda first: -first[0])).T
            shown = right[scores >= floor]
            row(f"{name}, {lang}", right[: len(right) // 2].mean(), right.mean(), shown.mean(), int(shown.sum()))

    table("share of the top 3 that is right", *(f"{fifth / 5:g} to {(fifth + 1) / 5:g}" for fifth in range(5)))
    for lang in sorted({span.lang for span in today}):
        pairs = [
            (one.score, _is_right(labels, span, one)) for span in today if span.lang == lang for one in today[span]
        ]
        fifths = [[pair for pair in pairs if min(int(5 * pair[0]), 4) == fifth] for fifth in range(5)]
        row(
            lang, *("{2:.2f} of {0} at {1:.2f}".format(len(some), *np.mean(some, 0)) if some else "" for some in fifths)
        )
    proposed = [_is_right(labels, span, best[0]) for span, best in today.items() if best and best[0].is_proposed]
    print(f"\nThe model's own word comes first for {len(proposed)} spans, and is right for {sum(proposed)}.")


if __name__ == "__main__":
    main()
