"""The inflected forms of a user's phrases, which come with no part of speech."""

from collections.abc import Iterator
from typing import NamedTuple

from ppdb import tags
from ppdb.lang import Language
from ppdb.store.finding import Entry

_INFLECTING = (tags.NOUN, tags.VERB, tags.ADJECTIVE)
# A phrase is used as a part of speech if that has this share of its list's scores: "home" is seldom a verb.
_LEAST_SHARE = 0.15
_CONJUGATIONS = range(0, tags.CONJUGATION + 1, 1 << tags.CONJUGATION_SHIFT)


class FormPair(NamedTuple):
    phrase: str
    paraphrase: str
    pos: int


def every_form(known: Language, text: str) -> list[str]:
    """Under any part of speech, since a block must miss none. A build also spells a compound with spaces."""
    text = _as_lemma(known, text)
    conjugation = _conjugation(known, text)
    # A dictionary may have given a conjugation to a word that the tagger takes for a plain noun.
    conjugations = [conjugation] if conjugation or known.space else _CONJUGATIONS
    forms = [form for one in conjugations for form in known.forms(text, sum(_INFLECTING) | one, True).values()]
    return [*forms, text.replace("-", " ")]


def shared_pos(known: Language, texts: tuple[str, str], entries: tuple[Entry, Entry]) -> int:
    """The parts of speech that both phrases have: in their lists, else by their form. It is 0 if nothing says."""
    possible = [_possible_pos(known, text) for text in texts]
    first, second = (_used_pos(entry) or pos for entry, pos in zip(entries, possible))
    return first & second or possible[0] & possible[1] or (0 if first and second else first | second)


def form_pairs(known: Language, phrase: str, paraphrase: str, pos: int) -> Iterator[FormPair]:
    """The two in each form that both can take."""
    phrase = _as_lemma(known, phrase)
    conjugation = _conjugation(known, phrase)
    matching = known.forms(paraphrase, pos | _conjugation(known, paraphrase), True)
    # A noun with a light verb is a verb.
    pos_of_forms = tags.VERB if conjugation == tags.VERBAL_NOUN else pos
    for name, form in known.headword_forms(phrase, pos | conjugation, True).items():
        if name in matching:
            yield FormPair(form, matching[name], pos_of_forms)


def _as_lemma(known: Language, text: str) -> str:
    return text if known.capitalises_nouns else known.lower(text)


def _conjugation(known: Language, text: str) -> int:
    return known.analyse(known.key(text)).tag & tags.CONJUGATION


def _used_pos(entry: Entry) -> int:
    tagged = [(score, tag) for score, tag in zip(entry.scores, entry.tags) if tag & tags.ANY_POS]
    least = _LEAST_SHARE * sum(score for score, _ in tagged)
    bits = tags.PARTS_OF_SPEECH.values()
    return sum(bit for bit in bits if sum(score for score, tag in tagged if tag & bit) > least)


def _possible_pos(known: Language, text: str) -> int:
    """Of several words, a verb is the first, and a noun the last."""
    words = known.key(text).split(" ")
    first, last = (known.analyse(word).tag & tags.ANY_POS for word in (words[0], words[-1]))
    if len(words) == 1:
        return first
    is_compound = last & tags.NOUN and known.grammar_words.isdisjoint(words) and first != tags.VERB
    return tags.NOUN if is_compound else first & tags.VERB
