import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppdb.lang import key, language, moses


@pytest.mark.parametrize(
    "lang, forms",
    [
        ("en", ["don't", "Don’t", " DON'T ", "ｄｏｎ＇ｔ", "don&apos;t"]),
        ("en", ["give up", "give  up", "give\u00a0up", "give\u3000up\n"]),
        ("fr", ["café", "cafe\u0301", "CAFÉ"]),
        ("ja", ["執筆者", "執筆 者", "\u3000執筆者"]),
        ("ja", ["ガイド", "ｶﾞｲﾄﾞ", "カ\u3099イト\u3099"]),
    ],
)
def test_ways_of_typing_a_phrase_share_a_key(lang, forms):
    assert {key(form, lang) for form in forms} == {forms[0]}


@given(st.text(), st.sampled_from(["en", "ja"]))
def test_a_key_is_its_own_key_and_has_no_control_character(text, lang):
    """An accent may compose only once its letter is in lower case or has lost a space. Stored keys stay as they are."""
    found = key(text, lang)
    assert key(found, lang) in (found, unicodedata.normalize("NFKC", found))
    assert not any(char < " " or "\x7f" <= char < "\xa0" for char in found)


@pytest.mark.parametrize("text", ["I don't know.", "I don’t know.", "I don &apos;t know .", "I don't\x00know."])
def test_english_tokens(text):
    assert language("en").tokenize(text).words == ["I", "don", "'t", "know", "."]


def test_mecab_reads_past_a_nul_and_makes_no_token_of_a_space():
    assert language("ja").tokenize("本を\x00買った\u3000。").words == ["本", "を", "買っ", "た", "。"]


@pytest.mark.parametrize("lang, sentence", [("ja", "本を買った。"), ("en", "I bought a book. ")])
def test_a_long_text_is_cut_between_sentences(lang, sentence):
    assert language(lang).tokenize(sentence * 2000).words == language(lang).tokenize(sentence).words * 2000


def test_mecab_survives_a_million_characters_without_a_break():
    text = "字あ" * 500_000
    assert "".join(language("ja").tokenize(text).words) == text


@pytest.mark.parametrize("code", ["en", "de", "fr"])
def test_sentences_are_split_as_moses_splits_them(code):
    theirs = pytest.importorskip("sacremoses").MosesTokenizer(lang=code)
    chunks = "Dr. No. etc. 5 5,300 7, U.S. end.) (a) it's l'eau dogs' 'tis so... été groß! I a said.' , . x-ray".split()
    chance = random.Random(code)
    texts = [" ".join(chance.choices(chunks, k=chance.randint(1, 6))) for _ in range(500)]
    # Elsewhere we keep a word whole at its apostrophe, and Moses's rules for two in a row overlap.
    for text in (text for text in texts if "' '" not in text and (code != "de" or "'" not in text)):
        assert moses.tokenize(text, code, language(code).elides).words == theirs.tokenize(text, escape=False)
