"""Fitting the probes, and then the two networks on the probes' cross-validated outputs and the other features."""

import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from benchmarks import network
from benchmarks.validator import score
from benchmarks.validator.pairs import JUDGED_LANGUAGES, RELATIONS
from ppdb.network import Features
from ppdb.query.context.close_look import file_name
from ppdb.query.validate import general, probes
from ppdb.query.validate.evidence import Case
from ppdb.query.validate.examples import Sentences
from ppdb.query.validate.listed import Listing

FOLDER = Path(__file__).parents[2] / "query/validate"
FOLDS = 5
# These were chosen by cross-validation on the training pairs.
RIDGE_PENALTY = 3000
RECIPE = network.Recipe(units=64, epochs=5, weight_decay=0.3, input_dropout=0.1)
# How many times a rated pair counts, and one whose sentences share a translation. Those are so few that the network
# would otherwise ignore their features.
RATED_WEIGHT, TRANSLATION_WEIGHT = 3, 6
# The kinds of pair in each data set that isn't on the letters' scale. Most of CoInCo's substitutes suit one sentence
# only, and would not get an E.
OTHER_DATA_SETS = (("rated",), ("accepted", "random", "opposite"))
REALIGNMENT = ("same translation: spans aligned", "same pivot: spans aligned")


def evidence_of(models, db, pairs):
    """A substitution is no evidence, so none is made. The other languages' pairs get nothing from the database."""
    cases = []
    for pair in pairs:
        is_held = pair.lang in JUDGED_LANGUAGES
        examples = Sentences(db, pair.lang).corpus_pairs(pair.phrase, pair.paraphrase, 1) if is_held else []
        cases.append(Case(pair.phrase, pair.paraphrase, pair.lang, examples))
    return [
        general.with_listings(db, case, one) if case.lang in JUDGED_LANGUAGES else one
        for case, one in zip(cases, general.measure(models, cases))
    ]


def with_ranks_only(evidence):
    """As from an older or an imported file."""
    return evidence._replace(listings=tuple(one._replace(has_probabilities=False) for one in evidence.listings))


def without_database(evidence):
    """As from a file that knows neither phrase."""
    return evidence._replace(listings=(Listing(""), Listing("")), examples=[])


def _probe_target(name, pair):
    """NaN if the pair says nothing of it."""
    if (name == "rating") != (pair.kind == "rated"):
        return np.nan
    return {
        "rating": pair.goodness,
        "good": pair.goodness,
        "general or specific": pair.letter in ("G", "S"),
        "other form": pair.letter == "F",
        "related": pair.letter == "R",
        "opposite": pair.letter == "O",
        "unrelated": pair.letter == "U",
        probes.DIRECTED: (pair.letter == "G") - (pair.letter == "S"),
    }[name]


def _fit_probes(states, targets):
    """Ridge regressions on standardised states. A probe with no targets is 0: only English has ratings."""
    fitted = probes.Probes(np.zeros(len(probes.NAMES)), np.zeros((len(probes.NAMES), states.shape[-1])))
    for n, name in enumerate(probes.NAMES):
        if (known := ~np.isnan(targets[:, n])).any():
            inputs = probes.inputs(name, states[known])
            spread = inputs.std(0)
            ridge = Ridge(RIDGE_PENALTY).fit(inputs / spread, targets[known, n])
            fitted.biases[n], fitted.weights[n] = ridge.intercept_, ridge.coef_ / spread
    return fitted


def _folds_of(pairs):
    """A phrase's candidates are in one fold."""
    return np.array([zlib.crc32(pair.phrase.encode()) % FOLDS for pair in pairs])


def _cross_validated_probes(pairs, evidence):
    """Each model's probes, and [pair, probe]: each pair's values by probes that didn't see its fold."""
    states, models = np.array([one.states for one in evidence]), np.array([one.entailment_model for one in evidence])
    targets = np.array([[_probe_target(name, pair) for name in probes.NAMES] for pair in pairs], np.float32)
    folds, fitted, probed = _folds_of(pairs), {}, np.zeros(targets.shape)
    for model in np.unique(models):
        own = models == model
        fitted[model] = _fit_probes(states[own], targets[own])
        for fold in range(FOLDS):
            seen, unseen = own & (folds != fold), own & (folds == fold)
            probed[unseen] = _fit_probes(states[seen], targets[seen]).predict(states[unseen])
    return fitted, probed


class Rows(NamedTuple):
    """What the networks are fitted on. Each pair has four rows: two with all its evidence, and two with less."""

    # [pair, 4]: the numbers of each pair's rows.
    of_pairs: np.ndarray
    features: Features


def fit_probes_and_rows(pairs, evidence):
    fitted, probed = _cross_validated_probes(pairs, evidence)
    whole = general.features_of(evidence, probed)
    less = [general.features_of(list(map(hide, evidence)), probed) for hide in (with_ranks_only, without_database)]
    views = [whole, whole, *less]
    features = {name: np.concatenate([view[name] for view in views]) for name in whole}
    return fitted, Rows(np.arange(len(views) * len(pairs)).reshape(len(views), -1).T, features)


def without_realignment(rows):
    """The corpus sentences still count, and so do the words beside the phrases, but not what SAPPHIRE finds."""
    return rows._replace(features={name: one for name, one in rows.features.items() if name not in REALIGNMENT})


def fit_score(pairs, rows):
    is_rated = np.array([pair.kind == "rated" for pair in pairs])
    shares_translation = rows.features["same translation: found"][rows.of_pairs[:, 0]] > 0
    of_pairs = score.Targets(
        goodness=np.array([pair.goodness for pair in pairs]),
        weight=np.select([is_rated, shares_translation], [RATED_WEIGHT, TRANSLATION_WEIGHT], 1),
        data_set=np.array([[pair.kind in kinds for kinds in OTHER_DATA_SETS] for pair in pairs]),
    )
    targets = score.Targets(*(one.repeat(rows.of_pairs.shape[1], 0) for one in of_pairs))
    return score.fit(network.rows_of(rows.features, rows.of_pairs.ravel()), targets, RECIPE, REALIGNMENT)


def fit_relation(pairs, rows):
    classes = list(dict.fromkeys(RELATIONS.values()))
    chosen = rows.of_pairs[[bool(pair.letter) for pair in pairs]]
    targets = np.repeat([classes.index(RELATIONS[pair.letter]) for pair in pairs if pair.letter], chosen.shape[1])
    return network.fit(network.rows_of(rows.features, chosen.ravel()), targets, classes, RECIPE)


def _write_probes(model, fitted):
    lines = ["# Fitted by python -m benchmarks.refit. query/validate/probes.py explains the rows."]
    for name, bias, weights in zip(probes.NAMES, *fitted):
        lines.append("\t".join([name, *(f"{value:.4g}" for value in (bias, *weights))]))
    (FOLDER / file_name(model)).write_text("\n".join(lines) + "\n", "utf-8")


def write_weights(pairs, fitted_probes, rows):
    network.write(FOLDER / f"weights/{general.SCORE}.tsv", fit_score(pairs, rows))
    network.write(FOLDER / f"weights/{general.RELATION}.tsv", fit_relation(pairs, rows))
    for model, own in fitted_probes.items():
        _write_probes(model, own)
