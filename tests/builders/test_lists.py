"""What a built database lists, and what it doesn't."""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import compress

import numpy as np
import pytest

from ppdb import tags
from ppdb.builders.dictionary.glosses import gloss_phrase
from ppdb.builders.rank import rules
from ppdb.builders.rank.traits import traits_of
from ppdb.lang import Language, language, wordlists
from ppdb.lang.ja import conjugation as japanese

UNTAGGED = pytest.mark.xfail(reason="a corpus's phrase has no part of speech, so it scores low for a word", strict=True)


def texts(db, phrase, **options):
    return [item.text for item in db.paraphrases(phrase, **options)]


@pytest.mark.parametrize(
    "phrase, best",
    [
        ("car", "automobile"),
        ("big", "large"),
        ("buy", "purchase"),
        pytest.param("seek", "look for", marks=UNTAGGED),
        ("bought", "purchased"),
        ("cars", "automobiles"),
        ("bigger", "larger"),
        ("車", "自動車"),
        ("買う", "購入する"),
        ("買った", "購入した"),
        ("修理しました", "直しました"),
        ("不気味な", "奇妙な"),
    ],
)
def test_the_best_paraphrase_comes_in_the_phrases_form(db, phrase, best):
    assert texts(db, phrase)[0] == best


def test_a_phrasal_verb_inflects_at_its_head(db):
    assert set(texts(db, "gave up")) == {"abandoned", "quit"}
    assert "gave up" in texts(db, "abandoned")


def test_lists_are_in_order_with_scores_between_0_and_1_and_no_repeat(db):
    for lang in db.languages:
        for phrase in db.phrases(lang):
            listed, scores = zip(*db.paraphrases(phrase, None, lang, min_score=0, all_registers=True))
            assert list(scores) == sorted(scores, reverse=True) and 0 < scores[-1] <= scores[0] <= 1
            assert len({phrase, *listed}) == len(listed) + 1


def test_marked_words_come_only_on_request(db):
    assert texts(db, "子供", min_score=0) == ["児童"]
    assert {item.text: item.register for item in db.details("子供", min_score=0, all_registers=True)} == {
        "児童": (),
        "童": ("archaic",),
        "餓鬼": ("derogatory",),
    }
    assert "brat" in set(texts(db, "kid", all_registers=True)) - set(texts(db, "kid"))
    assert (
        "vulgar"
        in {item.text: item.register for item in db.details("brat", min_score=0, all_registers=True)}["little shit"]
    )


def test_pos_filters(db):
    assert (texts(db, "promise", pos="noun"), texts(db, "promise", pos="verb")) == (["vow"], ["swear"])


def test_no_antonym_number_or_definition_is_listed(db):
    assert texts(db, "lend") == ["loan"]
    assert texts(db, "two") == ["pair"]
    assert texts(db, "上り") == ["坂"]
    assert texts(db, "slope") == []


def compared(lang, phrase, others):
    """The arguments of a rule: the traits of the phrase and of the others, and the pairs."""
    traits = traits_of([phrase, *others], [phrase, *others], lang)
    return traits, np.zeros(len(others), np.int32), np.arange(1, len(others) + 1, dtype=np.int32)


@pytest.mark.parametrize(
    "lang, phrase, rejected, allowed",
    [
        ("en", "big", ["a big", "bigger"], ["large", "not small"]),
        ("en", "give up", ["gave up", "give", "giving up for"], ["give in", "quit"]),
        ("en", "colour", ["color", "colours"], ["hue"]),
        ("en", "two days", ["three days"], ["couple of days"]),
        ("ja", "買う", ["買った", "買える"], ["購入する"]),
        ("ja", "食べる", ["たべる"], ["食う"]),
        ("ja", "可能", ["可能な"], ["できる"]),
        ("ja", "三", ["四", "三つ", "3", "スリー"], []),
        ("de", "schön", ["schöne", "ein schönes"], ["hübsch"]),
    ],
)
def test_a_form_of_the_phrase_and_another_number_are_rejected(lang, phrase, rejected, allowed):
    others = rejected + allowed
    verdicts = rules.rejected(*compared(lang, phrase, others), np.zeros(len(others), bool))
    assert list(compress(others, verdicts)) == rejected


def test_two_dictionary_terms_may_differ_in_a_function_word_alone():
    others = ["look", "looked after"]
    assert rules.rejected(*compared("en", "look after", others), np.ones(2, bool)).tolist() == [False, True]


@pytest.mark.parametrize(
    "lang, phrase, negated, plain",
    [
        ("en", "big", ["not big"], ["not small"]),
        ("en", "happy", ["unhappy"], ["glad", "not unhappy"]),
        ("en", "useful", ["useless"], ["helpful"]),
        ("ja", "買う", ["買わない"], ["購入する"]),
        ("ja", "可能", ["不可能"], ["できる"]),
        ("de", "schön", ["nicht schön"], ["hübsch"]),
    ],
)
def test_a_lost_or_added_negation_is_found(lang, phrase, negated, plain):
    others = negated + plain
    assert list(compress(others, rules.negates(*compared(lang, phrase, others)))) == negated


def test_a_word_is_in_one_contrast_at_most():
    for lang in ("en", "ja", "de", "fr", "es"):
        words = [word for (line,) in wordlists.rows(lang, "contrasts.tsv") for word in line.split() if word != "|"]
        assert len(words) == len(set(words)) > 0


@pytest.mark.parametrize(
    "gloss, phrase",
    [
        ("to buy (e.g. food (cheap))", "buy"),
        ("a lot", "a lot"),
        ("the sea", "sea"),
        ("to some extent", "to some extent"),
    ],
)
def test_a_gloss_loses_its_notes(gloss, phrase):
    assert gloss_phrase(gloss, "en")[0] == phrase


@pytest.mark.parametrize(
    "word, kind, forms",
    [
        ("泳ぐ", japanese.GODAN, "泳いだ 泳いで 泳ぎます 泳がない"),
        ("買う", japanese.GODAN, "買った 買って 買います 買わない"),
        ("行く", japanese.IKU, "行った 行って 行きます 行かない"),
        ("見る", japanese.ICHIDAN, "見た 見て 見ます 見ない"),
        ("やってくる", japanese.KURU, "やってきた やってきて やってきます やってこない"),
        ("購入", japanese.SURU_NOUN, "購入した 購入して 購入します 購入しない"),
    ],
)
def test_conjugation(word, kind, forms):
    found = language("ja").forms(word, tags.VERB | kind)
    assert [found[name] for name in ("past", "te", "polite", "negative")] == forms.split()


def test_threads_may_share_a_stemmer():
    """A Dask worker's threads share each language."""
    words = [f"{stem}{n}{ending}" for n in range(1500) for stem, ending in (("häus", "ern"), ("freund", "lichkeiten"))]
    expected, interval = list(map(Language("de").base, words)), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(Language("de").base, words)) == expected
    finally:
        sys.setswitchinterval(interval)
