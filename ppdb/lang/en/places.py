"""Where an English sentence can be changed.

There is no tagger. The words around a phrase say what part of speech it has, and a phrase is left alone when
they leave doubt.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from ppdb import tags
from ppdb.lang import wordlists
from ppdb.lang.records import Agreement, Place
from ppdb.lang.spaced_places import Stretch

_words = partial(wordlists.words, "en")

DETERMINERS = _words("article", "quantifier")
BASE_CUES = _words("modal") | {"to", "please", "let's"}
SUBJECTS = _words("subject") - {"who", "which"} | {"you"}
_BEFORE_VERB = BASE_CUES | SUBJECTS
BE, HAVE, DEGREE = _words("be"), _words("have"), _words("degree")
NEGATIONS, NUMBERS = _words("negation"), _words("number")
PARTICLES = _words("particle", "preposition", "genitive", "directional") - {"as"}
# Words whose meaning lies in what they combine with.
_LIGHT = _words("light")
GRAMMAR = _words(*wordlists.GRAMMAR_ROLES, "question", "link")
GRAMMAR |= DETERMINERS | _BEFORE_VERB | BE | HAVE | DEGREE | PARTICLES | _LIGHT
# Quotes, brackets and the opening marks of HTML or Markdown may stand between an article and its word.
_ARTICLE_AT_THE_END = re.compile(r"(?<![\w'’</-])(an?)(?:[\s\"“‘'(\[*_]|&nbsp;|<[^<>]*>)+$", re.IGNORECASE)
_LONGEST_MARKUP = 200
# Tokenised text has a space before it.
_POSSESSIVE = re.compile(r" ?((['’])s?)(?!\w)")
_PLURAL = re.compile(r".*[^isu]s")
_OPENING_QUOTE = re.compile(r"""(?<![^\s"“(\[])['‘](?!s\b)""")
_CLOSING_QUOTE = re.compile(r"(?<=\S)['’](?!\w)")
_LONGEST_QUOTATION = 200
_COMPARED_WITH_MORE = r".{7,}[^s]|.{2,}(?:ful|less|ous|ing|ed|al|ive|[ae]nt|ic|ish|[ai]ble|ly|on)"
_SAID_WITH_A_CONSONANT = re.compile(r"uni(?![nmd])|u[bfkrstv][aeiou]|eu|ewe|onc?e\b")
_SAID_WITH_A_VOWEL = re.compile(r"[aeiou]|hour|hono|honest|heir|[fhlmnrsx]-|8|1[18]\b")


def places(stretches: Iterable[Stretch]) -> Iterator[Place]:
    for stretch in stretches:
        if _replaceable(stretch.words) and (place := _in_context(stretch)):
            yield place


def in_its_degree(text: str, place: Place) -> Place:
    """After "more" or "most", a long adjective needs another: a short one would take -er or -est instead."""
    follows_degree = re.search(r"(?i)\b(more|most)\s+$", text[max(place.start - 10, 0) : place.start])
    if follows_degree and re.fullmatch(_COMPARED_WITH_MORE, text[place.start : place.end].lower()):
        return place._replace(pattern=f"(?=(?:{_COMPARED_WITH_MORE})$)(?:{place.pattern or '.*'})")
    return place


def _replaceable(words: list[str]) -> bool:
    fixed = any(word in NEGATIONS or word in NUMBERS or not word.isalpha() for word in words)
    phrasal = len(words) == 2 and words[1] in PARTICLES and words[0] not in GRAMMAR - _LIGHT
    return not fixed and (phrasal or not any(word in GRAMMAR for word in words))


def _in_context(stretch: Stretch) -> Place | None:
    """The place with the parts of speech that its neighbours allow, unless they leave doubt."""
    place, words, before, after = stretch
    previous = before[0] if before[1] == "not" else before[1]
    # Verbs differ in what they take; a plain object is the least risk.
    verb = tags.VERB if after in DETERMINERS or after == "it" else 0
    modifier = 0 if after in PARTICLES else tags.ADJECTIVE | tags.ADVERB
    if len(words) > 1 and words[-1] in PARTICLES:
        pos = verb if previous in _BEFORE_VERB else 0
    elif previous in DETERMINERS or previous.endswith("'s") and previous not in BE | _BEFORE_VERB:
        pos = tags.NOUN if _ends_a_noun_phrase(after) else tags.ADJECTIVE
    elif previous in DEGREE:
        pos = modifier
    elif previous in BE | HAVE and words[0].endswith(("ed", "ing")):
        pos, place = verb, place._replace(pattern=r"\w+(ed|ing)")
    elif previous in BE:
        pos = modifier
    elif previous in _BEFORE_VERB - {"to"} or previous.endswith(("n't", "'ll")):
        pos = verb | tags.ADVERB
    elif words[-1].endswith("ly"):
        pos = tags.ADVERB
    elif words[0].endswith("ed"):
        pos = verb
    else:
        return place if after not in PARTICLES and _ends_a_noun_phrase(after) and previous != "to" else None
    return place._replace(pos=pos) if pos else None


def _ends_a_noun_phrase(after: str) -> bool:
    return not after.isalpha() or after in GRAMMAR - _LIGHT or after.endswith("ed")


def article_before(text: str, start: int, paraphrase: str) -> Agreement | None:
    """The a or an before `start` and what it must become, if it must."""
    window = max(start - _LONGEST_MARKUP, 0)
    found = _ARTICLE_AT_THE_END.search(text, window, start)
    word = paraphrase.lower()
    vowel = bool(_SAID_WITH_A_VOWEL.match(word)) and not _SAID_WITH_A_CONSONANT.match(word)
    if not found or vowel == (len(found[1]) == 2):
        return None
    return Agreement(found.start(1), found.end(1), found[1][0] + ("n" if vowel else ""))


def possessive_after(text: str, end: int, paraphrase: str) -> Agreement | None:
    """The ' or 's after `end` and what it must become, if it must: the kids' room, but the children's room."""
    found = _POSSESSIVE.match(text, end)
    if not found:
        return None
    ending, apostrophe = found.groups()
    ends_in_s = text[end - 1] in "sS"
    if ending != apostrophe:
        is_now_plural = not ends_in_s and _PLURAL.fullmatch(paraphrase)
        return Agreement(*found.span(1), apostrophe) if is_now_plural else None
    if not ends_in_s or paraphrase.endswith("s") or _is_quotation_mark(text, found.start(1)):
        return None
    return Agreement(*found.span(1), apostrophe + "s")


def _is_quotation_mark(text: str, offset: int) -> bool:
    """Whether an apostrophe pairs with another."""
    before = text[max(offset - _LONGEST_QUOTATION, 0) : offset]
    after = text[offset + 1 : offset + _LONGEST_QUOTATION]
    if before.endswith(" "):
        return " ' " in f" {before}{after} "
    is_open = len(_OPENING_QUOTE.findall(before)) > len(_CLOSING_QUOTE.findall(before))
    closes_later = len(_CLOSING_QUOTE.findall(after)) > len(_OPENING_QUOTE.findall(after))
    return is_open and not closes_later
