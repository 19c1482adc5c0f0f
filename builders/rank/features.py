"""What the ranker knows about a phrase and a candidate. No feature names a word or a language."""

import numpy as np

from ppdb import tags
from ppdb.builders.pivot import edges, pivoting
from ppdb.builders.pivot.graph import POOLED
from ppdb.builders.rank.candidates import Pairs
from ppdb.builders.rank.cosines import cosines
from ppdb.builders.rank.differences import differences
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.neighbours import AFTER, BEFORE, unlikeness
from ppdb.builders.rank.relations import relation_features
from ppdb.builders.rank.small_sets import new_set, slot_of
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.ragged import Ragged
from ppdb.kernels import kernel
from ppdb.lang import language
from ppdb.network import Features

_DICTIONARIES = [edges.DICTIONARY, edges.FOREIGN, edges.THESAURUS]
# How many of a candidate's own candidates are compared with the phrase's.
_COMPARED = 20


def features(lexicon: Lexicon, pairs: Pairs) -> Features:
    """The same names for every build. What a build or a language lacks is 0."""
    return first_features(lexicon, pairs) | further_features(lexicon, pairs)


def first_features(lexicon: Lexicon, pairs: Pairs) -> Features:
    """Those that are cheap, or need all of a phrase's candidates."""
    traits = lexicon.traits
    return {
        "unspaced": np.full(len(pairs.phrases), not language(lexicon.lang).space),
        "has a corpus": np.full(len(pairs.phrases), lexicon.graph.has_corpus),
        **_pivot_features(lexicon, pairs),
        **_features_of_each(lexicon, "phrase", pairs.phrases),
        **_features_of_each(lexicon, "candidate", pairs.others),
        **differences(traits.take(pairs.phrases), traits.take(pairs.others)),
        **vector_features(lexicon.vectors, pairs),
    }


def further_features(lexicon: Lexicon, pairs: Pairs) -> Features:
    """None depends on which other pairs are given."""
    assert lexicon.proposals and lexicon.written and lexicon.relations
    return {
        **_proposal_features("pooled", lexicon.proposals, pairs),
        **_proposal_features("verbatim", lexicon.written, pairs),
        **_bare_word_features(lexicon, pairs),
        **_usage_features(lexicon, pairs),
        **_neighbour_features(lexicon, pairs),
        **relation_features(lexicon.graph, lexicon.relations, pairs.phrases, pairs.others),
    }


def _log(probabilities: np.ndarray) -> np.ndarray:
    """0 for a probability of 0, and 5 for one of 1."""
    return np.log10(1 + np.float32(1e5) * probabilities)


def _below_the_best(pairs: Pairs, values: np.ndarray) -> np.ndarray:
    """How far each value is below the highest of its phrase's."""
    if not len(values):
        return values
    firsts = np.flatnonzero(np.diff(pairs.phrases, prepend=-1))
    return np.repeat(np.maximum.reduceat(values, firsts), np.diff(firsts, append=len(values))) - values


def _by_channel(matrix: np.ndarray) -> np.ndarray:
    """[channel, pair] from [pair, channel]. NumPy is slow along a short last axis."""
    return np.ascontiguousarray(matrix.T)


def _pivot_features(lexicon: Lexicon, pairs: Pairs) -> Features:
    found, result = pairs.found, {}
    totals = [np.maximum(_by_channel(lexicon.graph["totals"].take(side, 0)), 1 / edges.UNIT) for side in pairs[:2]]
    joint, pivots = _by_channel(found.joint), _by_channel(found.shared)
    forward, backward = (_log(joint / total) for total in totals)
    covered = [_by_channel(found.covered[:, side]) / total for side, total in enumerate(totals)]
    shared = np.log1p(pivots)
    for name, channel in (lexicon.graph.channels | {"pooled": POOLED}).items():
        result[f"{name} forward"] = forward[channel]
        result[f"{name} backward"] = backward[channel]
        result[f"{name} pivots"] = shared[channel]
        result[f"{name} share of the phrase"] = covered[0][channel]
        result[f"{name} share of the candidate"] = covered[1][channel]
    for name in ("aligned", "dictionary", "foreign", "verbatim", "pooled"):
        shares = result[f"{name} share of the phrase"], result[f"{name} share of the candidate"]
        result[f"{name} share of both"] = np.sqrt(np.minimum(*shares))
    listings = np.minimum(*(total[_DICTIONARIES].sum(0) for total in totals))
    sightings = np.minimum(*(total[[edges.STATISTICAL, edges.VERBATIM]].max(0) for total in totals))
    return result | {
        # No shared pivot says more against a pair the better its phrases are known.
        "listed but never together": np.log1p(listings) * ~pivots[[*_DICTIONARIES, edges.SENSE]].any(0),
        "seen but never together": np.log1p(sightings) * ~pivots[[edges.STATISTICAL, edges.VERBATIM]].any(0),
        "below the best candidate": _below_the_best(pairs, forward[POOLED]),
        "below the best in both directions": _below_the_best(pairs, forward[POOLED] + backward[POOLED]),
        "below the best verbatim": _below_the_best(pairs, forward[edges.VERBATIM]),
        "overlap of pivots": _log(found.overlap[:, 0]),
        "overlap of verbatim pivots": _log(found.overlap[:, 1]),
        "strongest pivot": _log(found.strongest[:, 0]),
        "strongest verbatim pivot": _log(found.strongest[:, 1]),
        "sightings": np.log1p(found.counts[:, edges.STATISTICAL]),
        "verbatim sightings": np.log1p(found.counts[:, edges.VERBATIM]),
        "dictionary weight": np.log1p(found.counts[:, edges.DICTIONARY]),
        "sense weight": np.log1p(found.counts[:, edges.SENSE]),
        "thesaurus weight": np.log1p(found.counts[:, edges.THESAURUS]),
        "no pivot": pivots.max(0) == 0,
        "languages that agree": np.bitwise_count(found.languages),
        "ambiguity of the narrowest pivot": np.log1p(found.narrowest, dtype=np.float32),
    }


def _proposal_features(name: str, proposals: Arrays, pairs: Pairs) -> Features:
    lists = Ragged(proposals["phrases"], proposals["starts"])
    found = compare_proposals(lists, pairs.phrases, pairs.others, _COMPARED)
    return dict(zip((f"{name} rank", f"{name} rank reversed", f"{name} candidates in common"), found))


@kernel
def compare_proposals(lists: Ragged, phrases: np.ndarray, others: np.ndarray, compared: int) -> np.ndarray:
    """[feature, pair]: each phrase's weight in the other's list, and the dot product of the two lists' weights.

    A weight is one over the root of a rank. Only the first `compared` of a candidate's list are read.
    """
    found = np.zeros((3, len(phrases)), np.float32)
    by_rank = (1 / np.sqrt(np.arange(1, compared + 1))).astype(np.float32)
    own, weights = new_set(0), np.zeros(0, np.float32)
    for n in range(len(phrases)):
        if n == 0 or phrases[n] != phrases[n - 1]:
            start, end = lists.starts[phrases[n]], lists.starts[phrases[n] + 1]
            own = new_set(end - start)
            weights = np.zeros(len(own), np.float32)
            for rank in range(end - start):
                slot = slot_of(own, lists.values[start + rank])
                own[slot], weights[slot] = lists.values[start + rank], 1 / np.sqrt(rank + 1)
        found[0, n] = weights[slot_of(own, others[n])]
        start, common = lists.starts[others[n]], np.float32(0)
        for rank in range(min(lists.starts[others[n] + 1] - start, compared)):
            if lists.values[start + rank] == phrases[n]:
                found[1, n] = by_rank[rank]
            common += weights[slot_of(own, lists.values[start + rank])] * by_rank[rank]
        found[2, n] = common
    return found


def _bare_word_features(lexicon: Lexicon, pairs: Pairs) -> Features:
    """A span is seen far less often than its one content word: "the wall" borrows the evidence of "wall"."""
    assert lexicon.analysed and lexicon.relations
    firsts, seconds = (lexicon.analysed["bare_words"][side] for side in pairs[:2])
    is_borrowed = (firsts != pairs.phrases) | (seconds != pairs.others)
    rows = np.flatnonzero(is_borrowed & (firsts >= 0) & (seconds >= 0) & (firsts != seconds))
    found = pivoting.evidence(lexicon.graph, firsts[rows], seconds[rows])
    of_rows = {
        "known": np.ones(len(rows)),
        "forward": _log(pivoting.probabilities(lexicon.graph, firsts[rows], found)[:, POOLED]),
        "backward": _log(pivoting.probabilities(lexicon.graph, seconds[rows], found)[:, POOLED]),
        "glosses": np.log1p(found.shared[:, edges.DICTIONARY] + found.shared[:, edges.FOREIGN]),
        "senses": np.log1p(found.shared[:, edges.SENSE] + found.shared[:, edges.THESAURUS]),
    }
    result = np.zeros((len(of_rows), len(firsts)), np.float32)
    result[:, rows] = list(of_rows.values())
    return {f"bare words {name}": values for name, values in zip(of_rows, result)}


def _features_of_each(lexicon: Lexicon, side: str, phrases: np.ndarray) -> Features:
    assert lexicon.neighbours and lexicon.relations and lexicon.units
    graph = lexicon.graph
    counts, given = np.log1p(_by_channel(graph["totals"].take(phrases, 0))), graph["tags"][phrases]
    found = {f"{name} count": counts[channel] for name, channel in graph.channels.items()}
    found |= {
        "corpus count": np.log1p(lexicon.neighbours["counts"][phrases], dtype=np.float32),
        "pivots": np.log1p(graph["degrees"][phrases], dtype=np.float32),
        "is common": given & edges.COMMON > 0,
        "is marked": given & tags.ANY_REGISTER > 0,
        "is only a reading": given & edges.UNLISTED > 0,
        "is a unit": lexicon.units["probabilities"][phrases],
        "has concepts": lexicon.relations["rows"][phrases] > 0,
    }
    return {f"{side} {name}": values for name, values in found.items()}


def _usage_features(lexicon: Lexicon, pairs: Pairs) -> Features:
    own_pos, other_pos = (lexicon.parts_of_speech(side) for side in pairs[:2])
    own, other = (lexicon.usages(side) for side in pairs[:2])
    transitivity = [usages.pop("transitive") - usages.pop("intransitive") for usages in (own, other)]
    found = {
        "part of speech agreement": np.sqrt(own_pos * other_pos).sum(1),
        "transitivity agreement": transitivity[0] * transitivity[1],
        "conjugation differs": lexicon.conjugations(pairs.phrases) != lexicon.conjugations(pairs.others),
    }
    for side, shares, usages in (("phrase", own_pos, own), ("candidate", other_pos, other)):
        found |= {f"{side} is {name}": values for name, values in zip(tags.PARTS_OF_SPEECH, shares.T)}
        found |= {f"{side} is {name}": values for name, values in usages.items()}
    return found


def _neighbour_features(lexicon: Lexicon, pairs: Pairs) -> Features:
    assert lexicon.neighbours
    return {
        f"other neighbours {name}": unlikeness(lexicon.neighbours, pairs.phrases, pairs.others, side)
        for name, side in (("before", BEFORE), ("after", AFTER))
    }


def vector_features(vectors: Arrays | None, pairs: Pairs) -> Features:
    static = contextual = embedded = np.zeros(len(pairs.phrases), np.float32)
    if vectors:
        rows = vectors["rows"][pairs.phrases], vectors["rows"][pairs.others]
        static = cosines(vectors["static"], pairs.phrases, pairs.others)
        contextual = cosines(vectors["contextual"], *rows)
        embedded = (rows[0] > 0) & (rows[1] > 0)
    return {
        "has vectors": np.full(len(static), vectors is not None),
        "static cosine": static,
        "static cosine below the best": _below_the_best(pairs, static),
        "embedded": embedded,
        "cosine": contextual,
    }
