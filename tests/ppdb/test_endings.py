"""The tables that name a language's forms."""

import pytest

from ppdb import tags
from ppdb.lang import language, libraries

# A part of speech, and two lemmas with one same form of each, which they make in different ways.
ALIKE = {
    "bg": (tags.NOUN, "къща къщата", "дом домът"),
    "cs": (tags.NOUN, "škola školami", "hrad hrady"),
    "el": (tags.NOUN, "δρόμος δρόμοι", "οδός οδοί"),
    "fi": (tags.NOUN, "talo talossa", "kysymys kysymyksessä"),
    "hr": (tags.VERB, "raditi radim", "djelovati djelujem"),
    "hu": (tags.NOUN, "ház házban", "épület épületben"),
    "it": (tags.VERB, "finire finiscono", "terminare terminano"),
    "no": (tags.VERB, "snakke snakket", "tale talte"),
    "pl": (tags.VERB, "kupować kupują", "robić robią"),
    "pt": (tags.NOUN, "casa casas", "habitação habitações"),
    "sv": (tags.NOUN, "flicka flickor", "tjej tjejer"),
    "tr": (tags.VERB, "başlamak başlıyordu", "gitmek gidiyordu"),
}


@pytest.fixture(autouse=True)
def without_tables(monkeypatch):
    """The tables of lemmas and frequencies take seconds to load, and only add forms."""
    monkeypatch.setattr(libraries, "lemma_table", lambda code: {})
    monkeypatch.setattr(libraries, "frequency", lambda word, code: 1.0)
    monkeypatch.setattr(libraries, "paradigm", lambda code, lemma: [lemma])


@pytest.mark.parametrize("code", ALIKE)
def test_forms_that_are_made_differently_have_one_name(code):
    pos, *pairs = ALIKE[code]
    names = []
    for lemma, form in map(str.split, pairs):
        names.append({name for name, text in language(code).named(lemma, [form], pos) if text == form})
    assert names[0] & names[1]


@pytest.mark.parametrize("code, lemma, forms", [("cs", "nechat", "nechá nenechá"), ("tr", "bilmek", "bildi bilmedi")])
def test_a_negative_form_has_another_name(code, lemma, forms):
    named = list(language(code).named(lemma, forms.split(), tags.VERB))
    positive, negative = ({name for name, form in named if form == one} for one in forms.split())
    assert positive and negative and not positive & negative


def test_greek_function_words_keep_their_final_sigma():
    assert "της" in libraries.commonest_words("el")
