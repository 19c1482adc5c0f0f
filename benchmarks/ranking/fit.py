"""Fit the ranker's three models on the training labels, each on the results of those before it.

python -m benchmarks.ranking.fit [units] [pairs] [forms]

Each threshold is chosen on cross-validated probabilities, which the printed figures are of too.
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
from ppdb.builders.rank import models
from ppdb.builders.rank.scoring import MISFIT
from ppdb.builders.rank.units import UNIT

FOLDER = Path(__file__).parents[2] / "builders/rank/weights"
CLASSES = [LABELS.get(letter, MISFIT) for letter in LETTERS]
RECIPES = {
    models.UNITS: Recipe(units=48, epochs=40, input_dropout=0.1),
    models.PAIRS: Recipe(units=64, epochs=12, weight_decay=0.1, dropout=0.1, list_weight=0.08),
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


def forms():
    found = examples.form_examples()
    model, _ = _fitted(models.FORMS, found, np.where(found.column("label") == GOOD, 0, 1), ["good", "bad"])
    network.write(FOLDER / f"{models.FORMS}.tsv", model)


def main(*names):
    for step in (units, pairs, forms):
        if step.__name__ in names or not names:
            step()


if __name__ == "__main__":
    main(*sys.argv[1:])
