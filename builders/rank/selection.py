"""Which of a phrase's scored candidates are stored, and which of those a lookup shows by default."""

from typing import NamedTuple

import numpy as np

from ppdb import tags
from ppdb.builders.rank import rules
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.scoring import RANKER, Scored, by_probabilities, by_ranker
from ppdb.builders.rank.senses import sense_numbers
from ppdb.builders.rank.tagging import tags_of_pairs
from ppdb.builders.runtime.groups import places_in_runs
from ppdb.store.cut import Cut

# Chosen on the development draw of `python -m benchmarks.ranking.judged cuts`.
CUT = Cut(floor=0.3, margin=0.4)
# The long list ends where the score falls below both this floor and this share of its best score.
FLOOR, _SHARE_OF_BEST = 0.1, 0.3
# Past its top ten it has a higher floor, which saves a tenth of the file.
TOP, _TAIL_FLOOR = 10, 0.2
# A span that no dictionary has may have no paraphrase at all, so it has a floor of its own, and so has a sentence.
_SPAN_FLOOR, _SENTENCE_FLOOR = 0.1, 0.65
# The least product of a phrase's odds of being a unit and its best answer's odds of being good.
_LEAST_ODDS = 3
# In a full list, the nth paraphrase of a part of speech, a sense or a label counts as this many times n in rank.
_OF_A_PART_OF_SPEECH, _OF_A_SENSE, _OF_A_LABEL = 2, 8, 8
OPPOSITES = 10
_MORE_OR_LESS_GENERAL = [tags.ENTAILMENTS["ForwardEntailment"], tags.ENTAILMENTS["ReverseEntailment"]]


class Lists(NamedTuple):
    """Pairs that are grouped by phrase, the best first."""

    scored: Scored
    tags: np.ndarray
    # Equal for the paraphrases of one sense of a phrase.
    senses: np.ndarray

    def take(self, rows: np.ndarray) -> "Lists":
        return Lists(self.scored.take(rows), self.tags[rows], self.senses[rows])


def final_lists(lexicon: Lexicon, phrases: np.ndarray, scoring: str, keep: int) -> tuple[Lists, Lists]:
    """Some phrases' paraphrases, and their opposites."""
    scored = by_ranker(lexicon, phrases) if scoring == RANKER else by_probabilities(lexicon, phrases, scoring)
    return selected(lexicon, scored, scoring, keep)


def selected(lexicon: Lexicon, scored: Scored, scoring: str, keep: int) -> tuple[Lists, Lists]:
    is_opposite = scored.labels == tags.EXCLUSION
    opposites = _described(lexicon, _first(scored, _in_order(lexicon, scored, is_opposite), OPPOSITES))
    order = _in_order(lexicon, scored, ~is_opposite & (scored.scores > 0))
    if scoring != RANKER:
        return _described(lexicon, _first(scored, order, keep)), opposites
    lists = _described(lexicon, scored.take(order[_is_worthwhile(lexicon, scored, order)]))
    return lists.take(with_room_for_each(lists.scored.pairs.phrases, lists.tags, lists.senses, keep)), opposites


def _in_order(lexicon: Lexicon, scored: Scored, among: np.ndarray) -> np.ndarray:
    """The rows, best first in each list, with only the best form of each paraphrase."""
    rows, (phrases, others, _) = np.flatnonzero(among), scored.pairs
    rows = rows[np.lexsort((others[rows], -scored.scores[rows], phrases[rows]))]
    if not lexicon.analysed:
        return rows
    return rows[rules.distinct(lexicon.traits, phrases[rows], others[rows], lexicon.graph.in_dictionary(others[rows]))]


def _first(scored: Scored, order: np.ndarray, count: int) -> Scored:
    return scored.take(order[places_in_runs(scored.pairs.phrases[order]) < count])


def _described(lexicon: Lexicon, scored: Scored) -> Lists:
    pairs = scored.pairs
    return Lists(scored, tags_of_pairs(lexicon, pairs) | scored.labels, sense_numbers(lexicon, *pairs[:2]))


def _is_worthwhile(lexicon: Lexicon, scored: Scored, order: np.ndarray) -> np.ndarray:
    phrases, scores = scored.pairs.phrases[order], scored.scores[order]
    best = scores[np.searchsorted(phrases, phrases)]
    is_free_span = lexicon.is_grammatical(phrases) & ~lexicon.graph.in_dictionary(phrases)
    floors = np.where(is_free_span, _SPAN_FLOOR, np.minimum(FLOOR, _SHARE_OF_BEST * best))
    is_wanted = (scores >= floors) & ~is_in_the_tail(places_in_runs(phrases), scores) | np.isin(
        scored.labels[order], _MORE_OR_LESS_GENERAL
    )
    return is_wanted & _deserves_an_entry(lexicon, phrases, best)


def is_in_the_tail(ranks: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return (ranks >= TOP) & (scores < _TAIL_FLOOR)


def _deserves_an_entry(lexicon: Lexicon, phrases: np.ndarray, best: np.ndarray) -> np.ndarray:
    """The likelier a phrase is to be a fragment, the surer its best answer must be."""
    assert lexicon.units
    unit = lexicon.units["probabilities"][phrases]
    is_useful = lexicon.is_term(phrases) | (unit * best >= _LEAST_ODDS * (1 - unit) * (1 - best))
    return np.where(lexicon.is_sentence(phrases), best >= _SENTENCE_FLOOR, is_useful)


def with_room_for_each(phrases: np.ndarray, pair_tags: np.ndarray, senses: np.ndarray, keep: int) -> np.ndarray:
    """The rows of `keep` paraphrases a phrase: its best third, and then the best of each kind by turns."""
    phrases, labels = phrases.astype(np.int64), pair_tags & tags.ENTAILMENT
    ranks = places_in_runs(phrases)
    turns = ranks.copy()
    kinds = [
        (pair_tags & -pair_tags & tags.ANY_POS, _OF_A_PART_OF_SPEECH),
        (senses, _OF_A_SENSE),
        (labels * np.isin(labels, _MORE_OR_LESS_GENERAL), _OF_A_LABEL),
    ]
    for kind, factor in kinds:
        groups = phrases << 16 | kind
        order = np.argsort(groups, kind="stable")
        turns[order] = np.minimum(turns[order], factor * (places_in_runs(groups[order]) + 1))
    turns[ranks < keep / 3] = 0
    order = np.lexsort((ranks, turns, phrases))
    return np.sort(order[ranks < keep])
