"""What libraries and lists know of a language reaches it, under any of its codes and in any of its spellings."""

import os
import subprocess
import sys

import pytest

import ppdb
from ppdb.lang import language
from ppdb.lang.names import language_named
from ppdb.query.context.substituter import spans_in
from ppdb.store.writer import Contents, Listed, pack, write_store


def stored(folder, lang, entries):
    """Each entry is a key, its weight and its one paraphrase."""
    entries = sorted(entries, key=lambda entry: entry[0].encode())
    contents = Contents([pack(key, weight, [Listed(text, 0.9)]) for key, weight, text in entries])
    write_store(folder / "lists.ppdb", {"method": "statistical"}, {lang: contents})
    return folder / "lists.ppdb"


@pytest.mark.parametrize(
    "lang, negation, noun, paraphrase",
    [
        ("nb", "ikke", "bolig", "hjemsted"),
        ("nn", "ikkje", "bustad", "heimstad"),
        ("bs", "nije", "kuća", "zgrada"),
        ("sr", "nije", "kuća", "zgrada"),
        ("sr", "није", "кућа", "зграда"),
        ("fil", "hindi", "gusali", "tahanan"),
        ("is", "ekki", "bygging", "mannvirki"),
        ("uk", "не", "будинок", "оселя"),
    ],
)
def test_a_negation_is_never_replaced(tmp_path, lang, negation, noun, paraphrase):
    pairs = {negation: "xyz", "xyz": negation, noun: paraphrase, paraphrase: noun}
    db = ppdb.open(stored(tmp_path, lang, [(key, 20, text) for key, text in pairs.items()]))
    assert ppdb.Augmenter(db, rate=1, min_score=0.2)(f"{noun}, {negation}.") == f"{paraphrase}, {negation}."


def test_with_no_list_the_commonest_words_of_the_database_are_left(tmp_path):
    rare = [(f"сөз{letter}", 20, "лебіз") for letter in "абвгдежзик"]
    db = ppdb.open(stored(tmp_path, "kk", [("емес", 900, "жоқ"), ("жоқ", 20, "емес"), ("лебіз", 20, "сөза"), *rare]))
    assert [span.gap.phrase for span in spans_in(db, "сөза емес", "kk", {})] == ["сөза"]
    assert ppdb.Augmenter(db, rate=1, min_score=0)("сөза, емес.") == "лебіз, емес."


@pytest.mark.parametrize(
    "lang, content, grammar",
    [
        ("de", "gut groß jahr", "aber durch können nicht zwei"),
        ("ru", "время человек новый", "но который между не два"),
        ("fr", "bon nouveau parler", "mais chez dont pas"),
        ("es", "tiempo trabajo bueno", "pero desde aunque no"),
        ("it", "anno grande lavoro", "ma senza questo non"),
        ("sv", "stor dag bra", "men mellan denna inte"),
        ("zh", "开始 结果 好", "但是 因为 什么 不"),
    ],
)
def test_synonym_rules_leave_out_only_function_words(run, tmp_path, lang, content, grammar):
    path = stored(tmp_path, lang, [(word, 20, "xyz") for word in f"{content} {grammar}".split()])
    rules = run("export", "--format", "solr", "--db", path).stdout.splitlines()
    assert {rule.split(" => ")[0] for rule in rules if " => " in rule} == set(content.split())


@pytest.mark.parametrize(
    "lang, written, usual",
    [
        ("sr", "кућа", "kuća"),
        ("ro", "ştiu", "știu"),
        ("ar", "كِتَاب", "كتاب"),
        ("zh", "學生", "学生"),
        ("pes", "کتاب", "کتاب"),
    ],
)
def test_every_spelling_has_its_words_frequency(lang, written, usual):
    assert language(lang).frequency(written) == language(lang).frequency(usual) > 0


def test_serbian_has_forms_in_cyrillic():
    assert "кућом" in language("sr").forms("кућа", 0).values()


@pytest.mark.parametrize("other, code", [("zhs", "zh"), ("zht", "zh"), ("nb", "no")])
def test_a_language_is_named_by_its_other_codes(other, code):
    assert language_named(other, [code, "en"]) == code


@pytest.mark.parametrize("lang, text", [("th", "ผมทำงานที่โรงเรียน"), ("zh", "他们是学生")])
def test_segmenting_writes_nothing(tmp_path, lang, text):
    program = (
        "import os, sys; from ppdb.lang import language; before = dict(os.environ);"
        "assert len(language(sys.argv[1]).tokenize(sys.argv[2]).words) > 2 and os.environ == before"
    )
    folders = dict.fromkeys(["HOME", "TMPDIR"], str(tmp_path))
    subprocess.run([sys.executable, "-c", program, lang, text], env=os.environ | folders, check=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "lang, text, word",
    [
        ("zh", "他们是学生", "学生"),
        ("ja", "彼は学生です", "学生"),
        ("ko", "나는 학교에 갔다", "학교"),
        ("th", "ข้าวอร่อยมาก", "อร่อย"),
    ],
)
def test_half_an_emoji_stops_no_segmenter(lang, text, word):
    text = f"\ud83d\ude00\ud83d {text}\ud83d"
    assert word in language(lang).tokenize(text).words
    start = text.index(word)
    assert language(lang).is_whole(text, start, start + len(word))
