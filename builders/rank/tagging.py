"""The parts of speech, register and conjugation of phrases, and of each candidate in its list."""

import numpy as np

from ppdb import tags
from ppdb.builders.rank.candidates import Pairs
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.tags import CONJUGATION, VERBAL_NOUN


def phrase_tags(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """Each phrase's parts of speech, register and conjugation."""
    if not lexicon.analysed:
        return np.zeros(len(phrases), np.int32)
    given, analysed = lexicon.graph["tags"][phrases], lexicon.traits["tag"][phrases]
    attested = (lexicon.graph["pos"][phrases] > 0.02) @ (1 << np.arange(4))
    conjugations = lexicon.conjugations(phrases)
    pos = np.where(attested, attested, analysed & tags.ANY_POS) | np.where(conjugations == VERBAL_NOUN, tags.VERB, 0)
    return pos | (given | analysed) & tags.ANY_REGISTER | conjugations


def tags_of_pairs(lexicon: Lexicon, pairs: Pairs) -> np.ndarray:
    """Each candidate's tag in its list. Its parts of speech are those under the shared pivots, if they have any."""
    own, other = phrase_tags(lexicon, pairs.phrases), phrase_tags(lexicon, pairs.others)
    weights = pairs.found.pos
    sensed = (weights > 0.25 * weights.max(1, keepdims=True)) @ (1 << np.arange(5))
    shared = own & other & tags.ANY_POS
    pos = np.select(
        [sensed & shared > 0, shared > 0, sensed > 0], [sensed & shared, shared, sensed], other & tags.ANY_POS
    )
    offensive = tags.VULGAR | tags.DEROGATORY
    unexpected = other & tags.ANY_REGISTER & ~(own | np.where(own & offensive, offensive, 0))
    return pos | other & (tags.ANY_REGISTER | CONJUGATION) | np.where(unexpected, tags.ON_REQUEST, 0)
