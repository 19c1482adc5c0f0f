"""The scorer's training set, which is model-labelled by RUBRIC.md.

python -m benchmarks.context.label sheets FOLDER DATABASE...
python -m benchmarks.context.label keep FOLDER

A span's candidates are chosen by their features alone, so the labels stay fair to calibrate on. The labels of earlier
draws stay.
"""

import random
from pathlib import Path

import click

import ppdb
from benchmarks.context import draws, sheets
from benchmarks.context.cache import CachingScorer
from ppdb.query.context.scorer import GLANCE, Request

LABELS = Path(__file__).parents[1] / "labels/training/contexts.tsv"
# How many of a span's candidates are taken: the glance's best, its proposals among them, and any.
_BY_GLANCE, _BY_CHANCE = 4, 1


def _chosen(scorer, lang, glance, chance):
    if not glance.texts:
        return set()
    places, scores = glance.asked + glance.proposed, scorer.scores(lang, GLANCE, glance.features)
    best = sorted(places, key=lambda at: -scores[at])[:_BY_GLANCE]
    return {glance.texts[at] for at in best + chance.sample(glance.asked, min(len(glance.asked), _BY_CHANCE))}


@click.group(help=__doc__)
def main():
    pass


@main.command("sheets")
@click.argument("folder", type=Path)
@click.argument("paths", nargs=-1, required=True, type=Path)
@click.option("--lang", "languages", multiple=True, help="Only this language; repeatable.")
def write_sheets(folder, paths, languages):
    """Write sheets for whatever has no label yet."""
    db, labels, chance, wanted = ppdb.Database(paths), sheets.read_labels(LABELS), random.Random(0), {}
    scorer = CachingScorer(db)
    for source in (one for one in draws.TRAINING if one.lang in (languages or db.languages)):
        drawn = draws.training_spans(db, source)
        glances = scorer.glance(source.lang, [Request(span.gap, candidates, 1) for span, candidates in drawn])
        for (span, _), glance in zip(drawn, glances):
            wanted[span] = _chosen(scorer, source.lang, glance, chance) - labels.get(span, {}).keys()
    sheets.write_sheets(folder, wanted)


@main.command()
@click.argument("folder", type=Path)
def keep(folder):
    """Add the answers to benchmarks/labels/training/contexts.tsv."""
    sheets.keep_answers(folder, LABELS)


if __name__ == "__main__":
    main()
