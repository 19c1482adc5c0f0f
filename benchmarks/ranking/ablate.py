"""What each check of a pair's wording or evidence is worth: as a veto, and as a feature.

python -m benchmarks.ranking.ablate

A check is fit to be a rule only if no pair that it catches is good. As a feature it earns its place if the log loss
of the pairs that it catches, in a held-out fold, is higher when a quick fit goes without it.
"""

import numpy as np
from sklearn.metrics import log_loss

from benchmarks import network
from benchmarks.ranking import examples
from benchmarks.ranking.fit import CLASSES, RECIPES
from benchmarks.ranking.sheets import LETTERS
from benchmarks.report import row, table
from ppdb.builders.rank import models

# The features of each check. It catches the pairs where the first is above the number.
CHECKS = {
    "doesn't fit the slot": (0, "misfit", "fronts overlap", "ends overlap", "manner differs"),
    "another pronoun, article or aspect": (0, "anchors differ", "pronouns differ", "pronoun added or lost"),
    "another negation": (0, "negation differs", "negating affix differs"),
    "a contrasting word": (0, "contrasting words"),
    "spelt as antonyms are": (0, "spelt as antonyms are", "antonyms spelt so"),
    "another auxiliary": (0, "auxiliary differs"),
    "a part of the phrase": (0, "is a part of the phrase"),
    "a phrase that is only a reading": (0, "phrase is only a reading", "candidate is only a reading"),
    "unlike neighbours": (0.5, "other neighbours after", "other neighbours before"),
    "no dictionary pairs the two": (0, "listed but never together"),
    "spans of one content word each": (
        0,
        *(f"bare words {one}" for one in "known forward backward glosses senses".split()),
    ),
}


def main():
    found = examples.pair_examples()
    targets = np.array([LETTERS.index(one.label) for one in found.labels])
    is_fitted, is_scored = (found.features["has vectors"] & side for side in (found.folds > 0, found.folds == 0))
    recipe = RECIPES[models.PAIRS]._replace(epochs=8)

    def predicted(without):
        features = {name: values for name, values in found.features.items() if name not in without}
        model = network.fit(network.rows_of(features, is_fitted), targets[is_fitted], CLASSES, recipe)
        return model.predict(features)[:, 0]

    with_all = predicted(())
    table("check", "pairs caught", "good", "their log loss", "without its features")
    for name, (least, *names) in CHECKS.items():
        is_caught = found.features["has vectors"] & (found.features[names[0]] > least)
        rows = is_caught & is_scored
        losses = (log_loss(targets[rows] == 0, one[rows], labels=[0, 1]) for one in (with_all, predicted(names)))
        row(name, int(is_caught.sum()), f"{np.mean(targets[is_caught] == 0):.0%}", *losses)


if __name__ == "__main__":
    main()
