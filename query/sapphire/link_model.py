"""The probability that two words are in one pair of phrases, from two networks.

The first judges every cell by its cosines, its words and the database. The second, a graph network, judges the likely
cells together. It also sees the first's probabilities around each, and the principal components of its words' vectors.
`python -m benchmarks.refit sapphire` fits them.
"""

from functools import cache
from importlib.resources import files

import numpy as np
from scipy.optimize import linear_sum_assignment

from ppdb.lang import Language, by_script, language
from ppdb.network import Features, Network, read_network
from ppdb.query.sapphire.cells import CellFeatures, Cells, Matrices, Shifted, Words, row_maxima
from ppdb.query.sapphire.graph import Graph, graph_of, read_graph_network, read_matrices
from ppdb.query.sapphire.listed import Evidence, ParaphraseLists, listed_features, no_evidence
from ppdb.query.sapphire.similarity import Similarity
from ppdb.query.sapphire.wording import wording_features

FIRST, SECOND, PROJECTION = "first", "second", "projection"
COMPONENTS = 48
_COMPONENT_NAMES = [f"{word} word: component {n}" for word in ("weaker", "stronger") for n in range(COMPONENTS)]
LINK = "link"
CLASSES = (LINK, "none")
# A first probability that is worth a second look. About 99% of gold links reach it, and one cell in seven.
_LIKELY = 0.01
# About the cosine of unrelated words under mBERT, and how many cells that guess counts for in a pair's own mean.
_USUAL_BASELINE, _USUAL_BASELINE_CELLS = 0.35, 4
# How far a link counts as nearby, in words.
_REACH = 3
# What is left of a link's support after each unlinked word that it passes.
_DECAY = 0.9
# It stands for 0 in a logarithm.
_LEAST = 1e-12


def link_probabilities(
    words: Words, similarity: Similarity, lang: str | None = None, lists: ParaphraseLists | None = None
) -> np.ndarray:
    if lists is None:
        known = language(lang) if lang else by_script(" ".join(words[0] + words[1]))
        evidence = no_evidence(words)
    else:
        known = language(lang or lists.language_of(words))
        evidence = lists.evidence(words, known.code)
    features = first_features(words, similarity, known, evidence)
    probabilities = first_probabilities(read_network(__package__, FIRST), features, similarity)
    vectors, projection = similarity.mbert_vectors, projection_of(known.code)
    components = projected(vectors, **projection) if projection and vectors is not None else None
    cells, inputs, graph = second_inputs(features, probabilities, components)
    probabilities[cells] = read_graph_network(SECOND).predict(inputs, graph)[:, 0]
    return probabilities


def joining_threshold() -> float:
    """The probability above which a cell adds to the expected F1."""
    return read_graph_network(SECOND).ends.threshold(LINK)


# The first round


def first_features(words: Words, similarity: Similarity, known: Language, evidence: Evidence) -> CellFeatures:
    return _cosine_features(similarity).joined(wording_features(words, known)).joined(listed_features(evidence))


def first_probabilities(network: Network, features: CellFeatures, similarity: Similarity) -> np.ndarray:
    shape = similarity.words.shape
    every_cell = np.nonzero(np.ones(shape))
    return network.predict(features.at(every_cell, similarity.words))[:, 0].reshape(shape).copy()


def _cosine_features(similarity: Similarity) -> CellFeatures:
    """The anchors are a first one-to-one matching. Scaling by the baseline puts all kinds of vectors on one scale."""
    cosines = similarity.words
    rows, columns = cosines.shape
    matched = linear_sum_assignment(cosines, maximize=True)
    unmatched_sum = cosines.sum() - cosines[matched].sum() + _USUAL_BASELINE * _USUAL_BASELINE_CELLS
    baseline = unmatched_sum / (cosines.size - len(matched[0]) + _USUAL_BASELINE_CELLS)
    scaled = (cosines - baseline) / (1 - baseline)
    anchors = _only(scaled.clip(0), matched)
    scaled_beside, anchors_beside = Shifted(scaled, corners=1), Shifted(anchors, corners=1)
    places_a, places_b = ((np.arange(length) + 0.5) / length for length in cosines.shape)
    of_both = {
        "both have vectors": np.outer(*similarity.have_vectors()),
        "cosine": cosines,
        "baseline": baseline,
        "scaled cosine": scaled,
        "scaled cosine before": scaled_beside[-1, -1],
        "scaled cosine after": scaled_beside[1, 1],
        "anchor": anchors,
        "anchor before": anchors_beside[-1, -1],
        "anchor after": anchors_beside[1, 1],
        "anchors nearby": _nearby(anchors),
        "distance": np.abs(np.subtract.outer(places_a, places_b)),
        "log length of the shorter": np.log(min(rows, columns)),
    }
    return CellFeatures(
        of_both,
        _cosine_side(cosines, scaled, anchors, similarity.windows(2, 1)),
        _cosine_side(cosines.T, scaled.T, anchors.T, similarity.windows(1, 2).T),
    )


def _cosine_side(cosines: np.ndarray, scaled: np.ndarray, anchors: np.ndarray, two_rows: np.ndarray) -> Matrices:
    """`two_rows` has the cosine of each two neighbouring rows, pooled, with each column."""
    best, beside = row_maxima(scaled), Shifted(scaled)
    edge = np.zeros((1, cosines.shape[1]))
    over_upper, over_lower = two_rows - cosines[:-1], two_rows - cosines[1:]
    return {
        "best cosine": best,
        "below its best cosine": best - scaled,
        "its anchor": row_maxima(anchors),
        "previous, cosine": beside[-1, 0],
        "next, cosine": beside[1, 0],
        "gain from joining the previous": np.concatenate([edge, over_upper]),
        "gain from joining the next": np.concatenate([over_lower, edge]),
        "gain from taking the previous": np.concatenate([edge, over_lower]),
        "gain from taking the next": np.concatenate([over_upper, edge]),
        "sentence's mean best cosine": best.mean(),
        "log ratio of lengths": np.log(cosines.shape[0] / cosines.shape[1]),
    }


# The second round


@cache
def projection_of(lang: str) -> Matrices | None:
    """Only a language that the networks were fitted on has one."""
    name = f"{PROJECTION}-{lang}"
    return read_matrices(name) if (files(__package__) / f"weights/{name}.tsv").is_file() else None


def projected(vectors: np.ndarray, mean: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """[word, component]. They describe a word's part in its sentence, which its cosines with the other's don't."""
    return np.asarray((vectors - mean) @ axes.T)


def second_inputs(
    features: CellFeatures, first: np.ndarray, components: np.ndarray | None
) -> tuple[Cells, Features, Graph]:
    """The cells that are worth a second look, their features, and how they touch."""
    cells = np.nonzero(first >= _LIKELY)
    graph = graph_of(cells, first)
    inputs = features.joined(_probability_features(first)).at(cells, first)
    inputs["has components"] = np.full(len(graph.words), components is not None)
    if components is None:
        inputs |= dict.fromkeys(_COMPONENT_NAMES, np.zeros(len(graph.words), np.float32))
    else:
        inputs |= zip(_COMPONENT_NAMES, np.hstack([components[words] for words in graph.words.T]).T)
    return cells, inputs, graph


def _probability_features(first: np.ndarray) -> CellFeatures:
    links = _only(first, linear_sum_assignment(first, maximize=True))
    beside = Shifted(first, corners=1)
    before, after = _corner_before(links), np.flip(_corner_before(np.flip(links)))
    of_both = {
        "probability": first,
        "log-odds": np.log((first + 0.001) / (1.001 - first)),
        "one-to-one link": links,
        "probability before": beside[-1, -1],
        "probability after": beside[1, 1],
        "probability two before": beside[-2, -2],
        "probability two after": beside[2, 2],
        "links nearby": _nearby(links),
        "link before its gap": before,
        "link after its gap": after,
        "links around its gap": before * after,
        # A pair of phrases is a full rectangle, so three of its corners imply the fourth.
        "other corners": np.minimum(first @ first.T @ first, 4),
    }
    return CellFeatures(of_both, _probability_side(first, links), _probability_side(first.T, links.T))


def _probability_side(first: np.ndarray, links: np.ndarray) -> Matrices:
    best, linked = row_maxima(first), row_maxima(links)
    beside, best_beside = Shifted(first), Shifted(best)
    features = {
        "best probability": best,
        "its one-to-one link": linked,
        "its other probabilities": np.minimum(first.sum(1, keepdims=True) - first, 3),
        "link above, past unlinked words": _link_above(links, 1 - linked),
        "link below, past unlinked words": _link_above(links[::-1], 1 - linked[::-1])[::-1],
        "sentence's linked share": linked.mean(),
    }
    for neighbour, step in (("second previous", -2), ("previous", -1), ("next", 1), ("second next", 2)):
        features[f"{neighbour}, probability"] = beside[step, 0]
        features[f"{neighbour}, best probability"] = best_beside[step, 0]
    return features


def _link_above(links: np.ndarray, unlinked: np.ndarray) -> np.ndarray:
    """The strongest link above each cell in its column, times how `unlinked` each row between them is."""
    # passed[i] / passed[k] is the product over the rows after k, up to i. In logs, a running maximum serves all rows.
    passed = np.log(np.maximum(unlinked * _DECAY, _LEAST)).cumsum(0)
    strongest = np.maximum.accumulate(np.log(np.maximum(links, _LEAST)) - passed)
    found = np.zeros(links.shape)
    found[1:] = np.exp(strongest + passed)[:-1]
    return found


def _corner_before(links: np.ndarray) -> np.ndarray:
    """The same for a link before the cell in both sentences. Their starts count as linked."""
    framed = np.zeros(np.add(links.shape, 1))
    framed[1:, 1:] = links
    framed[0, 0] = 1
    above = _link_above(framed, 1 - row_maxima(framed))
    return _link_above(above.T, 1 - row_maxima(framed.T)).T[1:, 1:]


# Both rounds


def _only(matrix: np.ndarray, cells: Cells) -> np.ndarray:
    kept = np.zeros(matrix.shape)
    kept[cells] = matrix[cells]
    return kept


def _nearby(links: np.ndarray) -> np.ndarray:
    return _nearness(links.shape[0]) @ links @ _nearness(links.shape[1])


def _nearness(length: int) -> np.ndarray:
    """For each two positions: 1 if they are neighbours, falling to 0 beyond `_REACH`. A word is not near itself."""
    distance = np.abs(np.subtract.outer(np.arange(length), np.arange(length)))
    return np.where(distance > 0, np.maximum(_REACH + 1 - distance, 0) / _REACH, 0)
