"""Entries for inflected forms, with paraphrases inflected to match, and their merging with other entries."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ppdb.lang import Language
from ppdb.tags import LEMMA, NOUN

_INFLECTED_KEEP = 15
# A noun is taken for countable if its plural has this share of its frequency: "informations" has under a hundredth.
_COUNTABLE = 0.02


class Form(NamedTuple):
    """The entry of one form of a phrase, in terms of places in the phrase's own list."""

    key: str
    # The paraphrases that can take the form, as they then are, each with its place.
    matching: dict[str, int]
    # Those that follow as lemmas.
    unchanged: Sequence[int] = ()


def inflected(
    known: Language, lemma: str, tag: int, texts: Sequence[str], tags: Sequence[int], rare_too: bool
) -> Iterator[Form]:
    """Each form of a phrase whose paraphrases have these `texts` and `tags`."""
    names: dict[str, list[str]] = {}
    for name, form in known.headword_forms(lemma, tag, rare_too).items():
        names.setdefault(form, []).append(name)
    if not names:
        return
    own_key = known.key(lemma)
    keys = {form: key for form in names if (key := known.key(form)) != own_key}
    tables = [_forms(known, text, its_tag, rare_too) for text, its_tag in zip(texts, tags)] if keys else []
    for form, key in keys.items():
        matching, left = _in_form(form, names[form], tables)
        has_lemmas = known.lists_lemmas or not matching and known.space and " " not in form
        left = [place for place in left if texts[place] != form and texts[place] not in matching]
        unchanged = left[: _INFLECTED_KEEP - len(matching)] if has_lemmas else []
        if matching or unchanged:
            yield Form(key, matching, unchanged)


def in_the_plural(known: Language, phrase: str, texts: Sequence[str], tags: Sequence[int]) -> list[str]:
    """A dictionary pairs a plural headword with singulars. For "talks", "negotiation" becomes "negotiations"."""
    found: list[str] = []
    for text, tag in zip(texts, tags):
        plural = known.forms(text, NOUN).get("plural", text) if tag & NOUN else text
        is_countable = known.frequency(plural.split(" ")[-1]) >= _COUNTABLE * known.frequency(text.split(" ")[-1])
        found.append(plural if is_countable and plural not in (phrase, *texts, *found) else text)
    return found


def _in_form(form: str, names: list[str], tables: list[dict[str, str]]) -> tuple[dict[str, int], list[int]]:
    """Each paraphrase under the first of the form's names that it has, with its place; and the places of the rest."""
    texts = [table.get(names[0]) for table in tables]
    for name in names[1:]:
        texts = [text or table.get(name) for text, table in zip(texts, tables)]
    matching: dict[str, int] = {}
    left = []
    for place, text in enumerate(texts):
        if text is None:
            left.append(place)
        elif text != form and text not in matching:
            matching[text] = place
            if len(matching) == _INFLECTED_KEEP:
                break
    return matching, left


@lru_cache(1 << 16)
def _forms(known: Language, text: str, tag: int, rare_too: bool) -> dict[str, str]:
    return known.forms(text, tag, rare_too)


class Offered(NamedTuple):
    """A paraphrase in one of the lists that a key has."""

    row: int
    text: str
    score: float
    tag: int
    # It is in the list of a phrase that the key is a form of, and not in the key's own.
    is_derived: bool


class _Shape(NamedTuple):
    # Equal for the forms of one paraphrase.
    signature: tuple[object, ...]
    is_span: bool


def merge(known: Language, key: str, offered: Sequence[Offered]) -> list[Offered]:
    """One list for a key that has several. It is empty if they have nothing but forms of the key.

    A word such as "building" keeps the paraphrases of its own sense. Its list is also full of bare verbs, since
    it translates as "build" does, and those give way to their inflected forms.
    """
    derived = [item for item in offered if item.is_derived]
    own = [item for item in offered if not item.is_derived]
    shape = _shape(known, key)
    # A span's own list already fits its slot.
    if own and not shape.is_span:
        covered = {_shape(known, item.text).signature for item in derived}
        bare = known.translated_bare
        own = [item for item in own if not item.tag & bare and _shape(known, item.text).signature not in covered]
    derived = [item for item in derived if _shape(known, item.text).signature != shape.signature]
    seen, merged = set(), []
    for item in sorted([*own, *derived], key=lambda item: (-item.score, item.tag & LEMMA, item.text)):
        if (signature := _shape(known, item.text).signature) not in seen:
            seen.add(signature)
            merged.append(item)
    return merged


@lru_cache(1 << 17)
def _shape(known: Language, text: str) -> _Shape:
    analysis = known.analyse(known.key(text))
    signature = "".join(analysis.content), analysis.particles, analysis.affix, analysis.negations
    return _Shape(signature, analysis.is_span)
