"""Where a sentence in English, or in another language with spaces, can be changed.

There is no tagger. The words around a phrase say what part of speech it has, and a phrase is left alone when
they leave doubt.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ppdb import tags
from ppdb.query.matching import units


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words(
    "a an the my your his her its our their this these those some any every each another many several"
)
_BEFORE_VERB = _words("i you he she we they will would can could may might must shall should to please let's")
_BE = _words("am is are was were be been being i'm you're he's she's it's we're they're that's")
_HAVE = _words("have has had having i've you've we've they've")
_DEGREE = _words("very so too quite really rather more most how as pretty")
_NEGATIONS = _words("not no never none nothing nobody neither nor cannot without nicht kein keine ne pas nunca")
_PARTICLES = _words("up out off down in on over away back about at by for from into of to with after through around")
_NUMBERS = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion "
    "first second third half once twice"
)
# Words whose meaning lies in what they combine with.
_LIGHT = _words(
    "do does did done doing get gets got gotten getting make makes made making take takes took taken taking go goes "
    "went gone going come comes came coming give gives gave given put puts let keep keeps kept say says said tell "
    "tells told know knows knew see sees saw seen look looks looked think thinks thought want wants wanted like likes "
    "used time times way thing things day days year years well just only even still ever yet right long last next "
    "much little few less all both other own same such here there now then"
)
_GRAMMAR = _DETERMINERS | _BEFORE_VERB | _BE | _HAVE | _DEGREE | _PARTICLES | _LIGHT
_GRAMMAR |= _words(
    "me him it us them myself yourself himself herself itself ourselves themselves and or but if that than what "
    "which who when where why while because during until since before always"
)
_SAID_WITH_A_CONSONANT = re.compile(r"uni(?![nmd])|u[bfkrstv][aeiou]|eu|ewe|onc?e\b")
_SAID_WITH_A_VOWEL = re.compile(r"[aeiou]|hour|hono|honest|heir|[fhlmnrsx]-|8|1[18]\b")


class Place(NamedTuple):
    """A stretch of a sentence that may be replaced."""

    start: int
    end: int
    # The parts of speech that it can have here; 0 if nothing says.
    pos: int = 0
    # What the paraphrase must look like.
    pattern: str = ""


def places(text: str, known: set[tuple[int, int]]) -> Iterator[Place]:
    """Of the `known` stretches, the longest at each word, where that is safe to replace."""
    spans = units(text, "")
    words = [text[start:end].lower().replace("’", "'") for start, end in spans]
    ends = {end: n for n, (_, end) in enumerate(spans)}
    longest = dict(sorted(known))
    for first, (start, _) in enumerate(spans):
        if start not in longest:
            continue
        before = ["", "", *words[max(first - 2, 0) : first]][-2:]
        for end in {longest[start], spans[first][1]}:
            last = ends[end]
            inside, after = words[first : last + 1], words[last + 1] if words[last + 1 :] else ""
            joined = re.match(r"[-/\w]", text[end : end + 1]) or re.match(r"[-/\w]", text[start - 1 : start])
            capital = text[start + (before[1] in ("", ".", "!", "?", '"', "“")) : end]
            named = capital != capital.lower() or text[start].isupper() and text[end:].lstrip()[:1].isupper()
            if (start, end) in known and not (joined or named) and _replaceable(inside):
                yield from _in_context(Place(start, end), before, inside, after)


def _replaceable(words: list[str]) -> bool:
    fixed = any(word in _NEGATIONS or word in _NUMBERS or not word.isalpha() for word in words)
    phrasal = len(words) == 2 and words[1] in _PARTICLES and words[0] not in _GRAMMAR - _LIGHT
    return not fixed and (phrasal or not any(word in _GRAMMAR for word in words))


def _in_context(place: Place, before: list[str], words: list[str], after: str) -> Iterator[Place]:
    previous = before[0] if before[1] == "not" else before[1]
    # Verbs differ in what they take; a plain object is the least risk.
    verb = tags.VERB if after in _DETERMINERS | {"it"} else 0
    if len(words) > 1 and words[-1] in _PARTICLES:
        pos = verb if previous in _BEFORE_VERB else 0
    elif previous in _DETERMINERS or previous.endswith("'s") and previous not in _BE | _BEFORE_VERB:
        pos = tags.NOUN if _ends_a_noun_phrase(after) else tags.ADJECTIVE
    elif previous in _DEGREE:
        pos = 0 if after in _PARTICLES else tags.ADJECTIVE | tags.ADVERB
    elif previous in _BE | _HAVE and words[0].endswith(("ed", "ing")):
        yield from [place._replace(pos=verb, pattern=r"\w+(ed|ing)")] * bool(verb)
        return
    elif previous in _BE:
        pos = 0 if after in _PARTICLES else tags.ADJECTIVE | tags.ADVERB
    elif previous in _BEFORE_VERB - {"to"} or previous.endswith(("n't", "'ll")):
        pos = verb | tags.ADVERB
    else:
        if words[-1].endswith("ly"):
            pos = tags.ADVERB
        elif words[0].endswith("ed"):
            pos = verb
        else:
            yield from [place] * (after not in _PARTICLES and _ends_a_noun_phrase(after) and previous != "to")
            return
    yield from [place._replace(pos=pos)] * bool(pos)


def _ends_a_noun_phrase(after: str) -> bool:
    return not after.isalpha() or after in _GRAMMAR - _LIGHT or after.endswith("ed")


def cased(paraphrase: str, original: str) -> str:
    return paraphrase[0].upper() + paraphrase[1:] if original[0].isupper() else paraphrase


def article_before(text: str, start: int, paraphrase: str) -> tuple[int, int, str] | None:
    """The a or an before `start` and what it must become, if it must."""
    found = re.search(r"(?<![\w'’-])(an?)[\s\"“'(]+$", text[max(start - 20, 0) : start], re.IGNORECASE)
    word = paraphrase.lower()
    vowel = bool(_SAID_WITH_A_VOWEL.match(word)) and not _SAID_WITH_A_CONSONANT.match(word)
    if not found or vowel == (len(found[1]) == 2):
        return None
    first = max(start - 20, 0) + found.start()
    return first, first + len(found[1]), found[1][0] + "n" * vowel
