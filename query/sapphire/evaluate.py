"""Scoring SAPPHIRE against gold links, and the paper's grid search."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np

from ppdb.io.files import StrPath
from ppdb.query.evaluate import Evaluation, Measure, score_links
from ppdb.query.sapphire.aligner import Parameters, Sapphire, align_words, choose_phrases, tokens_of
from ppdb.query.sapphire.candidates import phrase_candidates, word_links
from ppdb.query.sapphire.gold import GoldPair, read_pairs
from ppdb.query.sapphire.greedy import greedy_boxes
from ppdb.query.sapphire.link_model import link_probabilities
from ppdb.query.sapphire.listed import ParaphraseLists
from ppdb.query.sapphire.similarity import Similarity
from ppdb.version import VERSION

# The paper's grid for λ and δ, and for α. `best` has only λ to tune.
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)
LENGTH_BIASES = (0.05, 0.06, 0.07, 0.08, 0.09, 0.1)
BEST_THRESHOLDS = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6)


def evaluate_sapphire(
    aligner: Sapphire, gold: Sequence[StrPath], *, tune_on: Sequence[StrPath] = (), encoding: str | None = None
) -> Evaluation:
    """Precision, recall and F1 of the word pairs inside the aligned phrases.

    Args:
        aligner: What is scored.
        gold: Files with two tokenised sentences and their links on each line, MultiMWA's, or MSR RTE's three.
        tune_on: More such files. The settings with the best F1 on them are used, and the signature gives them.
        encoding: The files' encoding, if it is neither UTF-8 nor UTF-16 with a BOM.

    >>> _ = Path("gold.tsv").write_text("big car\\tlarge automobile\\t0-0 1-1\\n")
    >>> ppdb.evaluate_sapphire(ppdb.Sapphire(vectors="words.vec"), ["gold.tsv"]).measures["f1"].value
    1.0
    """
    pairs = read_pairs(gold, encoding)
    parameters, lists = aligner._parameters, aligner._lists
    if tune_on:
        parameters = grid_search(list(compare_gold(aligner, read_pairs(tune_on, encoding))), parameters, lists)
    measures = score_phrases(compare_gold(aligner, pairs), parameters, lists)
    signature = f"v:{VERSION}|{parameters}|{aligner._source}"
    return Evaluation(measures, len(pairs), f"{signature}|db:{lists.signature}" if lists else signature)


def score_phrases(
    compared: Iterable[tuple[GoldPair, Similarity]], parameters: Parameters, lists: ParaphraseLists | None = None
) -> dict[str, Measure]:
    return score_links(
        (set(align_words((pair.a, pair.b), similarity, parameters, lists=lists).links), pair.sure, pair.possible)
        for pair, similarity in compared
    )


def compare_gold(aligner: Sapphire, pairs: list[GoldPair]) -> Iterator[tuple[GoldPair, Similarity]]:
    words = ((tokens_of(pair.a, None), tokens_of(pair.b, None)) for pair in pairs)
    return zip(pairs, (similarity for _, similarity in aligner._compare(words)))


def grid_search(
    compared: list[tuple[GoldPair, Similarity]], start: Parameters, lists: ParaphraseLists | None = None
) -> Parameters:
    """The settings with the best F1. Only λ changes the candidates, so they are found once for each λ."""
    link_thresholds: Sequence[float]
    if start.preset == "paper":
        strengths = [similarity.words for _, similarity in compared]
        link_thresholds = THRESHOLDS
        phrase_settings = list(product(THRESHOLDS, LENGTH_BIASES))
    else:
        strengths = [link_probabilities((pair.a, pair.b), similarity, lists=lists) for pair, similarity in compared]
        link_thresholds = BEST_THRESHOLDS
        phrase_settings = [(start.phrase_threshold, start.length_bias)]
    f1 = {}
    for link_threshold in link_thresholds:
        boxes = [
            _candidates(matrix, similarity, start, link_threshold)
            for matrix, (_, similarity) in zip(strengths, compared)
        ]
        for phrase_threshold, length_bias in phrase_settings:
            parameters = Parameters(start.preset, start.links, link_threshold, phrase_threshold, length_bias)
            f1[parameters] = _f1(compared, boxes, parameters)
    return max(f1, key=f1.__getitem__)


def _candidates(strengths: np.ndarray, similarity: Similarity, start: Parameters, link_threshold: float) -> np.ndarray:
    if start.preset == "paper":
        return phrase_candidates(word_links(strengths, start.links, link_threshold))
    return greedy_boxes(strengths, similarity, start.links, link_threshold)


def _f1(compared: list[tuple[GoldPair, Similarity]], boxes: list[np.ndarray], parameters: Parameters) -> float:
    hits = 0
    sizes = 0
    for (pair, similarity), candidates in zip(compared, boxes):
        links = set(choose_phrases((pair.a, pair.b), similarity, candidates, parameters).links)
        hits += len(links & pair.sure) + len(links & pair.possible)
        sizes += len(links) + len(pair.sure)
    return hits / max(sizes, 1)
