"""Each model's training examples: the labels, with their features in the build that they were drawn from."""

from functools import cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from benchmarks.data import GOLD, PHRASE_GOLD, training_rows
from benchmarks.lexicons import KEEP, pivoted, settings_of, workspace
from benchmarks.network import Lists, matrix, rows_of
from benchmarks.ranking import held_out
from benchmarks.ranking.labels import Label, labelled_rows, numbers_of, read_labels
from ppdb.builders.rank import entries, lists, vectors
from ppdb.builders.rank.candidates import candidates
from ppdb.builders.rank.features import features, first_features, further_features, vector_features
from ppdb.builders.rank.form_scores import form_features
from ppdb.builders.rank.scoring import RANKER, with_scores
from ppdb.builders.rank.screening import DROPPED, FATES, SHOWN, STORED, screen_features
from ppdb.builders.rank.selection import CUT, TOP, final_lists, selected
from ppdb.builders.rank.stages import with_units
from ppdb.builders.rank.units import may_be_fragments, unit_features
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.groups import places_in_runs
from ppdb.lang import key, language
from ppdb.network import Features

WORDS, PHRASES, SENTENCES = range(3)
_FOLDS = 3
# The Zipf frequency from which a loanword is in common use: three in a million words.
_USED_LOANWORD = 3.5
# How many phrases of each lexicon the screen sees. Most pairs are dropped, and it sees only a share of those.
_SCREENED_LABELLED, _SCREENED_AT_RANDOM, _SHARE_OF_DROPPED = 200, 2000, 0.3


class Examples(NamedTuple):
    features: Features
    labels: list[Label]
    # Whether each one's phrase is a word, several words or a sentence.
    kinds: np.ndarray

    def column(self, name):
        return np.array([getattr(one, name) for one in self.labels])

    @property
    def folds(self):
        """All the pairs of a phrase are in one fold."""
        return np.array([crc32((one.lemma or one.phrase).encode()) % _FOLDS for one in self.labels])


class Fates(NamedTuple):
    """The screen's examples. A target is a place in `FATES`."""

    features: Features
    targets: np.ndarray
    phrases: np.ndarray

    @classmethod
    def joined(cls, parts):
        found, targets, phrases = zip(*parts)
        columns = {name: np.concatenate([one[name] for one in found]) for name in found[0]}
        return cls(columns, np.concatenate(targets), np.concatenate(phrases))


def joined(parts):
    columns = {name: np.concatenate([part.features[name] for part in parts]) for name in parts[0].features}
    return Examples(
        columns, [one for part in parts for one in part.labels], np.concatenate([one.kinds for one in parts])
    )


def kinds_of(lexicon, phrases):
    return np.select([lexicon.is_sentence(phrases), may_be_fragments(lexicon, phrases)], [SENTENCES, PHRASES], WORDS)


@cache
def built(build):
    space = workspace()
    with space.scheduler.keeping_workers():
        return pivoted(space, build, settings_of(build))


def scorable(build, lexicon, phrases):
    """The lexicon as a build would rank it. Only these phrases and their candidates are embedded."""
    space, settings = workspace(), settings_of(build)
    lexicon = with_units(space, lexicon)
    embedded = vectors.embed(space, lexicon, settings.encoder, settings.embedded_phrases, np.unique(phrases))
    return lexicon._replace(vectors=Arrays(embedded.folder))


@cache
def _labels(name):
    """By build and language."""
    groups = {}
    for one in read_labels(name):
        groups.setdefault((one.build, one.lang), []).append(one)
    return groups


@cache
def _embedded(build, lang):
    """`scorable` for all the phrases that any model is fitted on, so that the encoder runs once."""
    keys = [one.keys[0] for one in _labels("pairs").get((build, lang), ())]
    keys += [one.lemma for one in _labels("forms").get((build, lang), ())]
    keys += [own for rows in _gold_rows(lang) for own in rows] if build == "default" else []
    lexicon = built(build)[lang]
    return scorable(build, lexicon, _known(lexicon, keys))


def _known(lexicon, keys):
    numbers = numbers_of(lexicon, keys)
    return np.unique(numbers[numbers >= 0])


def unit_examples():
    parts = []
    for (build, lang), labels in _labels("units").items():
        lexicon = built(build)[lang]
        phrases = numbers_of(lexicon, [one.keys[0] for one in labels])
        rows = np.flatnonzero((phrases >= 0) & may_be_fragments(lexicon, phrases))
        phrases = phrases[rows]
        parts.append(Examples(unit_features(lexicon, phrases), [labels[n] for n in rows], kinds_of(lexicon, phrases)))
    return joined(parts)


def pair_examples():
    """Each pair is there twice: with the encoder's features, and as `--method statistical` has it."""
    parts = []
    for (build, lang), labels in _labels("pairs").items():
        lexicon = _embedded(build, lang)
        pairs, rows, found = labelled_rows(lexicon, labels, candidates)
        with_vectors = features(lexicon, pairs)
        for every in (with_vectors, with_vectors | vector_features(None, pairs)):
            columns = {name: values[rows] for name, values in every.items()}
            parts.append(Examples(columns, found, kinds_of(lexicon, pairs.phrases[rows])))
    return joined(parts)


def gold_lists():
    """The default build's candidates for the odd rows of the gold files, and which of them each row accepts."""
    parts = []
    for lang in built("default"):
        lexicon = _embedded("default", lang)
        for rows in _gold_rows(lang):
            parts += _gold_lists(lexicon, _known(lexicon, list(rows)), rows)
    return Lists.joined(parts)


def _gold_rows(lang):
    """For each gold file, the rows that may be fitted on, by key."""
    files = [GOLD[lang], PHRASE_GOLD[lang]]
    # MATCHA's licence is not for commercial use.
    for path in files[:1] if lang == "ja" else files:
        rows = {key(one.phrase, lang): one for one in training_rows(path, lang, set(files) - {path})}
        yield {own: one for own, one in rows.items() if own not in held_out.scored_phrases(lang)}


def _gold_lists(lexicon, phrases, rows):
    pairs, lang = candidates(lexicon, phrases), lexicon.lang
    keys = list(zip(*(lexicon.graph.strings("phrases", "key", side) for side in pairs[:2])))
    accepted = {own: {key(text, lang) for text in one.accepted} for own, one in rows.items()}
    is_right = np.array([other in accepted[own] for own, other in keys])
    is_allowed = [other not in rows[own].barred and not held_out.is_held_out(lang, own, other) for own, other in keys]
    with_vectors = features(lexicon, pairs)
    # Sudachi's synonyms are full of loanwords that few people use, and that a judge rejects.
    is_allowed &= ~with_vectors["loanword for a native word"] | (with_vectors["candidate frequency"] >= _USED_LOANWORD)
    kept = np.flatnonzero(is_allowed & np.isin(pairs.phrases, pairs.phrases[is_right & is_allowed]))
    is_first = np.diff(pairs.phrases[kept], prepend=-1) > 0
    for every in (with_vectors, with_vectors | vector_features(None, pairs)):
        yield Lists(matrix(every)[kept], is_right[kept], is_first)


def screen_examples():
    """Some phrases of each build: those with labels, which are common ones, and others at random."""
    parts, chance = [], np.random.default_rng(0)
    for (build, lang), labels in _labels("pairs").items():
        lexicon = _embedded(build, lang)
        labelled = _known(lexicon, [one.keys[0] for one in labels])
        for one in (lexicon, lexicon._replace(vectors=None)):
            parts.append(fates(one, chance.permutation(labelled)[:_SCREENED_LABELLED], chance))
    return Fates.joined(parts)


def fates(lexicon, common, chance):
    """What becomes, with no screen, of the candidates of the `common` phrases and of some others."""
    phrases = np.union1d(common, chance.integers(len(lexicon.graph), size=_SCREENED_AT_RANDOM)).astype(np.int32)
    pairs = candidates(lexicon, phrases)
    first = first_features(lexicon, pairs)
    scored = with_scores(lexicon, pairs, first | further_features(lexicon, pairs))
    listed, opposites = (one.scored for one in selected(lexicon, scored, RANKER, KEEP))
    ranks = places_in_runs(listed.pairs.phrases)
    best = listed.scores[np.arange(len(ranks)) - ranks]
    is_shown = (ranks < TOP) & (listed.scores >= np.maximum(CUT.floor, best - CUT.margin))

    targets = np.full(len(pairs.phrases), FATES.index(DROPPED))
    for some, fate in ((opposites, STORED), (listed, STORED), (listed.take(np.flatnonzero(is_shown)), SHOWN)):
        targets[np.isin(_codes(pairs), _codes(some.pairs))] = FATES.index(fate)
    rows = (targets != FATES.index(DROPPED)) | (chance.random(len(targets)) < _SHARE_OF_DROPPED)
    return Fates(rows_of(screen_features(lexicon, pairs, first), rows), targets[rows], pairs.phrases[rows])


def _codes(pairs):
    return pairs.phrases.astype(np.int64) << 32 | pairs.others


def inflected_lists(lexicon, lemmas):
    """The lists of some phrases, and the entries of their forms."""
    known = language(lexicon.lang)
    paraphrases, _ = final_lists(lexicon, lemmas, RANKER, KEEP)
    own = entries.own_rows(known, lists.phrases_of(lexicon, paraphrases), lists.listed_rows(lexicon, paraphrases))
    return paraphrases, own, entries.form_rows(known, own)


def form_examples():
    parts = []
    for (build, lang), labels in _labels("forms").items():
        lexicon = _embedded(build, lang)
        lemmas = _known(lexicon, [one.lemma for one in labels])
        paraphrases, own, forms = inflected_lists(lexicon, lemmas)
        by_keys = {(one.lemma, *one.keys): one for one in labels}
        named = zip(forms.owners.tolist(), forms.texts.to_pylist())
        found = [
            by_keys.get((own.phrases.keys[forms.bases[n]], forms.keys[n], key(text, lexicon.lang))) for n, text in named
        ]
        rows = np.flatnonzero([one is not None for one in found])
        columns = {name: values[rows] for name, values in form_features(lexicon, paraphrases, forms).items()}
        kinds = kinds_of(lexicon, paraphrases.scored.pairs.phrases[forms.rows[rows]])
        parts.append(Examples(columns, [one for one in found if one], kinds))
    return joined(parts)
