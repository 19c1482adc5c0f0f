"""Where an English sentence has a phrase of swaps.tsv in a setting that suits it."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import cache

from ppdb.lang import wordlists
from ppdb.lang.boundaries import word_spans
from ppdb.lang.en import swap_forms
from ppdb.lang.en.places import (
    BASE_CUES,
    BE,
    DEGREE,
    DETERMINERS,
    GRAMMAR,
    HAVE,
    NEGATIONS,
    NUMBERS,
    PARTICLES,
    SUBJECTS,
)
from ppdb.lang.records import Place
from ppdb.lang.spaced_places import stands_free
from ppdb.lang.swaps import Setting, Swap, swaps


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LONGEST = 4
_SUBJECTS = SUBJECTS | {"it"}
_PRONOUNS = word_set("me you him her it us them")
_WH = wordlists.words("en", "question")
_LINKING = word_set("look looks looked seem seems seemed feel feels felt become became get got stay keep kept sounds")
_PLAIN_ADJECTIVES = word_set("new old young best first last next other same own red white black blue long bad poor")
_VERBS = word_set("said says told came comes went goes gave took made got left likes wants looks seems lives does did")
_BASE_SUBJECTS = word_set("i you we they")
_SINGULAR_SUBJECTS = word_set("he she it who which that this everyone nobody someone")
_ADVERBS = word_set("not never just already always often also ever still")
_BEFORE_ADJECTIVE = _ADVERBS | word_set("as but yet")
_BEFORE_BASE = BASE_CUES | word_set("do does did cannot let")


# Each form of a phrase, with its rows and which form it is.
Index = dict[str, list[tuple[Swap, int]]]


def index_of(rows: Iterable[Swap]) -> Index:
    index: Index = {}
    for swap in rows:
        for number, form in enumerate(swap_forms.forms(swap.phrase.lower(), swap.kind)):
            index.setdefault(form, []).append((swap, number))
    return index


@cache
def _index(least: float = 0) -> Index:
    return index_of(swaps("en", least))


def vetted_places(text: str, least: float = 0) -> Iterator[Place]:
    return places_of(text, _index(least))


def places_of(text: str, index: Index) -> Iterator[Place]:
    spans = word_spans(text)
    written = [text[start:end].replace("’", "'") for start, end in spans]
    words = [word.lower() for word in written]
    sentence = set(words)
    if any(word in NEGATIONS or word.endswith("n't") for word in words):
        sentence.add("<negation>")
    for first in range(len(words)):
        for last in range(first, min(first + _LONGEST, len(words))):
            rows, start, end = index.get(" ".join(words[first : last + 1])), spans[first][0], spans[last][1]
            if not rows or not stands_free(text, start, end, words[first - 1] if first else ""):
                continue
            setting = Setting(_classes(written, last + 1), _classes(written, first - 1), sentence)
            clause = words[max(first - 3, 0) : first]
            found = [
                swap_forms.forms(other, swap.kind)[form]
                for swap, form in rows
                if swap.fits(setting) and _is_kind(swap, form, setting, clause)
                for other in swap.paraphrases
            ]
            if found:
                yield Place(start, end, pattern="|".join(map(re.escape, found)), vetted=True)


def _classes(written: list[str], n: int) -> set[str]:
    """The word at a position, and the classes that it is in."""
    word = written[n].lower() if 0 <= n < len(written) else ""
    if not word[:1].isalnum():
        return {word, "<start>", "<end>"}
    name = written[n].istitle() and word not in GRAMMAR and "'" not in word
    subject = word.partition("'")[0] in _SUBJECTS
    possessive = word in word_set("my your his her its our their") or word.endswith("'s") and word not in BE
    number, negated = word in NUMBERS or word.isdigit(), word.endswith("n't")
    tests = {
        "<name>": name,
        "<subject>": word in _SUBJECTS - {"it"},
        "<pronoun>": word in _PRONOUNS,
        "<possessive>": possessive,
        "<determiner>": word in DETERMINERS,
        "<object>": word in DETERMINERS or word in _PRONOUNS or name or possessive,
        "<clause>": subject or name or word in ("there", "that's"),
        "<be>": word in BE or word in ("isn't", "wasn't", "aren't", "weren't"),
        "<wh>": word in _WH,
        "<number>": number,
        "<ing>": word.endswith("ing") and not word.endswith("thing"),
        "<inflected>": word.endswith(("s", "ed")),
        "<word>": not (word in GRAMMAR or word in NEGATIONS or name or number or negated or subject),
        "n't": negated,
        "'ll": word.endswith("'ll"),
        "'d": word.endswith("'d"),
    }
    return {word, *(label for label, holds in tests.items() if holds)}


def _is_kind(swap: Swap, form: int, setting: Setting, clause: list[str]) -> bool:
    """Whether the neighbours allow the word to be what its row says, in that form."""
    after, before, _ = setting
    modified = bool(before & {"<determiner>", "<possessive>", "<number>"}) or any(map(_is_adjective, before))
    if swap.kind == "noun":
        opens = modified or "^" in swap.conditions or form and bool(before & {"<start>", *PARTICLES} - {"to"})
        ends = "<word>" not in after or any(word in _VERBS or word.endswith("ed") for word in after)
        return bool(opens and ends)
    if swap.kind == "adjective":
        opens = modified or bool(before & {"<be>", "<subject>", "not", "that", *DEGREE, *_LINKING, *PARTICLES})
        opens = opens or any(word in _BEFORE_ADJECTIVE or word.endswith("ly") for word in before)
        return (opens or "^" in swap.conditions) and ("+" in swap.conditions or not after & PARTICLES)
    if swap.kind == "verb":
        if not _is_tense(swap.phrase, form, clause):
            return False
        auxiliary = any(map(_is_auxiliary, clause))
        fits = {swap_forms.PAST: not auxiliary, swap_forms.PARTICIPLE: auxiliary, swap_forms.GERUND: auxiliary}
        fits[swap_forms.S_FORM] = _ends_in_a_singular_subject(clause, before)
        if form == swap_forms.BASE and "<name>" in before and not _asks_for_base(clause) and "and" not in clause:
            fits[form] = False  # "speaks English like a native"
        subject = bool(before & {"this", "that"})
        return (subject or not modified) and not before & (PARTICLES - {"to"}) and fits.get(form, "<be>" not in before)
    return True


def _ends_in_a_singular_subject(clause: list[str], before: Set[str]) -> bool:
    """Without one, a verb's -s form is a plural noun: "They need answers"."""
    words = [word for word in clause if not word.endswith("ly") and word not in _ADVERBS]
    is_noun = "<word>" in before and not any(map(_is_adjective, before))
    is_noun_phrase = is_noun and not DETERMINERS.isdisjoint(words[:-1])
    return is_noun_phrase or "<name>" in before or bool(words) and words[-1] in _SINGULAR_SUBJECTS


def _is_tense(verb: str, form: int, clause: list[str]) -> bool:
    """Where a verb's base is also its past ("hit") or participle ("come"), whether the clause says which it is."""
    forms = swap_forms.forms(verb, "verb")
    if forms[form] != forms[swap_forms.BASE] or forms.count(forms[form]) == 1:
        return True
    words = [word for word in clause if not word.endswith("ly") and word not in _ADVERBS]
    last = words[-1] if words and words[-1][:1].isalpha() else ""
    perfect = _is_auxiliary(last)
    bare = not perfect and (not last or _asks_for_base(words))
    if form == swap_forms.BASE:
        return bare or not perfect and forms[swap_forms.PAST] != forms[form] and not HAVE.intersection(words)
    return perfect if form == swap_forms.PARTICIPLE else not bare and last not in _BASE_SUBJECTS


def _is_auxiliary(word: str) -> bool:
    return word in BE or word in HAVE or bool(re.fullmatch("(ha|is|was|are).*n't", word))


def _asks_for_base(words: list[str]) -> bool:
    return any(word in _BEFORE_BASE or word.endswith(("n't", "'ll")) for word in words)


def _is_adjective(word: str) -> bool:
    return word in _PLAIN_ADJECTIVES or any(swap.kind == "adjective" for swap, _ in _index().get(word, ()))
