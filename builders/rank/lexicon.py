"""All that ranking reads about one language's phrases."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppdb.builders.pivot import edges
from ppdb.builders.pivot.graph import Graph
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.hashes import places_of, text_hashes
from ppdb.tags import CONJUGATION, VERBAL_NOUN


class Lexicon(NamedTuple):
    """The finished stages that ranking one language reads. The paper's method has only the graph and proposals."""

    lang: str
    graph: Graph
    proposals: Arrays | None = None
    analysed: Arrays | None = None
    # The candidates that verbatim pivots propose.
    written: Arrays | None = None
    neighbours: Arrays | None = None
    relations: Arrays | None = None
    units: Arrays | None = None
    vectors: Arrays | None = None

    @property
    def stages(self) -> list[str | None]:
        """Its cache key."""
        parts = self.proposals, self.analysed, self.written, self.neighbours, self.relations, self.units, self.vectors
        return [part.folder.name if part else None for part in parts]

    @property
    def traits(self) -> np.ndarray:
        assert self.analysed is not None
        return self.analysed["traits"]

    def numbers_of(self, keys: pa.Array) -> np.ndarray:
        """The phrase that has each key, or -1."""
        assert self.analysed
        places = places_of(text_hashes(keys), self.analysed["key_hashes"])
        is_found = places >= 0
        places[is_found] = self.analysed["key_phrases"][places[is_found]]
        return places

    def find_alike(self, graph: Graph, phrases: np.ndarray | range) -> tuple[np.ndarray, np.ndarray]:
        """Of some phrases of another graph, the places of those that are here with the same text, and their numbers."""
        numbers = self.numbers_of(pa.array(graph.strings("phrases", "key", phrases), pa.string()))
        places = np.flatnonzero(numbers >= 0)
        theirs = np.array(graph.spellings(phrases), object)[places]
        places = places[theirs == np.array(self.graph.spellings(numbers[places]), object)]
        return places, numbers[places]

    def is_unit(self, phrases: np.ndarray) -> np.ndarray:
        assert self.units
        return self.units["is_unit"][phrases]

    def is_term(self, phrases: np.ndarray) -> np.ndarray:
        """Whether a dictionary vouches for each as a unit. A gloss such as "of the" has no content to vouch for."""
        return self.graph.in_dictionary(phrases) & (self.traits["content"][phrases] > 0)

    def is_sentence(self, phrases: np.ndarray) -> np.ndarray:
        """Whether each is a whole sentence of a corpus, of several words, that no dictionary has."""
        is_whole = self.graph["totals"][phrases, edges.SENTENCE] > 0
        return is_whole & (self.traits["length"][phrases] > 2) & ~self.graph.in_dictionary(phrases)

    def usages(self, phrases: np.ndarray) -> dict[str, np.ndarray]:
        """For each usage, its share of each phrase's dictionary senses."""
        return dict(zip(edges.USAGES, self.graph["usages"].take(phrases, 0).T / np.float32(255)))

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
