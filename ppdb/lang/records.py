"""What a language says of a token, a phrase, a gloss, or a place in a sentence."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

# What a token means for a phrase that would hold it.
BARRIER = 1  # No phrase holds it.
ALONE_ONLY = 2  # Only a phrase of this one token holds it.
TRIM_FIRST, TRIM_LAST = 4, 8  # It is cut off that end of a longer phrase.
NOT_FIRST, NOT_LAST = 16, 32  # No phrase begins, or ends, with it.
BINDS_BACK = 64  # No phrase ends just before it.
LIGHT_VERB = 128  # After a verbal noun it only carries the ending.

# In a verbatim phrase nothing is cut off, and a function word may stand at either end though nothing is linked to it.
MAY_BE_UNLINKED = 4

# A slot that anything fits.
ANY_SLOT = 0xFFFF

# What a token asks of the space beside it.
GLUE_LEFT, GLUE_RIGHT = 1, 2

# The one script that a phrase is in, where a language mixes several.
MIXED, KATAKANA, HIRAGANA, KANJI, LATIN = range(5)

# The tag of a token whose capital says nothing about the word.
SENTENCE_START = "^"


class WordClass(IntEnum):
    """Coarse classes of a phrase's neighbours. A language takes the nearest for each of its words."""

    # Punctuation, or the end of the sentence.
    EDGE = 0
    ARTICLE, SUBJECT, PRONOUN, AUXILIARY, MODAL, CONJUNCTION = range(1, 7)
    PREPOSITION, GENITIVE, PARTICLE, TO = range(7, 11)
    NOUN, VERB, PAST, GERUND, ADJECTIVE, ADVERB, OTHER = range(11, 18)


class Tokens(NamedTuple):
    """A sentence's tokens with a tag each, which only their language's `token_rule` reads."""

    words: list[str]
    tags: list[str]


class TokenRule(NamedTuple):
    """How extraction treats a token: its flags, its text in each place of a phrase, and its tag."""

    flags: int
    # In the middle, first, last and alone.
    texts: tuple[str, str, str, str]
    tag: int = 0
    # Its flags in a verbatim phrase. One that breaks a rule on its ends, or is a clause, serves only as a pivot.
    verbatim_flags: int = 0
    word_class: int = WordClass.OTHER


class Slot(NamedTuple):
    """Where a phrase can stand, in bits that its language numbers. Two fit if both overlap, in one manner."""

    front: int = ANY_SLOT
    end: int = ANY_SLOT
    # Its voice and politeness.
    manner: int = 0


class Analysis(NamedTuple):
    """A phrase taken apart, for comparing it with others."""

    length: int
    # The base forms of the words that carry its meaning, negations aside.
    content: list[str]
    # The particles that make a verb phrasal, or the whole phrase if it has no content.
    particles: str = ""
    negations: int = 0
    # The negating prefix or suffix that was taken off a word of `content`.
    affix: str = ""
    numbers: tuple[str, ...] = ()
    # The parts of speech that it can be, its register and its conjugation.
    tag: int = 0
    inflected: bool = False
    # It begins or ends with a word that only joins it to the sentence.
    dangling: bool = False
    # How it sounds, where one word has several spellings.
    reading: str = ""
    script: int = MIXED
    # It is several words, or has grammar of its own, so a paraphrase must fit its slot.
    is_span: bool = False
    slot: Slot = Slot()
    # The grammar that a paraphrase must repeat, unless a dictionary pairs the two: a pronoun, an article, an aspect.
    anchors: Sequence[str] = ()
    # The auxiliary verb, if the phrase is only that and its negation.
    auxiliary: str = ""
    # It is no phrase unless a dictionary says so.
    is_fragment: bool = False
    # It is an article, a personal pronoun or the like of "of the", which has translations but no meaning to paraphrase.
    only_points: bool = False
    # All its words as they are written, and those that are proper names if a tagger knows.
    words: Sequence[str] = ()
    names: Sequence[str] = ()
    # The `WordClass` of each of `words`.
    classes: Sequence[int] = (WordClass.OTHER,)


class Gloss(NamedTuple):
    """A dictionary's wording as a phrase. A definition is no phrase, but can still be a pivot."""

    text: str
    tag: int = 0
    is_definition: bool = False


class Place(NamedTuple):
    """A stretch of a sentence that may be replaced."""

    start: int
    end: int
    # The parts of speech that it can have here; 0 if nothing says.
    pos: int = 0
    # What the paraphrase must look like.
    pattern: str = ""
    # Whether the pattern admits only what swaps.tsv vouches for.
    vetted: bool = False
    # Whether it is too often wrong to be edited along with another.
    alone: bool = False


class Agreement(NamedTuple):
    """A neighbour of a replaced phrase that must change with it."""

    start: int
    end: int
    text: str
