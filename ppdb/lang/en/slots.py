"""The slot that an English phrase fills: what it can be at its front, and what can follow it.

PPDB pairs only phrases of one syntactic type. With no parser, a phrase's first and last words say much the same. Each
answer is a set of bits, since most words can be several things, and two phrases fit if both their sets overlap.
"""

import re
from functools import lru_cache, partial

from ppdb.lang import wordlists
from ppdb.lang.en.lexicon import inflections, lemmas

# What a phrase can be at its front. A finite verb also has the subjects that it agrees with.
BASE, AM, ARE, IS, WAS, WERE, GERUND, PARTICIPLE, NOUN_PHRASE, NOUN, ADJECTIVE, ADVERBIAL = (1 << n for n in range(12))
_PRESENT, _PAST = AM | ARE | IS, WAS | WERE
_VERBAL = BASE | _PRESENT | _PAST | GERUND | PARTICIPLE
# What can follow it.
NOTHING, OBJECT, BARE_NOUN, VERB, CLAUSE = (1 << n for n in range(5))

_words = partial(wordlists.words, "en")
_DETERMINERS = _words("article")
_INDEFINITES = _words("indefinite", "quantifier", "number")
_PRONOUNS = _words("pronoun", "subject")
_ARTICLES = {"a", "an", "the"}
_DEMONSTRATIVES = {"this", "these", "those"}
_PERSONAL = (_DETERMINERS | _PRONOUNS) - _ARTICLES - _DEMONSTRATIVES
_PARTICLES = _words("particle", "directional") - {"to"}
_PREPOSITIONS = _words("preposition", "genitive", "adposition") | _PARTICLES | {"to"}
_SUBORDINATORS = _words("subordinator")
_MODALS = dict.fromkeys([*_words("modal"), "cannot", "ought", "won't", "shan't", "can't"], _PRESENT)
_MODALS["could"] = _PRESENT | _PAST
_BE = {"be": BASE, "am": AM, "are": ARE, "is": IS, "was": WAS, "were": WERE, "been": PARTICIPLE, "being": GERUND}
_FINITE_BE = {word for word, kind in _BE.items() if kind & (_PRESENT | _PAST)}
_OBJECTS = _words("object")
_CLITICS = {"'m": "am", "'re": "are", "'s": "is", "'ve": "have", "'ll": "will", "'d": "would"}
_NEGATED_AUXILIARY = re.compile(r"([a-z]+?)(?:n't| ?not)")
_PENN = {"VB": BASE | AM | ARE, "VBZ": IS, "VBD": _PAST, "VBG": GERUND | NOUN, "VBN": PARTICIPLE | ADJECTIVE}


def slot(words: list[str]) -> tuple[int, int]:
    """What the phrase can be, and what can follow it."""
    front = _front(words)
    follower = _follower(words, front)
    # Adverbs after a modal leave it one, and make one of "had".
    if (words[0] in _MODALS or words[0] == "had") and words[1:] and all("ADV" in lemmas(word) for word in words[1:]):
        return front | _PRESENT, follower | VERB
    return front, follower


def is_fragment(words: list[str]) -> bool:
    """The end of one clause, as "me the way" is, or the subject and verb of one, as "girls are" is."""
    first, *rest = words
    has_subject = first not in _PRONOUNS and not _FINITE_BE.isdisjoint(rest)
    return bool(rest) and first in _OBJECTS or has_subject


def ends_in_an_article(words: list[str]) -> bool:
    return words[-1] in _ARTICLES


def negated_auxiliary(key: str) -> str:
    """The "can" of "can't", "cannot" and "can not"."""
    if not key.endswith(("n't", "not")):
        return ""
    found = _NEGATED_AUXILIARY.fullmatch(key.replace("won't", "will not").replace("shan't", "shall not"))
    if not found:
        return ""
    verb = "can" if found[1] == "ca" else found[1]
    return verb if verb in _MODALS or verb in _BE or verb in _words("have") or "do" in _verb_lemmas(verb) else ""


def _verb_lemmas(word: str) -> tuple[str, ...]:
    return lemmas(word).get("VERB", ())


def anchors(words: list[str]) -> list[str]:
    """Whom the phrase speaks of, and the grammar at its edges that its slot doesn't tell."""
    subject, apostrophe, clitic = words[0].partition("'")
    if subject in _PRONOUNS and apostrophe:
        words = [subject, apostrophe + clitic, *words[1:]]
    found = sorted(_PERSONAL.intersection(words))
    if len(words) == 1:
        return found
    first, second, last = words[0], word_kinds(words[1]), words[-1]
    if first in _ARTICLES and last != "of":
        found.append("the" if first == "the" else "a")
    elif first in _DEMONSTRATIVES:
        found.append(first)
    elif first in _PRONOUNS:
        found += _tense(words[1])
    elif first == "to" and second & BASE:
        found.append("infinitive")
    elif first in _MODALS and second & BASE and last not in _PREPOSITIONS:
        found.append("modal")
    elif first in _BE and second & GERUND and last != "to":
        found.append("progressive")
    elif first in _BE and second & PARTICIPLE and last not in _PREPOSITIONS:
        found.append("passive")
    if last in _BE:
        found.append("be")
    return found


def _tense(verb: str) -> list[str]:
    """Of the word after a subject. Only "be" shows a number that what follows may have to share."""
    verb = _CLITICS.get(verb) or negated_auxiliary(verb) or verb
    if verb in _MODALS:
        return ["modal"]
    if verb in _BE:
        return [verb]
    kinds = word_kinds(verb)
    return ["past"] if kinds & _PAST and not kinds & _PRESENT else []


def _front(words: list[str]) -> int:
    first, *rest = words
    kinds = word_kinds(first)
    if not rest:
        return kinds
    if first in _DETERMINERS and words[-1] == "of":
        return kinds | ADJECTIVE  # A quantity, like "many".
    if first in _PREPOSITIONS or first in _DETERMINERS or first in _PRONOUNS:
        return kinds
    if kinds & (ADJECTIVE | GERUND) and not kinds & BASE and len(rest) == 1 and rest[0] in _PREPOSITIONS:
        kinds |= ADVERBIAL  # As "prior to" and "owing to" are.
    if kinds & ADVERBIAL and not kinds & _VERBAL:
        kinds |= _front(rest)  # An adverb leaves the next word to decide.
    if kinds & (NOUN | ADJECTIVE) and _PREPOSITIONS.isdisjoint(rest) and _DETERMINERS.isdisjoint(rest):
        kinds |= word_kinds(rest[-1]) & (NOUN_PHRASE | NOUN | ADJECTIVE)  # A compound has its head last.
    return kinds


@lru_cache(1 << 17)
def word_kinds(word: str) -> int:
    if word in _MODALS:
        return _MODALS[word]
    if word.endswith("n't"):
        return word_kinds(word.removesuffix("n't")) & (_PRESENT | _PAST) or _PRESENT
    if word in _BE:
        return _BE[word]
    if word in _DETERMINERS or word in _PRONOUNS:
        return NOUN_PHRASE | ADVERBIAL  # Noun phrases of time and degree are adverbs.
    kinds = _open_class_kinds(word)
    if word in _INDEFINITES:
        kinds |= NOUN_PHRASE | ADJECTIVE | ADVERBIAL
    if word in _PARTICLES or word in _words("preposition", "genitive") or word == "to":
        return ADVERBIAL | ADJECTIVE
    if word in _PREPOSITIONS or word in _SUBORDINATORS or word in _words("negation"):
        kinds |= ADVERBIAL
    return kinds or (ADVERBIAL if word.endswith("ly") else NOUN_PHRASE | NOUN | ADJECTIVE | BASE)


def _open_class_kinds(word: str) -> int:
    found, kinds = lemmas(word), 0
    for lemma in found.get("VERB", ()):
        table = inflections(lemma)
        for penn, kind in _PENN.items():
            # The tables leave out a participle that is the same as the past.
            if word in table.get(penn, table.get("VBD", ()) if penn == "VBN" else ()):
                kinds |= kind
    if "NOUN" in found:
        # A plural needs no determiner.
        kinds |= NOUN if word in found["NOUN"] else NOUN | NOUN_PHRASE
    if "ADJ" in found:
        kinds |= ADJECTIVE
    if "ADV" in found:
        kinds |= ADVERBIAL
    return kinds


def _follower(words: list[str], front: int) -> int:
    last = words[-1]
    before = words[-2] if words[1:] else ""
    if last == "to":
        return VERB | OBJECT
    if last == "of":
        return OBJECT | BARE_NOUN if front & (NOUN_PHRASE | NOUN) else OBJECT
    if last in _MODALS:
        return VERB
    if last == "not" or last.endswith("n't"):
        return VERB | OBJECT
    if last in _DETERMINERS:
        return BARE_NOUN if last in _ARTICLES else BARE_NOUN | NOTHING
    if last in _words("preposition"):
        return OBJECT | CLAUSE if last in _SUBORDINATORS else OBJECT
    if last in _PARTICLES:
        return OBJECT | NOTHING
    follower = (OBJECT if last in _PREPOSITIONS else 0) | (CLAUSE if last in _SUBORDINATORS else 0)
    if follower and not lemmas(last):
        return follower
    kinds = word_kinds(last)
    is_in_noun_phrase = before in _DETERMINERS or before in _PREPOSITIONS and before != "to"
    is_predicate = before in _BE and not kinds & (PARTICIPLE | GERUND)
    if kinds & _VERBAL and not is_in_noun_phrase and not is_predicate:
        follower |= OBJECT | CLAUSE
    if kinds & ADVERBIAL and front & _VERBAL and before:
        follower |= OBJECT  # As the "aside" of "set aside".
    if kinds & ADJECTIVE:
        follower |= BARE_NOUN
    return follower | NOTHING
