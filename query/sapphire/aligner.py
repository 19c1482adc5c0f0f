"""The aligner that users call: settings, tokenising, and the choice of search."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ppdb.batching import batches
from ppdb.choices import PRESETS, WORD_LINKS, check_choice
from ppdb.errors import InputError
from ppdb.io.files import STDIN, StrPath
from ppdb.lang import by_script, language
from ppdb.public import public
from ppdb.query.lookup.database import Database
from ppdb.query.sapphire.candidates import Chunks, phrase_candidates, word_links
from ppdb.query.sapphire.cells import Words
from ppdb.query.sapphire.greedy import greedy_boxes
from ppdb.query.sapphire.lattice import best_path
from ppdb.query.sapphire.link_model import link_probabilities
from ppdb.query.sapphire.listed import ParaphraseLists
from ppdb.query.sapphire.similarity import Similarity
from ppdb.query.sapphire.vectors import ContextualVectors, StaticVectors
from ppdb.records import EncoderSettings, PhraseAlignment, PhrasePair

# The paper's candidates grow with the square of the length, and its search with the square of those.
MAX_TOKENS = 400
_BATCH_PAIRS = 256

Sentence = str | Sequence[str]


class Parameters(NamedTuple):
    """`link_threshold`, `phrase_threshold` and `length_bias` are the paper's λ, δ and α."""

    preset: str
    links: str
    link_threshold: float
    phrase_threshold: float
    length_bias: float

    def __str__(self) -> str:
        return "preset:{}|links:{}|lambda:{:g}|delta:{:g}|alpha:{:g}".format(*self)


# Tuned on the MSR RTE dev pairs; `best` on a held-out part of them and of mtref-train.
DEFAULTS = {
    "paper": Parameters("paper", "hungarian", 0.8, 0.9, 0.05),
    "best": Parameters("best", "hungarian", 0.45, 0.0, 0.0),
}


@public
class Sapphire:
    """Aligns the phrases of two sentences in one language. The vectors are loaded once.

    It pickles without its vectors, which each process loads for itself.

    Args:
        preset: "best" or "paper". It gives the defaults of the last four arguments.
        vectors: A file of static vectors, in fastText's or word2vec's text format.
        encoder: The model that gives the vectors if there is no such file. The default is mBERT.
        db: An open database, whose paraphrases are evidence for the links of "best". The default is none.
        links: How words are linked: "hungarian" or "grow-diag-final".
        link_threshold: What a link between two words must reach; the paper's λ.
        phrase_threshold: What a pair of phrases must score; the paper's δ.
        length_bias: How much a short pair is marked down; the paper's α.

    >>> ppdb.Sapphire(vectors="words.vec").align("big car", "large automobile").links
    [(0, 0), (1, 1)]
    """

    # An older release's pickle has none.
    _lists: ParaphraseLists | None = None

    def __init__(
        self,
        preset: str = "best",
        *,
        vectors: StrPath | None = None,
        encoder: EncoderSettings | None = None,
        db: Database | None = None,
        links: str | None = None,
        link_threshold: float | None = None,
        phrase_threshold: float | None = None,
        length_bias: float | None = None,
    ) -> None:
        check_choice("preset", preset, PRESETS)
        given = (preset, links, link_threshold, phrase_threshold, length_bias)
        self._parameters = Parameters._make(old if new is None else new for old, new in zip(DEFAULTS[preset], given))
        check_choice("way of linking words", self._parameters.links, WORD_LINKS)
        if db is not None:
            _check_database(db, preset)
            self._lists = ParaphraseLists(db)
        self._encoder, self._file = encoder or EncoderSettings(), vectors
        # A bad file or model is refused now, and not at the first pair.
        self._vectors = self._load_vectors()
        if vectors is not None and os.path.isfile(vectors):
            # A worker may start in another folder.
            self._file = os.path.abspath(vectors)

    def __getstate__(self) -> dict[str, Any]:
        if self._file == STDIN:
            raise InputError("vectors from standard input can't be read again by another process; give a file")
        db = self._lists.db if self._lists else None
        return {"parameters": tuple(self._parameters), "encoder": self._encoder, "vectors": self._file, "db": db}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_vectors" in state:
            # An older release's pickle holds the vectors themselves.
            self.__dict__.update(state)
        else:
            self._parameters = Parameters(*state["parameters"])
            self._encoder, self._file = state["encoder"], state["vectors"]
            if state.get("db") is not None:
                self._lists = ParaphraseLists(state["db"])

    def _load_vectors(self) -> ContextualVectors | StaticVectors:
        return ContextualVectors(self._encoder) if self._file is None else StaticVectors(self._file)

    # After unpickling, they are loaded on first use.
    _vectors = cached_property(_load_vectors)

    @cached_property
    def _source(self) -> str:
        """The vectors' part of an evaluation's signature."""
        if self._file is not None:
            return "vectors:static"
        return f"encoder:{self._encoder.model}|layer:{self._encoder.layer or 'auto'}"

    def align(
        self, a: Sentence, b: Sentence, *, lang: str | None = None, chunks: Chunks | None = None
    ) -> PhraseAlignment:
        """Align two sentences.

        Args:
            a: A string to tokenise, or a list of tokens.
            b: The other sentence, in either form.
            lang: Their language, whose tokeniser a string gets. The default is Japanese or English, by the script.
            chunks: For each sentence, the token positions at which a phrase may start.

        >>> found = ppdb.Sapphire(vectors="words.vec").align(["big", "car"], ["automobile", "large"])
        >>> [(pair.a, pair.b) for pair in sorted(found.pairs)]
        [((0, 1), (1, 2)), ((1, 2), (0, 1))]
        """
        words = tokens_of(a, lang), tokens_of(b, lang)
        for starts, side in zip(chunks or (), words):
            if not all(0 <= start <= len(side) for start in starts):
                raise InputError(f"a chunk starts outside its sentence; give token positions from 0 to {len(side)}")
        ((_, similarity),) = self._compare([words])
        return align_words(words, similarity, self._parameters, chunks, lang, self._lists)

    def align_many(
        self, pairs: Iterable[tuple[Sentence, Sentence]], *, lang: str | None = None
    ) -> Iterator[PhraseAlignment]:
        """`align` for many `pairs` of sentences in `lang`, which reach the encoder in batches.

        >>> aligner = ppdb.Sapphire(vectors="words.vec")
        >>> [found.links for found in aligner.align_many([("big car", "automobile"), ("big", "large")])]
        [[(1, 0)], [(0, 0)]]
        """
        words = ((tokens_of(a, lang), tokens_of(b, lang)) for a, b in pairs)
        return (align_words(*compared, self._parameters, None, lang, self._lists) for compared in self._compare(words))

    def _compare(self, pairs: Iterable[Words]) -> Iterator[tuple[Words, Similarity]]:
        for batch in batches(pairs, _BATCH_PAIRS):
            vectors = self._vectors([side for pair in batch for side in pair])
            for words, a, b in zip(batch, vectors[::2], vectors[1::2]):
                yield words, Similarity(a, b, self._vectors.is_mbert)


def _check_database(db: Database, preset: str) -> None:
    if not isinstance(db, Database):
        raise InputError(f"db must be an open database, not {type(db).__name__}; give ppdb.open(path)")
    if preset == "paper":
        raise InputError("the paper's aligner reads no database; leave it out, or use the preset best")


def tokens_of(sentence: Sentence, lang: str | None) -> list[str]:
    if isinstance(sentence, str):
        sentence = (language(lang) if lang else by_script(sentence)).tokenize(sentence).words
    if not sentence:
        raise InputError("a sentence is empty; give two sentences with a word or more each")
    if len(sentence) > MAX_TOKENS:
        raise InputError(f"a sentence has {len(sentence):,} tokens and the limit is {MAX_TOKENS}; split it up")
    return list(sentence)


def align_words(
    words: Words,
    similarity: Similarity,
    parameters: Parameters,
    chunks: Chunks | None = None,
    lang: str | None = None,
    lists: ParaphraseLists | None = None,
) -> PhraseAlignment:
    preset, method, threshold, *_ = parameters
    if preset == "paper":
        boxes = phrase_candidates(word_links(similarity.words, method, threshold), chunks)
    else:
        boxes = greedy_boxes(link_probabilities(words, similarity, lang, lists), similarity, method, threshold, chunks)
    return choose_phrases(words, similarity, boxes, parameters)


def choose_phrases(words: Words, similarity: Similarity, boxes: np.ndarray, parameters: Parameters) -> PhraseAlignment:
    scores = similarity.scores(boxes, parameters.length_bias)
    rows = np.flatnonzero(scores >= parameters.phrase_threshold)
    if parameters.preset == "paper":
        rows = rows[best_path(boxes[rows], scores[rows])]
    pairs = [
        PhrasePair((top, bottom), (left, right), round(score, 6))
        for (top, bottom, left, right), score in zip(boxes[rows].tolist(), scores[rows].tolist())
    ]
    return PhraseAlignment(*words, pairs, [link for pair in pairs for link in product(range(*pair.a), range(*pair.b))])
