"""The plain records that cross between the layers."""

from functools import cached_property
from typing import NamedTuple

from ppdb.public import public

Link = tuple[int, int]
# The model whose cosines the ranker's and the validator's weights are fitted to.
SENTENCE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SENTENCE_MODEL_LAYER = 12


@public
class Paraphrase(NamedTuple):
    """A paraphrase as people write it, and its score between 0 and 1."""

    text: str
    score: float


@public
class Detail(NamedTuple):
    """A paraphrase with what the sources say about it.

    `statistical`, `neural` and `dictionary` are p(paraphrase | phrase) under that source alone. `counts` has,
    in that order, how often each aligner saw the two with the same pivot, and how many the dictionary gives both.
    `sense` numbers the list's senses from 1. `frequency` is about how often the corpora have the paraphrase. Both are
    None in a database that was imported, or has format 1 or 2. `is_lemma` is true if the phrase is inflected and the
    paraphrase couldn't be put in the same form.
    """

    text: str
    score: float
    pos: tuple[str, ...]
    register: tuple[str, ...]
    # PPDB 2.0's label, or empty where it isn't known.
    entailment: str
    statistical: float
    neural: float
    dictionary: float
    pivots: tuple[str, ...]
    counts: tuple[int, ...]
    sense: int | None = None
    frequency: int | None = None
    is_lemma: bool = False


class _SenseFields(NamedTuple):
    pivots: tuple[str, ...]
    paraphrases: list[Detail]


@public
class Sense(_SenseFields):
    """Paraphrases for one sense of a phrase, and the translations that tell it from the other senses.

    `name` tells it from them in the phrase's own language. It isn't a field, so a sense unpacks and compares as a pair.
    """

    @cached_property
    def name(self) -> str:
        """A lookup sets this. Any other sense, such as one from an earlier release's pickle, has this default."""
        return self.paraphrases[0].text if self.paraphrases else ""


@public
class Match(NamedTuple):
    """`text[start:end]` is a way of writing the entry `phrase`."""

    start: int
    end: int
    phrase: str


class Source(NamedTuple):
    """A file or a library that a database was built from.

    `licence` names the terms in a line, and `terms` is their whole text. These and `credit` are empty where they aren't
    known.
    """

    name: str
    sha256: str
    credit: str = ""
    licence: str = ""
    terms: str = ""


@public
class OpusCorpus(NamedTuple):
    """A corpus that OPUS has. `argument` is what `build` takes to get it, such as `opus:JESC`.

    `languages` are its codes as OPUS writes them, `pairs` is None if OPUS doesn't say, and `bytes` is the size of the
    zip at `url`. `is_latest` is false if the corpus has a later version, which lacks these languages.
    """

    argument: str
    name: str
    version: str
    is_latest: bool
    languages: tuple[str, str]
    pairs: int | None
    bytes: int
    url: str


@public
class EncoderSettings(NamedTuple):
    """Which encoder to run and how.

    Args:
        model: "labse", "mbert", "minilm", "xlmr", or any Hugging Face encoder's name or folder. "auto" is "mbert",
            but in a "best" build "labse", or "minilm" for the starter data on a CPU.
        layer: Whose vectors are used. The default is 6 for "labse" and "minilm", and else two thirds of the way up.
        device: A device of torch's, or "auto" for CUDA, else MPS, else the CPU.
        precision: "float32", "bfloat16" or "int8". "auto" is int8 for "labse" and "minilm" and else bfloat16, where
            the hardware has them.

    >>> ppdb.EncoderSettings("xlmr", device="cpu")
    EncoderSettings(model='xlmr', layer=None, device='cpu', precision='auto')
    """

    model: str = "mbert"
    layer: int | None = None
    device: str = "auto"
    precision: str = "auto"


@public
class PhrasePair(NamedTuple):
    """Two aligned phrases, each as the token positions `(start, end)` with the end left out."""

    a: tuple[int, int]
    b: tuple[int, int]
    score: float


@public
class PhraseAlignment(NamedTuple):
    """Two sentences' tokens, their aligned phrases, and every word pair inside those. Other words are unaligned."""

    a: list[str]
    b: list[str]
    pairs: list[PhrasePair]
    links: list[Link]


@public
class Example(NamedTuple):
    """Two sentences that hold a phrase and its paraphrase, at the token positions `a_span` and `b_span`.

    `kind` says where the second comes from: the corpus, with the same `translation` or the same `pivot` as the
    first, or a `substitution` in a copy of the first. `pairs` is their re-alignment, if one was made.
    `translations` has the pivot-language sentence of each one that is from the corpus, or just one if they share it.
    It is empty in format 1 and 2.
    """

    kind: str
    a: list[str]
    b: list[str]
    a_span: tuple[int, int]
    b_span: tuple[int, int]
    pivot: str = ""
    pairs: tuple[PhrasePair, ...] = ()
    translations: tuple[str, ...] = ()


@public
class Validation(NamedTuple):
    """A score between 0 and 1; a verdict of `supported`, `unsupported` or `no evidence`; the aligned examples."""

    phrase: str
    paraphrase: str
    score: float
    verdict: str
    examples: list[Example]
    # How the paraphrase stands to the phrase: "same", "more general", "more specific", "opposite", "related" or
    # "unrelated". It is empty where that isn't known.
    relation: str = ""
    # The model proposed it, and the database doesn't list it.
    is_proposed: bool = False


@public
class Substitution(NamedTuple):
    """`text`, at `start:end` of a sentence, and what may replace it there, best first."""

    start: int
    end: int
    text: str
    substitutes: list[Paraphrase]
    # For each substitute, whether the model proposed it, and the database doesn't list it.
    is_proposed: tuple[bool, ...] = ()


@public
class Explanation(NamedTuple):
    """Why a pair is listed. `rank` and `detail` are None if it isn't."""

    phrase: str
    paraphrase: str
    lang: str
    rank: int | None
    detail: Detail | None
    examples: list[Example]
