"""Fit the context scorer's networks: a glance and a close look for English, for Japanese, and for any other language.

python -m benchmarks.context.fit DATABASE...

The labels give the probabilities. CoInCo's odd sentences and SNOW only say which candidate should come first. Each row
is there twice: with the database's probabilities, and as a database with none has it. The best listed pairs and the
unlisted ones are there a third time, as a user's short list would have them. The figures are cross-validated.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

import ppdb
from benchmarks import network
from benchmarks.context import gold, sheets
from benchmarks.context.cache import CachingScorer
from benchmarks.context.label import LABELS
from benchmarks.network import Lists, Recipe
from benchmarks.report import row, table
from ppdb.batching import batches
from ppdb.network import Features
from ppdb.query.context.listing import as_a_short_list, without_probabilities
from ppdb.query.context.scorer import ANY, CLOSE, GLANCE, RIGHT, Request

FOLDER = Path(__file__).parents[2] / "query/context/weights"
CLASSES = [RIGHT, "other meaning", "ungrammatical"]
_RECIPE = Recipe(units=48, epochs=12, weight_decay=1.5, input_dropout=0.1, dropout=0.2, list_weight=0.02)
# SNOW's substitutes are the simplest rather than the best, and more weight on them lowers the judged figures.
RECIPES = {"en": _RECIPE._replace(list_weight=0.1), "ja": _RECIPE, ANY: _RECIPE}
# How many gold spans are fitted on, and how many of each one's candidates get the close look.
_COINCO, _SNOW, _CLOSE_IN_GOLD = 800, 250, 8
# A short list is taken to hold pairs with this score, among the first three. A rank's feature is one over its root.
_IN_A_SHORT_LIST, _THIRD_RANK = 0.8, 0.55
_FOLDS, _BATCH = 4, 64


class Rows(NamedTuple):
    """Candidates, with the features of both looks. Those of one span are together."""

    features: Features
    # The number of each one's letter, or for a gold span 0 if it is accepted.
    targets: np.ndarray
    spans: np.ndarray
    glance_names: list[str]

    def of_look(self, look):
        return (
            self._replace(features={name: self.features[name] for name in self.glance_names})
            if look == GLANCE
            else self
        )


def joined(parts):
    features = {name: np.concatenate([part.features[name] for part in parts]) for name in parts[0].features}
    firsts = np.cumsum([0, *(part.spans.max() + 1 for part in parts)])
    spans = np.concatenate([part.spans + first for part, first in zip(parts, firsts)])
    return Rows(features, np.concatenate([part.targets for part in parts]), spans, parts[0].glance_names)


def _measured(scorer, lang, requests, choose):
    """`choose(number, glance)` gives the target of each place that is wanted in a request's glance."""
    parts = []
    for batch in batches(enumerate(scorer.glance(lang, requests)), _BATCH):
        chosen = [(glance, targets) for number, glance in batch if glance.texts and (targets := choose(number, glance))]
        looks = scorer.look_closely(lang, [(glance, list(targets)) for glance, targets in chosen])
        for (glance, targets), features in zip(chosen, looks):
            parts.append(
                Rows(features, np.array(list(targets.values())), np.zeros(len(targets), int), [*glance.features])
            )
    return joined(parts)


def labelled_rows(scorer, lang):
    labels = {span: letters for span, letters in sheets.read_labels(LABELS).items() if span.lang == lang}
    letters = list(labels.values())

    def choose(number, glance):
        return {at: sheets.LETTERS.index(letter) for at, letter in zip(glance.asked, letters[number].values())}

    return _measured(scorer, lang, [Request(span.gap, list(own), 1) for span, own in labels.items()], choose)


def gold_rows(scorer, db, lang):
    """Of each span, the list's best, the masked model's best and its proposals, if one of those is accepted."""
    contexts = gold.coinco("odd", _COINCO) if lang == "en" else gold.snow(db, _SNOW)

    def choose(number, glance):
        by_model = np.argsort(-glance.features["copied: first subword"], kind="stable")
        places = dict.fromkeys(
            [*range(min(_CLOSE_IN_GOLD // 2, len(glance.texts))), *by_model[:_CLOSE_IN_GOLD].tolist()]
        )
        targets = {at: int(not contexts[number].accepts(glance.texts[at])) for at in places}
        return targets if 0 in targets.values() else {}

    return _measured(scorer, lang, [Request(context.gap, [], 1) for context in contexts], choose)


def _both_ways(features):
    hidden = without_probabilities(features)
    return {name: np.concatenate([values, hidden[name]]) for name, values in features.items()}


def fit(rows, in_gold, recipe):
    is_first = np.diff(in_gold.spans, prepend=-1) > 0
    lists = Lists(network.matrix(_both_ways(in_gold.features)), np.tile(in_gold.targets == 0, 2), np.tile(is_first, 2))
    is_short = (rows.features["score"] >= _IN_A_SHORT_LIST) & (rows.features["rank"] > _THIRD_RANK)
    is_short |= rows.features["listed"] == 0
    short = as_a_short_list(network.rows_of(rows.features, is_short))
    features = {name: np.concatenate([values, short[name]]) for name, values in _both_ways(rows.features).items()}
    model = network.fit(
        features, np.concatenate([rows.targets, rows.targets, rows.targets[is_short]]), CLASSES, recipe, lists
    )
    # The share of a short list's pairs that is right here, which the scorer takes as even odds for such a list.
    model.thresholds[0] = np.mean(rows.targets[is_short & (rows.features["listed"] > 0)] == 0)
    return model


def cross_validated(rows, in_gold, recipe):
    scores, folds = np.zeros(len(rows.targets)), rows.spans % _FOLDS
    for fold in range(_FOLDS):
        kept = folds != fold
        model = fit(
            Rows(network.rows_of(rows.features, kept), rows.targets[kept], rows.spans[kept], []), in_gold, recipe
        )
        scores[~kept] = model.predict(network.rows_of(rows.features, ~kept))[:, 0]
    return scores


def figures(rows, scores):
    """The AUC, and how often a span's first answer is right: in the surest half of the spans, and in all."""
    order = np.lexsort((-scores, rows.spans))
    firsts = order[np.diff(rows.spans[order], prepend=-1) > 0]
    is_right = rows.targets[firsts[np.argsort(-scores[firsts])]] == 0
    return roc_auc_score(rows.targets == 0, scores), float(is_right[: len(firsts) // 2].mean()), float(is_right.mean())


def training_rows(db):
    """For each set of weights, its labelled rows and its gold ones."""
    scorer = CachingScorer(db)
    labelled = {lang: labelled_rows(scorer, lang) for lang in ("en", "ja", "zh", "de", "fr", "es")}
    in_gold = {lang: gold_rows(scorer, db, lang) for lang in ("en", "ja")}
    own = {lang: (labelled[lang], in_gold[lang]) for lang in in_gold}
    return own | {ANY: (joined(list(labelled.values())), joined(list(in_gold.values())))}


def main(*paths):
    table("weights", "labels", "AUC", "first answer right, in the surest half", "in all")
    for name, both in training_rows(ppdb.Database(list(paths))).items():
        for look in (GLANCE, CLOSE):
            rows, in_gold = (one.of_look(look) for one in both)
            row(f"{name}-{look}", len(rows.targets), *figures(rows, cross_validated(rows, in_gold, RECIPES[name])))
            network.write(FOLDER / f"{name}-{look}.tsv", fit(rows, in_gold, RECIPES[name]))


if __name__ == "__main__":
    main(*sys.argv[1:])
