"""What each route gives. The library's records are tuples, which JSON would show without their fields' names."""

from dataclasses import dataclass

from ppdb.query.serve.limits import Limits

Span = tuple[int, int]


@dataclass
class Nothing:
    """An empty object."""


@dataclass
class Source:
    name: str
    credit: str
    licence: str


@dataclass
class Language:
    """What the database holds of a language. With `has_probabilities`, a score is the chance that its pair is good."""

    code: str
    phrases: int
    pairs: int
    path: str
    method: str
    has_senses: bool
    has_probabilities: bool
    sources: list[Source]


@dataclass
class Features:
    """`install` says how to get the `models`, if they are lacking. `add` and `block` say what the server may save."""

    models: bool
    install: str
    add: bool
    block: bool


@dataclass
class ModelState:
    """Until the models have answered, the next request will have to load them."""

    has_answered: bool
    queued: int


@dataclass
class Info:
    """`warnings` has any file that changed and could not be read again."""

    version: str
    languages: list[Language]
    features: Features
    models: ModelState
    limits: Limits
    warnings: list[str]


@dataclass
class Completion:
    text: str
    lang: str


@dataclass
class Completions:
    prefix: str
    completions: list[Completion]


@dataclass
class Paraphrase:
    text: str
    score: float


@dataclass
class Lookup:
    """Best first. Only a phrase that has no entry gets `suggestions`."""

    phrase: str
    paraphrases: list[Paraphrase]
    suggestions: list[str]


@dataclass
class Detail:
    """The fields of `ppdb.Detail`. `relation` is `entailment` in plain words, and `is_added` marks a user's pair."""

    text: str
    score: float
    pos: tuple[str, ...]
    register: tuple[str, ...]
    entailment: str
    relation: str
    statistical: float
    neural: float
    dictionary: float
    pivots: tuple[str, ...]
    counts: tuple[int, ...]
    sense: int | None
    frequency: int | None
    is_lemma: bool
    is_added: bool


@dataclass
class Listing:
    phrase: str
    lang: str
    is_known: bool
    held_back: int
    suggestions: list[str]


@dataclass
class Details(Listing):
    """`is_known` says that the phrase has an entry. `min_score=0` would give `held_back` more."""

    paraphrases: list[Detail]


@dataclass
class Sense:
    """`name` is in the phrase's own language, and `pivots` are the translations that tell it from the other senses."""

    name: str
    pivots: tuple[str, ...]
    paraphrases: list[Detail]


@dataclass
class Senses(Listing):
    """As `Details`. If the database has no senses, the whole list is one group with no name."""

    has_senses: bool
    senses: list[Sense]


@dataclass
class PhrasePair:
    """The positions of two phrases' tokens, each with the end left out."""

    a: Span
    b: Span
    score: float


@dataclass
class Example:
    """The fields of `ppdb.Example`. The `written` tokens have their spaces, so they join into the sentences."""

    kind: str
    a: list[str]
    b: list[str]
    a_written: list[str]
    b_written: list[str]
    a_span: Span
    b_span: Span
    pivot: str
    translations: tuple[str, ...]
    pairs: list[PhrasePair]


@dataclass
class Explanation:
    """`rank` and `detail` are null if the pair isn't listed."""

    phrase: str
    paraphrase: str
    lang: str
    rank: int | None
    detail: Detail | None
    examples: list[Example]
    is_added: bool
    is_blocked: bool


@dataclass
class Match:
    """The code points from `start` to before `end` are a way of writing the entry `phrase`."""

    start: int
    end: int
    phrase: str


@dataclass
class Matches:
    lang: str
    matches: list[Match]


@dataclass
class Edit:
    """`old`, at the code points from `start` to before `end` of the original, became `new`."""

    start: int
    end: int
    old: str
    new: str
    score: float


@dataclass
class Rewritten:
    text: str
    edits: list[Edit]


@dataclass
class Rewrites:
    rewrites: list[Rewritten]


@dataclass
class Substitute:
    """One that `is_proposed` is the model's own word, which the database doesn't list."""

    text: str
    score: float
    is_proposed: bool


@dataclass
class Judged(Substitute):
    """The score is the chance that the sentence stays right."""

    verdict: str
    relation: str
    is_added: bool


@dataclass
class Ranking:
    phrase: str
    lang: str
    paraphrases: list[Judged]


@dataclass
class Substitution:
    """`text`, at the code points from `start` to before `end`, and what may replace it there, best first."""

    start: int
    end: int
    text: str
    substitutes: list[Substitute]


@dataclass
class Substitutions:
    text: str
    lang: str
    spans: list[Substitution]


@dataclass
class Validation:
    """The `verdict` is `supported`, `unsupported` or `no evidence`."""

    phrase: str
    paraphrase: str
    lang: str
    score: float
    verdict: str
    relation: str
    examples: list[Example]


@dataclass
class Alignment:
    """Two sentences' tokens, their aligned phrases, and every pair of words inside those."""

    a: list[str]
    b: list[str]
    pairs: list[PhrasePair]
    links: list[tuple[int, int]]


@dataclass
class Correction:
    """A directed pair. A phrase that is blocked from every list has a null `paraphrase`."""

    phrase: str
    paraphrase: str | None


@dataclass
class Corrections:
    """What the server's files hold. `command` puts them into the database, for every reader and every form."""

    added: list[Correction]
    blocked: list[Correction]
    add_file: str | None
    block_file: str | None
    command: str | None
