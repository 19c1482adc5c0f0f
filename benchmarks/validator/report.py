"""How the shipped weights do on the pairs that no fit saw."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata, spearmanr

from benchmarks.report import row, table
from benchmarks.validator import pairs as samples
from benchmarks.validator.fit import evidence_of, with_ranks_only, without_database
from benchmarks.validator.pairs import JUDGED_LANGUAGES, RELATIONS, Pair
from ppdb.query.validate import general

RESAMPLES = 1000


class Sample(NamedTuple):
    pairs: list[Pair]
    evidence: list[general.Evidence]

    @property
    def goodness(self):
        return np.array([pair.goodness for pair in self.pairs])

    def where(self, keeps):
        """Those for which `keeps(pair, evidence)` is true."""
        return Sample(*map(list, zip(*(both for both in zip(*self) if keeps(*both)))))


def shipped_scores(evidence):
    return np.array([judgement.score for judgement in general.weigh(evidence)])


def list_scores(evidence):
    """0 for a pair that isn't listed."""
    found = [phrase.paraphrases.get(paraphrase.key) for phrase, paraphrase in (one.listings for one in evidence)]
    return np.array([listed.score if listed else 0 for listed in found])


def auc(goodness, scores):
    """From the rank sum, which is quick enough to resample."""
    good = goodness.sum()
    return float((rankdata(scores) @ goodness - good * (good + 1) / 2) / (good * (len(goodness) - good)))


def gain(sample, scores, baseline):
    """A table's cells: both AUCs, their difference, and its 95% interval by a paired bootstrap over the phrases."""
    goodness, phrases = sample.goodness, np.array([pair.phrase for pair in sample.pairs])
    groups = [np.flatnonzero(phrases == phrase) for phrase in np.unique(phrases)]
    differences = []
    for drawn in np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups))):
        rows = np.concatenate([groups[n] for n in drawn])
        differences.append(auc(goodness[rows], scores[rows]) - auc(goodness[rows], baseline[rows]))
    low, high = np.quantile(differences, [0.025, 0.975])
    ours, theirs = auc(goodness, scores), auc(goodness, baseline)
    return len(goodness), ours, theirs, f"{ours - theirs:+.3f}", f"{low:+.3f} to {high:+.3f}"


def _overall(ratings, words, lists):
    contests = [
        words.where(lambda pair, _: pair.kind != "opposite"),
        words.where(lambda pair, _: pair.kind != "random"),
    ]
    table("score", "Spearman with ratings", "AUC, accepted / random", "accepted / opposite", *lists)
    for name, score in {
        "the validator": shipped_scores,
        "with the lists' ranks only": lambda evidence: shipped_scores(list(map(with_ranks_only, evidence))),
        "with nothing from the database": lambda evidence: shipped_scores(list(map(without_database, evidence))),
        "the list's own score": list_scores,
    }.items():
        correlation = float(spearmanr(score(ratings.evidence), ratings.goodness).statistic)
        row(name, correlation, *(auc(one.goodness, score(one.evidence)) for one in (*contests, *lists.values())))
    for kind in ("accepted", "random", "opposite"):
        scores = shipped_scores(words.where(lambda pair, _, kind=kind: pair.kind == kind).evidence)
        print(f"supported, of {kind}: {np.mean(scores >= 0.5):.0%}")


def _over_the_list(lists):
    table("pairs", "count", "the validator's AUC", "the list's", "gain", "95% interval")
    for name, whole in lists.items():
        listed = whole.where(lambda _, evidence: list_scores([evidence])[0] > 0)
        for title, sample in ((name, whole), ("of those, the listed ones", listed)):
            row(title, *gain(sample, shipped_scores(sample.evidence), list_scores(sample.evidence)))


def _realignment(sharing, judged, without_realignment):
    table("pairs", "count", "the validator's AUC", "fitted without the re-alignment", "gain", "95% interval")
    for name, sample in {
        "two sentences share a translation": sharing,
        "judged, with any two corpus sentences": judged.where(lambda _, evidence: evidence.examples),
    }.items():
        features = general.features_of(sample.evidence, general.probe(sample.evidence))
        kept = {name: values for name, values in features.items() if name in without_realignment.features}
        row(name, *gain(sample, shipped_scores(sample.evidence), without_realignment.predict(kept)[:, 0]))


def _relations(lists):
    table("relation", *(f"{name}: {column}" for name in lists for column in ("said", "right", "of the true ones")))
    said = [np.array([one.relation for one in general.weigh(sample.evidence)]) for sample in lists.values()]
    true = [np.array([RELATIONS[pair.letter] for pair in sample.pairs]) for sample in lists.values()]
    for relation in dict.fromkeys(RELATIONS.values()):
        cells = []
        for ours, theirs in zip(said, true):
            is_right = ours == theirs
            cells += [
                int(sum(ours == relation)),
                _share(is_right[ours == relation]),
                _share(is_right[theirs == relation]),
            ]
        row(relation, *cells)
    row("any", *(cell for ours, theirs in zip(said, true) for cell in (len(ours), _share(ours == theirs), "")))


def _calibration(lists):
    table("good, at a score of", *(f"{fifth / 5:.1f} to {(fifth + 1) / 5:.1f}" for fifth in range(5)))
    for name, sample in lists.items():
        fifths = np.minimum(shipped_scores(sample.evidence) * 5, 4).astype(int)
        row(name, *(_share(sample.goodness[fifths == fifth]) for fifth in range(5)))


def _share(verdicts):
    return f"{np.mean(verdicts):.0%}" if len(verdicts) else ""


def report(models, db, without_realignment):
    """`without_realignment` is a score's network that was fitted without those features."""

    def measured(pairs):
        return Sample(pairs, evidence_of(models, db, pairs))

    lists = {f"lists_{lang}": measured(samples.judged_lists(lang)) for lang in JUDGED_LANGUAGES}
    judged = Sample(*(sum(parts, []) for parts in zip(*lists.values())))
    _overall(measured(samples.scored_ratings()), measured(samples.scored_words()), lists)
    _over_the_list(lists)
    _realignment(measured(samples.scored_sharing_a_translation(db)), judged, without_realignment)
    _relations(lists)
    _calibration(lists)
