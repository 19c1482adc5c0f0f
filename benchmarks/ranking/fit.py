"""Fit the ranker's models, each on the results of those before it. All but the screen learn from the training labels.

python -m benchmarks.ranking.fit [units] [pairs] [screen] [forms]

Each threshold is chosen on held-out probabilities, which the printed figures are of too.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import network
from benchmarks.network import Recipe
from benchmarks.ranking import examples
from benchmarks.ranking.sheets import GOOD, LABELS, LETTERS
from benchmarks.report import row, table
from ppdb.builders.rank import models, screening
from ppdb.builders.rank.scoring import MISFIT
from ppdb.builders.rank.units import UNIT

FOLDER = Path(__file__).parents[2] / "builders/rank/weights"
CLASSES = [LABELS.get(letter, MISFIT) for letter in LETTERS]
RECIPES = {
    models.UNITS: Recipe(units=48, epochs=40, input_dropout=0.1),
    models.PAIRS: Recipe(units=64, epochs=12, weight_decay=0.1, dropout=0.1, list_weight=0.08),
    models.SCREEN: Recipe(units=24, epochs=10, weight_decay=0.05, input_dropout=0.0, dropout=0.0),
    models.FORMS: Recipe(units=24, epochs=60, input_dropout=0.0, dropout=0.1),
}
# The share of the units that may be taken for fragments before their candidates are scored.
_UNITS_LOST = 0.05
# That is counted in the rounds drawn with no model. The others have only the phrases that an earlier one let through.
_UNFILTERED_ROUNDS = ("1", "2", "3", "14")
# The share of each stored label that must be right. The manual says 70%, so this leaves a margin for another judge.
_LABELS_RIGHT = 0.78
_THRESHOLDS = np.arange(50, 100) / 100
_LEAST_LABELLED = 30
# The screen's recall of the pairs in a default top 10, and of the other pairs that are stored.
_SHOWN_KEPT, _STORED_KEPT = 0.999, 0.98
# One phrase in this many is kept out of its fit, to choose its thresholds.
_HELD_OUT_OF = 4


def lowest_threshold(probabilities, is_right, precision):
    """From which the rows are right that often. If there is none it is 1, which no row reaches."""
    for threshold in _THRESHOLDS:
        passing = is_right[probabilities >= threshold]
        if len(passing) >= _LEAST_LABELLED and passing.mean() >= precision:
            return float(threshold)
    return 1.0


def _fitted(name, found, targets, classes, lists=None):
    recipe = RECIPES[name]
    probabilities = network.cross_validated(found.features, targets, classes, recipe, found.folds, lists)
    table(name, "labels", f"share {classes[0]}", "AUC")
    languages = found.column("lang")
    for lang in np.unique(languages):
        rows, count = languages == lang, len({one for one in found.labels if one.lang == lang})
        row(lang, count, float(np.mean(targets[rows] == 0)), roc_auc_score(targets[rows] == 0, probabilities[rows, 0]))
    return network.fit(found.features, targets, classes, recipe, lists), probabilities


def units():
    found = examples.unit_examples()
    is_unit = found.column("label") == UNIT
    model, probabilities = _fitted(models.UNITS, found, np.where(is_unit, 0, 1), [UNIT, "fragment"])
    is_counted = is_unit & (found.kinds == examples.PHRASES) & np.isin(found.column("round"), _UNFILTERED_ROUNDS)
    model.thresholds[0] = np.quantile(probabilities[is_counted, 0], _UNITS_LOST).round(2)
    network.write(FOLDER / f"{models.UNITS}.tsv", model)


def pairs():
    found = examples.pair_examples()
    targets = np.array([LETTERS.index(one.label) for one in found.labels])
    model, probabilities = _fitted(models.PAIRS, found, targets, CLASSES, examples.gold_lists())
    table("label", "threshold", "precision", "recall")
    for number, name in enumerate(CLASSES):
        is_right = targets == number
        model.thresholds[number] = lowest_threshold(probabilities[:, number], is_right, _LABELS_RIGHT)
        is_stored = probabilities[:, number] >= model.thresholds[number]
        hits = np.sum(is_right & is_stored)
        row(name, float(model.thresholds[number]), hits / max(is_stored.sum(), 1), hits / is_right.sum())
    network.write(FOLDER / f"{models.PAIRS}.tsv", model)


def screen(found=None):
    found = found or examples.screen_examples()
    is_held_out, classes = found.phrases % _HELD_OUT_OF == 0, screening.FATES
    fitted = network.rows_of(found.features, ~is_held_out)
    model = network.fit(fitted, found.targets[~is_held_out], classes, RECIPES[models.SCREEN])
    shown, stored = screening.chances(model.predict(network.rows_of(found.features, is_held_out)))
    fates = np.array(classes)[found.targets[is_held_out]]
    model.thresholds[0] = np.quantile(shown[fates == screening.SHOWN], 1 - _SHOWN_KEPT)
    model.thresholds[1] = np.quantile(stored[fates == screening.STORED], 1 - _STORED_KEPT)
    passes = (shown >= model.thresholds[0]) | (stored >= model.thresholds[1])
    table("with no screen", "pairs", "pass the screen")
    for fate in classes:
        row(fate, int(np.sum(fates == fate)), f"{passes[fates == fate].mean():.1%}")
    network.write(FOLDER / f"{models.SCREEN}.tsv", model)


def forms():
    found = examples.form_examples()
    model, _ = _fitted(models.FORMS, found, np.where(found.column("label") == GOOD, 0, 1), ["good", "bad"])
    network.write(FOLDER / f"{models.FORMS}.tsv", model)


def main(*names):
    for step in (units, pairs, screen, forms):
        if step.__name__ in names or not names:
            step()


if __name__ == "__main__":
    main(*sys.argv[1:])
