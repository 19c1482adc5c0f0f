"""All that ranking reads about one language's phrases."""

from typing import NamedTuple

import numpy as np

from ppdb.builders.pivot.graph import Graph
from ppdb.builders.runtime.arrays import Arrays
from ppdb.tags import CONJUGATION, VERBAL_NOUN


class Lexicon(NamedTuple):
    """The finished stages that ranking one language reads. The paper's method has only the graph and proposals."""

    lang: str
    graph: Graph
    proposals: Arrays
    analysed: Arrays | None = None
    # The candidates that verbatim pivots propose.
    written: Arrays | None = None
    neighbours: Arrays | None = None
    vectors: Arrays | None = None

    @property
    def stages(self) -> list[str | None]:
        """What tells it from any other."""
        parts = self.proposals, self.analysed, self.written, self.neighbours, self.vectors
        return [part.folder.name if part else None for part in parts]

    @property
    def traits(self) -> np.ndarray:
        assert self.analysed is not None
        return self.analysed["traits"]

    def is_grammatical(self, phrases: np.ndarray) -> np.ndarray:
        """Whether each is a span with function words or endings, and not just a compound such as "sweet shop"."""
        traits = self.traits
        return traits["is_span"][phrases] & (traits["content"][phrases] < traits["length"][phrases])

    def conjugations(self, phrases: np.ndarray) -> np.ndarray:
        """The sources' word on each phrase's conjugation class, or else the tagger's."""
        known = self.graph["pos"].take(phrases, 0).any(1)
        return np.where(known, self.graph["tags"][phrases], self.traits["tag"][phrases]) & CONJUGATION

    def parts_of_speech(self, phrases: np.ndarray) -> np.ndarray:
        """[phrase, noun / verb / adjective / adverb]: the sources' shares, leaning on what its form allows."""
        possible = self.traits["tag"][phrases, None] >> np.arange(4, dtype=np.int32) & 1
        shares = self.graph["pos"].take(phrases, 0) + np.float32(0.1) * possible.astype(np.float32)
        shares[:, 1] += np.float32(0.5) * (self.conjugations(phrases) == VERBAL_NOUN)
        return shares / np.maximum(shares.sum(1, keepdims=True), 1e-9)
