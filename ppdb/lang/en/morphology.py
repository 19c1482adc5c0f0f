"""English lemmas and inflections."""

import re
from functools import cache, lru_cache

from ppdb import tags
from ppdb.lang import wordlists
from ppdb.lang.en import slots
from ppdb.lang.en.lexicon import PARTS_OF_SPEECH, inflections
from ppdb.lang.en.lexicon import lemmas as lemmas
from ppdb.lang.records import BARRIER, BINDS_BACK, NOT_FIRST, TRIM_LAST, Analysis, Slot, TokenRule, WordClass

_VERB_FORMS = {"past": "VBD", "participle": "VBN", "gerund": "VBG", "third person": "VBZ"}
_BRITISH = [
    (re.compile(r"(?<=\w\w\w)our"), "or"),
    (re.compile(r"(?<=\w\w\w[iy])s(?=e$|ation$)"), "z"),
    (re.compile(r"(?<=\w\w[tb])re$"), "er"),
]
# These can be put on any word. The Latin ones negate only certain words: insane, but not inform.
_NEGATED = re.compile(r"(un|non)(\w{4,})|(\w{3,})(less)")
LATIN_PREFIXES = ("in", "im", "il", "ir", "dis")
_GRAMMAR = wordlists.words("en", *wordlists.GRAMMAR_ROLES)
_NEGATIONS = wordlists.words("en", "negation")
# A word that can be several things gets the first.
_CLASSES = {
    slots.GERUND: WordClass.GERUND,
    slots.WAS | slots.PARTICIPLE: WordClass.PAST,
    slots.ADVERBIAL: WordClass.ADVERB,
    slots.BASE: WordClass.VERB,
    slots.ADJECTIVE: WordClass.ADJECTIVE,
    slots.NOUN: WordClass.NOUN,
}
_BE = {
    "base": "be",
    "third person": "is",
    "first person": "am",
    "plural present": "are",
    "past": "was",
    "plural past": "were",
    "participle": "been",
    "gerund": "being",
}
_PREPOSITIONS = wordlists.words("en", "preposition", "genitive", "particle", "directional")


def _only_lemma(word: str, *kinds: str) -> str:
    """The word's lemma if it can be nothing but an inflection of it, as one of `kinds`; else the word."""
    found = lemmas(word)
    choices = {lemma for options in found.values() for lemma in options}
    return choices.pop() if len(choices) == 1 and any(kind in found for kind in kinds) else word


@lru_cache(1 << 17)
def _is_inflected(word: str) -> bool:
    return any(word not in options for options in lemmas(word).values())


def base(word: str) -> str:
    """What a word shares with its inflections and its American spelling."""
    found = lemmas(word)
    others = [lemma for pos in ("VERB", "NOUN", "ADJ") for lemma in found.get(pos, ()) if lemma != word]
    if others:
        word = others[0]
    elif not found and len(word) >= 5:
        word = word.removesuffix("s")
    for pattern, american in _BRITISH:
        word = pattern.sub(american, word)
    return word


def token_rule(text: str, listed: TokenRule) -> TokenRule:
    """`listed` is what the word lists say."""
    word, flags, verbatim = text.lower(), listed.flags, listed.verbatim_flags
    if text.startswith("'"):
        # The 's of "he's" can be cut off; the 't of "don't" and the 'clock of "o'clock" can't.
        flags |= NOT_FIRST if flags else NOT_FIRST | BINDS_BACK
        verbatim |= NOT_FIRST | flags & BINDS_BACK
    elif word == "to":
        flags &= ~TRIM_LAST  # have to, used to
    if word == "'t":
        # The "won" of "won't" is no verb to be put in its base form, so only a verbatim phrase holds one.
        flags |= BARRIER
    elif word in ("of", "than"):
        verbatim |= NOT_FIRST
    texts = (text,) * 4
    if text.islower() and text not in _GRAMMAR and text not in _NEGATIONS:
        # Only a verb at the front is surely the head: the last word of "wear shoes" is not.
        first = text if "NOUN" in lemmas(text) else _only_lemma(text, "VERB")
        texts = (text, first, text, _only_lemma(text, *PARTS_OF_SPEECH))
    return TokenRule(flags, texts, 0, verbatim, listed.word_class)


def word_class(word: str, listed: int) -> int:
    if word == "to":
        return WordClass.TO
    if word in wordlists.words("en", "modal") or word in ("'t", "'ll", "'d", "not"):
        return WordClass.MODAL
    if listed != WordClass.OTHER:
        return listed
    kinds = slots.word_kinds(word)
    return next((found for kind, found in _CLASSES.items() if kinds & kind), WordClass.OTHER)


@cache
def _latin_negations() -> dict[str, tuple[str, str]]:
    """The prefix and the stem of each, by its base."""
    rows = wordlists.rows("en", "negated.tsv")
    return {base(prefix + stem): (prefix, base(stem)) for prefix, stems in rows for stem in stems.split()}


@lru_cache(1 << 17)
def _without_negation(word: str) -> tuple[str, str]:
    """The word without its negating affix, and that affix."""
    if word in _latin_negations():
        prefix, stem = _latin_negations()[word]
        return stem, prefix
    negated = _NEGATED.fullmatch(word)
    if negated and lemmas(negated[2] or negated[3]):
        return base(negated[2] or negated[3]), negated[1] or negated[4]
    if word.endswith("ful") and lemmas(word[:-3]):
        # "useful" is not "use", but it is what "useless" negates.
        return word[:-3] + "+", ""
    return word, ""


def refine(analysis: Analysis, key: str) -> Analysis:
    """Add negating affixes, parts of speech and inflection to what the word lists say."""
    content, affix = [], ""
    for word in analysis.content:
        stem, its_affix = _without_negation(word)
        content.append(stem)
        affix = its_affix or affix
    if affix == "less":
        content = [word + "+" for word in content]
    words = key.split()
    pos = sum(PARTS_OF_SPEECH[name] for name in lemmas(key)) if len(words) == 1 else 0
    inflected = _is_inflected(words[0]) or _is_inflected(words[-1])
    return analysis._replace(
        content=content,
        affix=affix,
        tag=analysis.tag | pos,
        inflected=inflected,
        slot=Slot(*slots.slot(words)),
        is_fragment=slots.is_fragment(words),
        auxiliary=slots.negated_auxiliary(key),
        anchors=slots.anchors(words),
        only_points=analysis.only_points or not content and slots.ends_in_an_article(words),
    )


def forms(text: str, tag: int) -> dict[str, str]:
    words = text.split(" ")
    found: dict[str, str] = {}
    if tag & tags.VERB:
        found |= _verb_forms(words)
    if tag & tags.NOUN and _GRAMMAR.isdisjoint(words):
        plurals = inflections(words[-1]).get("NNS")
        # "meeting" is a form of a verb, but as a noun it is a singular.
        if plurals and (not _is_inflected(words[-1]) or lemmas(words[-1]).get("NOUN") == (words[-1],)):
            found["plural"] = " ".join([*words[:-1], plurals[0]])
    if tag & tags.ADJECTIVE and len(words) == 1:
        found |= _adjective_forms(text)
    elif tag & tags.ADJECTIVE and words[-1] in _PREPOSITIONS and words[0] not in _BE.values() and not found:
        # An adjective with its preposition is typed with its "be", which a dictionary leaves off.
        found = {name: f"{be} {text}" for name, be in _BE.items()}
    return found


def is_plural(key: str) -> bool:
    *front, last = key.split(" ")
    singular = " ".join([*front, base(last)])
    return singular != key and forms(singular, tags.NOUN).get("plural") == key


def _verb_forms(words: list[str]) -> dict[str, str]:
    head, *rest = words
    if head == "be" and rest:
        return {name: " ".join([be, *rest]) for name, be in _BE.items()}
    if head in ("be", "can", "may", "must", "shall", "will") or "and" in words or "or" in words:
        return {}
    table = inflections(head)
    if "VBD" not in table:
        return {}
    return {name: " ".join([table.get(penn, table["VBD"])[0], *rest]) for name, penn in _VERB_FORMS.items()}


def _adjective_forms(word: str) -> dict[str, str]:
    table, found = inflections(word), {}
    if "JJ" in table:
        for name, penn, adverb in (("comparative", "JJR", "more"), ("superlative", "JJS", "most")):
            # The tables give every adjective a suffix, even "eerieer".
            is_short = penn in table and len(word) <= 7 and not word.endswith("ie")
            found[name] = table[penn][0] if is_short else f"{adverb} {word}"
    return found
