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
    "tr": (tags.VERB, "bakmak bakıyor", "görmek görüyor"),
}


@pytest.mark.parametrize("code", ALIKE)
def test_forms_that_are_made_differently_have_one_name(code, monkeypatch):
    # The tables of lemmas and frequencies take seconds to load, and only add forms.
    monkeypatch.setattr(libraries, "lemma_table", lambda code: {})
    monkeypatch.setattr(libraries, "frequency", lambda word, code: 1.0)
    pos, *pairs = ALIKE[code]
    names = []
    for lemma, form in map(str.split, pairs):
        names.append({name for name, text in language(code).named(lemma, [form], pos) if text == form})
    assert names[0] & names[1]


def test_greek_function_words_keep_their_final_sigma():
    assert "της" in libraries.commonest_words("el")
