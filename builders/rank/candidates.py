"""The pairs that are scored: what the pivots propose, less what a rule rejects."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppdb.builders.pivot import edges, pivoting
from ppdb.builders.pivot.pivoting import Evidence
from ppdb.builders.rank import rules
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.neighbours import AFTER, BEFORE, unlikeness
from ppdb.builders.runtime.arrays import Arrays, is_in
from ppdb.builders.runtime.groups import by_equality
from ppdb.lang import language

# How many candidates the ranker sees, and the power of its own weight by which a frequent one is held back.
PROPOSED, DAMPING = 60, 0.2
# A span that has been seen this often is a fragment if one neighbour leads all others by this share of the times.
_FRAGMENT_COUNT, _FRAGMENT_LEAD = 4, 0.5
# A doubtful candidate for a span must have been seen this often with the same pivots.
_FEW_SIGHTINGS = 4
_FAR_COMMONER = 100
# Past this, two phrases' neighbours differ more than they overlap.
_UNLIKE_NEIGHBOURS = 0.5


class Pairs(NamedTuple):
    """Candidates, grouped by the phrase that they are for, with what their shared pivots say."""

    phrases: np.ndarray
    others: np.ndarray
    found: Evidence

    def take(self, rows: np.ndarray) -> "Pairs":
        return Pairs(self.phrases[rows], self.others[rows], self.found.take(rows))


def candidates(lexicon: Lexicon, phrases: np.ndarray) -> Pairs:
    graph = lexicon.graph
    if lexicon.analysed is None:
        owners, others = _proposed(lexicon.proposals, phrases)
        return Pairs(owners, others, pivoting.evidence(graph, owners, others))
    owners, others = _proposed_either_way(lexicon, phrases[~_fragments(lexicon, phrases)])
    allowed = ~_rejected(lexicon, owners, others)
    owners, others = owners[allowed], others[allowed]
    pairs = Pairs(owners, others, pivoting.evidence(graph, owners, others))
    return pairs.take(~_unsupported(lexicon, pairs))


def _proposed(proposals: Arrays, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts = proposals["starts"][phrases]
    lengths = proposals["starts"][phrases + 1] - starts
    rows = np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    return np.repeat(phrases, lengths), proposals["phrases"][rows]


def _proposed_either_way(lexicon: Lexicon, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A word has the candidates of its trimmed pivots, and a span those of its verbatim ones too."""
    assert lexicon.written is not None
    spans = phrases[lexicon.traits["is_span"][phrases]]
    both = _proposed(lexicon.proposals, phrases), _proposed(lexicon.written, spans)
    codes = np.sort(np.concatenate([_codes(*pairs) for pairs in both]))
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return (codes >> 32).astype(np.int32), codes.astype(np.int32)


def _codes(owners: np.ndarray, others: np.ndarray) -> np.ndarray:
    return owners.astype(np.int64) << 32 | others


def _rejected(lexicon: Lexicon, owners: np.ndarray, others: np.ndarray) -> np.ndarray:
    a, b = lexicon.traits.take(owners), lexicon.traits.take(others)
    # A phrase is in many pairs, and is looked at once.
    both, distinct = by_equality(pa.array(np.concatenate([owners, others])))
    phrases, (firsts, seconds) = distinct.to_numpy(), np.split(both.of_rows, 2)
    has_sure_slot = _has_sure_slot(lexicon, phrases)
    pos = np.packbits(lexicon.parts_of_speech(phrases) > 0, 1).ravel()
    other_part_of_speech = (pos[firsts] > 0) & (pos[seconds] > 0) & (pos[firsts] & pos[seconds] == 0)
    opposites = is_in(_codes(owners, others), lexicon.graph["antonyms"])
    misfits = np.where(has_sure_slot[firsts] | has_sure_slot[seconds], rules.misfit(a, b), other_part_of_speech)
    return rules.rejected(a, b) | misfits | opposites | _fragments(lexicon, phrases)[seconds]


def _has_sure_slot(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    is_span = lexicon.traits["is_span"][phrases]
    if not language(lexicon.lang).splits_headwords:
        return is_span
    is_headword = lexicon.graph.in_dictionary(phrases) & lexicon.graph["pos"].take(phrases, 0).any(1)
    return is_span & (~is_headword | _is_only_a_reading(lexicon, phrases))


def _is_only_a_reading(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """A span that the corpus has far more often than a dictionary: した is how 舌 is read, but is written for する."""
    totals = lexicon.graph["totals"].take(phrases, 0)
    listings = totals[:, edges.DICTIONARY]
    return (listings > 0) & (totals[:, edges.VERBATIM] > _FAR_COMMONER * listings)


def _fragments(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """Pieces of sentences that no dictionary has: by their form, by their neighbours, or a loose end seen once."""
    assert lexicon.neighbours is not None
    traits, counts = lexicon.traits, lexicon.neighbours["counts"][phrases]
    leads = lexicon.neighbours["leads"].take(phrases, 0).max(1)
    is_bound = traits["is_span"][phrases] & (counts >= _FRAGMENT_COUNT) & (leads >= _FRAGMENT_LEAD * counts)
    seen = lexicon.graph["totals"].take(phrases, 0)[:, [edges.STATISTICAL, edges.NEURAL, edges.VERBATIM]].max(1)
    is_stray = traits["dangling"][phrases] & (seen <= 1)
    # Trimming puts a last word in its base form, which a longer span may never have: かもしれる.
    is_made_up = lexicon.is_grammatical(phrases) & (traits["length"][phrases] > 2) & (counts == 0)
    return (traits["is_fragment"][phrases] | is_bound | is_stray | is_made_up) & ~lexicon.graph.in_dictionary(phrases)


def _unsupported(lexicon: Lexicon, pairs: Pairs) -> np.ndarray:
    """The pairs that only a dictionary can vouch for, and none does."""
    a, b = lexicon.traits.take(pairs.phrases), lexicon.traits.take(pairs.others)
    shared = pairs.found.shared
    in_synset, in_sense = shared[:, edges.THESAURUS] > 0, shared[:, edges.SENSE] > 0
    glosses = shared[:, edges.DICTIONARY] + shared[:, edges.FOREIGN]
    # One foreign word can be glossed as two peoples, so it takes two.
    is_glossed_twice = glosses >= 2
    # A word that goes with a negation is glossed as both "anyone" and "no one". A verb or an adjective seldom is.
    unnegated = np.where(a["negations"] % 2 == 0, pairs.phrases, pairs.others)
    words, negates_by_itself = unnegated[is_glossed_twice], is_glossed_twice.copy()
    is_predicate = lexicon.parts_of_speech(words)[:, 1:3].sum(1) > 0.5
    negates_by_itself[is_glossed_twice] = is_predicate & ~lexicon.traits["is_span"][words]
    # Headwords have glosses of their own, which would show a negation that is meant: かもしれない has none.
    are_glossed_alike = (a["headword"] != 0) & (b["headword"] != 0) & (glosses > 0)
    has_content = (a["content"] > 0) & (b["content"] > 0)

    unsupported = rules.other_name_or_digits(a, b) & ~is_glossed_twice
    unsupported |= rules.other_negation(a, b) & ~negates_by_itself & ~are_glossed_alike
    unsupported |= rules.other_anchors(a, b) & (glosses == 0) & ~in_sense
    unsupported |= rules.only_a_part(a, b) & ~(in_sense & a["is_span"])
    unsupported |= _padded(lexicon, pairs, a, b)
    is_doubtful = _met_by_chance(lexicon, pairs) | _of_unrelated_words(lexicon, pairs)
    unsupported |= is_doubtful & (glosses == 0) & ~in_sense
    if language(lexicon.lang).splits_headwords:
        unsupported |= _is_only_a_reading(lexicon, pairs.phrases) & (_sightings(pairs) == 0)
    unsupported |= _other_neighbours(lexicon, pairs) & ~(in_sense & has_content)
    return unsupported & ~in_synset


def _padded(lexicon: Lexicon, pairs: Pairs, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A stray link joins a word to a span. Such a candidate holds the whole span, or is met only once or twice."""
    is_longer = a["is_span"] & (b["content"] > a["content"]) & ~lexicon.graph.in_dictionary(pairs.others)
    holds_phrase = a["bag"] & b["bag"] == a["bag"]
    return is_longer & (holds_phrase | (_sightings(pairs) < _FEW_SIGHTINGS))


def _met_by_chance(lexicon: Lexicon, pairs: Pairs) -> np.ndarray:
    """A few sightings don't make a span's equal of a very common word, which is sooner or later linked to every pivot.

    Nor do they show that a span's function words can be lost: an aligner often leaves those unlinked.
    """
    assert lexicon.neighbours is not None
    counts = lexicon.neighbours["counts"]
    is_far_commoner = counts[pairs.others] > _FAR_COMMONER * np.maximum(counts[pairs.phrases], 1)
    loses_grammar = lexicon.is_grammatical(pairs.phrases) & ~lexicon.is_grammatical(pairs.others)
    is_doubtful = is_far_commoner | loses_grammar & ~lexicon.graph.in_dictionary(pairs.phrases)
    return lexicon.traits["is_span"][pairs.phrases] & is_doubtful & (_sightings(pairs) < _FEW_SIGHTINGS)


def _of_unrelated_words(lexicon: Lexicon, pairs: Pairs) -> np.ndarray:
    """Two spans of one content word each, where the dictionaries know both words and never pair them.

    A span is seen far less often than its word, so a few stray links make "the neck" a candidate for "the wall".
    """
    assert lexicon.analysed is not None
    bare_words = lexicon.analysed["bare_words"]
    firsts, seconds = bare_words[pairs.phrases], bare_words[pairs.others]
    are_spans = lexicon.traits["is_span"][pairs.phrases] & lexicon.traits["is_span"][pairs.others]
    rows = np.flatnonzero(are_spans & (firsts >= 0) & (seconds >= 0) & (firsts != seconds))
    shared = pivoting.evidence(lexicon.graph, firsts[rows], seconds[rows]).shared
    unrelated = np.zeros(len(firsts), bool)
    unrelated[rows] = ~shared[:, [edges.DICTIONARY, edges.FOREIGN, edges.THESAURUS, edges.SENSE]].any(1)
    return unrelated


def _sightings(pairs: Pairs) -> np.ndarray:
    return pairs.found.counts[:, [edges.STATISTICAL, edges.VERBATIM]].max(1)


def _other_neighbours(lexicon: Lexicon, pairs: Pairs) -> np.ndarray:
    """A span's function words govern what stands beside it, so both phrases need like neighbours."""
    assert lexicon.neighbours is not None
    unlike = [unlikeness(lexicon.neighbours, pairs.phrases, pairs.others, side) for side in (BEFORE, AFTER)]
    return (lexicon.is_grammatical(pairs.phrases) | lexicon.is_grammatical(pairs.others)) & (
        np.maximum(*unlike) > _UNLIKE_NEIGHBOURS
    )
