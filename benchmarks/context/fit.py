"""Fit the context scorer: the probes, and a glance and a close look for English, Japanese and any other language.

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
from benchmarks.context import gold, probes, sheets
from benchmarks.context.cache import CachingScorer
from benchmarks.context.label import LABELS
from benchmarks.network import Lists, Recipe
from benchmarks.report import row, table
from ppdb.batching import batches
from ppdb.lang import language
from ppdb.network import Features
from ppdb.query.context import close_look
from ppdb.query.context.listing import as_a_short_list, without_probabilities
from ppdb.query.context.scorer import ANY, CLOSE, GLANCE, RIGHT, Request

FOLDER = Path(__file__).parents[2] / "query/context"
CLASSES = [RIGHT, "other meaning", "ungrammatical"]
_RECIPE = Recipe(units=48, epochs=12, weight_decay=1.5, input_dropout=0.1, dropout=0.2, list_weight=0.02)
# SNOW's substitutes are the simplest rather than the best, and more weight on them lowers the judged figures.
RECIPES = {"en": _RECIPE._replace(list_weight=0.1), "ja": _RECIPE, ANY: _RECIPE}
# How many gold spans are fitted on, and how many of each one's candidates get the close look.
_COINCO, _SNOW, _CLOSE_IN_GOLD = 800, 250, 8
# A short list is taken to hold pairs with this score, among the first three. A rank's feature is one over its root.
_IN_A_SHORT_LIST, _THIRD_RANK = 0.8, 0.55
_FOLDS, _PROBE_FOLDS, _BATCH = 4, 12, 256


class Rows(NamedTuple):
    """Candidates. Those of one span are together."""

    features: Features
    # The number of each one's letter, or for a gold span 0 if it is accepted.
    targets: np.ndarray
    spans: np.ndarray
    # The entailment model's, until they are probed.
    states: np.ndarray | None = None

    def probed(self, features):
        return Rows(self.features | features, self.targets, self.spans)


def joined(parts):
    """Without their states."""
    features = {name: np.concatenate([part.features[name] for part in parts]) for name in parts[0].features}
    firsts = np.cumsum([0, *(part.spans.max() + 1 for part in parts)])
    spans = np.concatenate([part.spans + first for part, first in zip(parts, firsts)])
    return Rows(features, np.concatenate([part.targets for part in parts]), spans)


def _measured(scorer, lang, requests, choose):
    """`choose(number, glance)` gives the target of each place that is wanted in a request's glance."""
    parts, asked = [], []
    for number, glance in enumerate(scorer.glance(lang, requests)):
        if glance.texts and (targets := choose(number, glance)):
            features = network.rows_of(glance.features, list(targets))
            parts.append(Rows(features, np.array(list(targets.values())), np.zeros(len(targets), int)))
            asked.append((glance.gap, [glance.texts[at] for at in targets]))
    model = scorer.entailment_model(lang)
    states = [close_look.states_of(model, language(lang), batch) for batch in batches(asked, _BATCH)]
    return joined(parts)._replace(states=np.concatenate(states))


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
        model = fit(Rows(network.rows_of(rows.features, kept), rows.targets[kept], rows.spans[kept]), in_gold, recipe)
        scores[~kept] = model.predict(network.rows_of(rows.features, ~kept))[:, 0]
    return scores


def figures(rows, scores):
    """The AUC, and how often a span's first answer is right: in the surest half of the spans, and in all."""
    order = np.lexsort((-scores, rows.spans))
    firsts = order[np.diff(rows.spans[order], prepend=-1) > 0]
    is_right = rows.targets[firsts[np.argsort(-scores[firsts])]] == 0
    return roc_auc_score(rows.targets == 0, scores), float(is_right[: len(firsts) // 2].mean()), float(is_right.mean())


def with_probes(labelled, in_gold):
    """Fit and write each entailment model's probes on all of its languages, and add their features to the rows."""
    labelled, in_gold = dict(labelled), dict(in_gold)
    for model in {language(lang).entailment_model for lang in labelled}:
        own = {lang: rows for lang, rows in labelled.items() if language(lang).entailment_model == model}
        states, targets, spans = (
            np.concatenate([getattr(rows, field) for rows in own.values()]) for field in ("states", "targets", "spans")
        )
        fitted, unseen = probes.fit(states, targets, spans % _PROBE_FOLDS)
        probes.write(FOLDER / close_look.file_name(model), fitted)
        languages = np.repeat(list(own), [len(rows.targets) for rows in own.values()])
        for lang, rows in own.items():
            labelled[lang] = rows.probed(network.rows_of(unseen, languages == lang))
            if lang in in_gold:
                in_gold[lang] = in_gold[lang].probed(close_look.close_features(in_gold[lang].states, fitted))
    return labelled, in_gold


def fit_look(look, labelled, in_gold):
    """Write the look's three networks. `labelled` and `in_gold` have each language's rows."""
    sets = {lang: (labelled[lang], in_gold[lang]) for lang in in_gold}
    sets[ANY] = joined(list(labelled.values())), joined(list(in_gold.values()))
    for name, (rows, lists) in sets.items():
        row(f"{name}-{look}", len(rows.targets), *figures(rows, cross_validated(rows, lists, RECIPES[name])))
        network.write(FOLDER / f"weights/{name}-{look}.tsv", fit(rows, lists, RECIPES[name]))


def main(*paths):
    db = ppdb.Database(list(paths))
    scorer = CachingScorer(db)
    labelled = {lang: labelled_rows(scorer, lang) for lang in ("en", "ja", "zh", "de", "fr", "es")}
    in_gold = {lang: gold_rows(scorer, db, lang) for lang in ("en", "ja")}
    table("weights", "labels", "AUC", "first answer right, in the surest half", "in all")
    fit_look(GLANCE, labelled, in_gold)
    fit_look(CLOSE, *with_probes(labelled, in_gold))


if __name__ == "__main__":
    main(*sys.argv[1:])
