"""WikDict's layout of a dictd entry, which most of FreeDict's dictionaries have."""

import random

import pytest

from ppdb import tags
from ppdb.builders.dictionary import wikdict
from ppdb.builders.pivot import edges
from ppdb.lang import libraries
from tests.builders.dictionary_samples import write_dictd
from tests.builders.test_dictionaries import edges_of


def read(*entries, pair=("it", "pl"), stored=("it", "en")):
    return list(wikdict.find_edges(list(entries), pair, list(stored)))


def glosses(entry):
    return [edge[4] for edge in read(entry) if edge[6] == edges.FOREIGN]


def synonyms(*entries, **languages):
    return [edge[1] for edge in read(*entries, **languages) if edge[6] == edges.THESAURUS]


@pytest.mark.parametrize(
    "lines, expected",
    [
        ("a, b\nuna lunga frase, con virgola", ["a", "b"]),
        ("a 2.\nprima frase\n 3.\naltra frase", ["a"]),
        ("1. a\nprima frase\n2. b\n3. c 2.\naltra frase\n 3.\nterza frase", ["a", "b", "c"]),
        ("a\n1. una frase, con virgola", ["a"]),
        ("1. a\n1. prima frase\n2. b\n3. altra frase", ["a", "b"]),
        ("1. a\n2. prima frase\n2. b\n1. altra frase", ["a", "b"]),
        ("1.  [1. una frase, con virgola] a, b\n2.  [2. altra frase] c", ["a", "b", "c"]),
        ("a#a (lingua), [[pagina|b]], [[c]]", ["a", "b", "c"]),
    ],
)
def test_only_the_translations_are_glosses(lines, expected):
    assert glosses(f"casa //ˈkasa// /[ˈkaza]/ <n, fem>\n{lines}\n") == expected


def test_any_layout_of_senses_gives_each_translation_once():
    chance = random.Random(0)
    for _ in range(200):
        words, is_numbered, lines = list("abcde"[: chance.randint(2, 5)]), chance.random() < 0.5, ["casa <n>"]
        for number, word in enumerate(words, 1):
            lines.append(f"{number}. {word}")
            if is_numbered or chance.random() < 0.5:
                lines.append(f"{chance.randint(1, 6)}. " * is_numbered + "una frase")
        assert glosses("\n".join(lines)) == words


def test_a_definition_that_lists_words_gives_synonyms():
    entry = "dono <n>\n1. dar\n(raro) Regalo, omaggio.\n2. talent\nuna dote, di natura"
    assert synonyms(entry) == ["dono", "regalo", "omaggio"]
    assert synonyms("Gabe <n>\ndar\nGeschenk", pair=("de", "pl"), stored=["de"]) == ["Gabe", "Geschenk"]
    assert synonyms(entry, stored=["pl"]) == []
    assert synonyms("pineapple <n>\nananas\nfruit", pair=("en", "it")) == []


def test_a_word_that_defines_many_is_a_label():
    entries = [f"{word} <n>\nx\nmedicina" for word in ("flebo", "ulcera", "sutura", "anemia", "garza")]
    assert synonyms(*entries, "dono <n>\ndar\nregalo") == ["dono", "regalo"]


def test_the_entry_says_more_of_a_part_of_speech_than_the_forms_do():
    assert [edge[2] for edge in read("potere <n>\nwładza", "parlare\nmówić")] == [tags.NOUN, tags.VERB]


def write_wikdict(folder, stem, entries):
    title = {"00databaseshort": "00-database-short\n  FreeDict+WikDict dictionary\n", "canapé": "", "cabot": ""}
    return write_dictd(folder, stem, title | entries)[0]


def test_a_dictionary_serves_its_language_under_another_code(tmp_path):
    path = write_wikdict(tmp_path, "fin-nor", {"talo": "talo <n>\nhus\n1. rakennus\n"})
    assert [(edge[3], edge[4]) for edge in edges_of(path, ["nb", "en"])] == [("nb", "hus")]


@pytest.mark.parametrize("lang, typed, meant", [("bg", "дива\u0301н", "диван"), ("hu", "élôlény", "élőlény")])
def test_a_gloss_is_spelt_as_people_write_it(lang, typed, meant, monkeypatch):
    # Hungarian's forms take seconds to load.
    monkeypatch.setattr(libraries, "paradigm", lambda code, lemma: [])
    assert [edge[4] for edge in read(f"x <n>\n{typed}", pair=("it", lang), stored=[lang])] == [meant]
