"""The entries of WikDict, whose dictionaries are drawn from Wiktionary and are most of FreeDict's.

A line of translations is followed by its definitions, in the headword's language. With several senses, each line of
translations has a number. A definition is never a translation, but one that only lists words gives synonyms.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.dictionary import marks
from ppdb.builders.dictionary.glosses import without_notes
from ppdb.builders.dictionary.senses import LATER_SENSE, WEIGHT, Sense, Term, sense_edges, synonym_edges
from ppdb.builders.pivot.edges import Edge
from ppdb.lang import language
from ppdb.lang.names import COMMON_PIVOT

# What its titles have.
NAME = "WikDict"
# A word that defines more headwords than this in one chunk is a label, such as "medicine" or "adjective".
_MOST_DEFINED = 4
# Each of a language's dictionaries repeats its definitions, so one counts for less than a translation.
_DEFINITION_WEIGHT = 0.3 * WEIGHT

_AFTER_HEADWORD = re.compile(" [/<]")
_NUMBER = re.compile(r"(\d+)\. ")
_NEXT_NUMBER = re.compile(r" \d+\.$")
# What is left of the wiki's links: `[[page|text]]` and `page#section`.
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?|\]\]|#[^,;]*")
_ONLY_WORDS = re.compile(r"[^\W\d]+(?: ?[,;] [^\W\d]+)*")


class _Entry(NamedTuple):
    headword: Term
    # A line for each sense.
    translations: list[str]
    definitions: list[str]


def find_edges(texts: list[str], pair: LanguagePair, stored: list[str]) -> Iterator[Edge]:
    # A proverb's translation has commas too, which look like those between synonyms.
    entries = [entry for entry in map(_parsed, texts) if ", " not in entry.headword.text]
    for headword, translations, _ in entries:
        for place, line in enumerate(translations):
            wordings = marks.split(_LINK.sub("", _NEXT_NUMBER.sub("", line)), ",;")
            glosses = [marks.term(wording, headword.tag) for wording in wordings]
            yield from sense_edges(Sense(pair, [headword], glosses, line, WEIGHT * LATER_SENSE**place), stored)
    # The English Wiktionary only labels a sense here, and often with a broader term: "fruit" for "pineapple".
    if pair[0] in stored and pair[0] != COMMON_PIVOT:
        yield from _definition_edges(entries, pair[0])


def _parsed(text: str) -> _Entry:
    heading, *lines = text.strip().split("\n")
    headword = Term(_AFTER_HEADWORD.split(heading, 1)[0], marks.marked_part_of_speech(heading))
    if not lines or not lines[0].startswith("1. "):
        return _Entry(headword, lines[:1], lines[1:])
    numbers = [_NUMBER.match(line) for line in lines]
    given = [number[1] for number in numbers if number]
    # Some Wiktionaries' definitions begin with numbers of their own, which break the sequence.
    numbers_definitions = given != [str(n + 1) for n in range(len(given))]
    entry, must_define = _Entry(headword, [], []), False
    for line, number in zip(lines, numbers):
        if number and number[1] == str(len(entry.translations) + 1) and not must_define:
            entry.translations.append(line[number.end() :])
            must_define = numbers_definitions
        else:
            entry.definitions.append(line)
            must_define = False
    return entry


def _definition_edges(entries: list[_Entry], lang: str) -> Iterator[Edge]:
    found = [(entry.headword, _listed_words(line)) for entry in entries for line in entry.definitions]
    defined = Counter(word for _, word in {(headword.text, word) for headword, words in found for word in words})
    known = language(lang)
    for headword, words in found:
        # A definition may have a capital only because it is a sentence.
        keeps_capitals = known.capitalises_nouns or headword.text[:1].isupper()
        synonyms = [word if keeps_capitals else known.lower(word) for word in words if defined[word] <= _MOST_DEFINED]
        if synonyms:
            terms = [headword, *(Term(word, headword.tag) for word in synonyms)]
            yield from synonym_edges(terms, lang, _DEFINITION_WEIGHT)


def _listed_words(definition: str) -> list[str]:
    """Those of a definition that is nothing but single words, apart from its notes."""
    text = without_notes(_NUMBER.sub("", definition, 1)).rstrip(". ")
    return re.findall(r"\w+", text) if _ONLY_WORDS.fullmatch(text) else []
