"""Builds in other languages: lemmas, forms, segmenters, and dictionaries with no corpus."""

import itertools

import pytest

import ppdb
from ppdb import extras, tags
from ppdb.lang import language
from ppdb.lang.zh import simplified
from tests.samples import write_lines

# Each language's frames, and the words that fill them, with their English.
CORPORA = {
    "de": (
        ("{0} hat {1} {2}.", "{0} has {2} {1}."),
        {"Er": "He", "Sie": "She", "Der Arzt": "The doctor"},
        {"das Auto": "the car", "den Wagen": "the car", "die Autos": "the car", "das Buch": "the book"},
        {"gekauft": "bought", "erworben": "bought", "gefunden": "found", "gesucht": "sought"},
    ),
    "ru": (
        ("{0} {2} {1}.", "{0} {2} {1}."),
        {"Он": "He", "Учитель": "The teacher", "Врач": "The doctor"},
        {"машину": "the car", "автомобиль": "the car", "книгу": "the book", "дом": "the house"},
        {"купил": "bought", "купит": "bought", "приобрёл": "bought", "нашёл": "found", "видел": "saw"},
    ),
    "zh": (
        ("{0}{2}了{1}。", "{0} {2} {1}."),
        {"我们的老师": "Our teacher", "那个医生": "That doctor", "他们的朋友": "Their friend"},
        {"汽车": "the car", "轿车": "the car", "房子": "the house", "礼物": "the gift"},
        {"购买": "bought", "采购": "bought", "发现": "found", "選擇": "chose"},
    ),
}


def corpus_of(lang, folder):
    frames, *slots = CORPORA[lang]
    filled = list(itertools.product(*(slot.items() for slot in slots)))
    files = []
    for side, (code, frame) in enumerate(zip((lang, "en"), frames)):
        sentences = [frame.format(*(pair[side] for pair in pairs)) for pairs in filled]
        files.append(write_lines(folder / f"c.{code}", sentences))
    return files


def build(lang, folder, corpus=None, **options):
    options |= {"db": folder / "x.ppdb", "work_dir": folder / "work", "workers": 1, "method": "statistical"}
    return ppdb.open(ppdb.build(lang, corpus_of(lang, folder) if corpus is None else corpus, **options).path)


def texts(db, phrase, lang):
    return [text for text, _ in db.paraphrases(phrase, None, lang)]


def test_german_answers_in_the_form_of_the_query(tmp_path):
    db = build("de", tmp_path)
    assert texts(db, "gekauft", "de")[0] == "erworben"
    assert texts(db, "kaufte", "de")[0] == "erwarb"
    assert "Wagen" in texts(db, "Auto", "de") and "Autos" not in texts(db, "Auto", "de")
    assert [match.phrase for match in db.find("Sie hat es gekauft.", "de")][-1] == "gekauft"


def test_russian_lists_no_form_of_the_query(tmp_path):
    db = build("ru", tmp_path)
    assert texts(db, "купить", "ru") == ["приобрести"]
    assert texts(db, "купила", "ru") == ["приобрела"]
    assert texts(db, "приобрел", "ru") == texts(db, "приобрёл", "ru") == ["купил"]


def test_raw_chinese_is_segmented_and_both_spellings_are_one_word(tmp_path):
    db = build("zh", tmp_path)
    assert texts(db, "汽车", "zh")[0] == "轿车"
    assert texts(db, "汽車", "zh")[0] == "轎車"
    sentences = (tmp_path / "c.zh").read_text("utf-8").replace("選擇", "选择").split("。\n")
    assert max(len(phrase) for phrase in db.phrases("zh") if simplified(phrase) not in sentences) < 8


@pytest.fixture
def no_jieba(monkeypatch):
    find_spec = extras.find_spec
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "jieba" else find_spec(name))
    monkeypatch.setattr(language("zh"), "has_segmenter", False)


@pytest.mark.parametrize("more", [[], ["--dry-run"]])
def test_raw_chinese_without_its_segmenter_is_refused(no_jieba, refused, tmp_path, more):
    options = ["--method", "statistical", "--workers", 1, "--db", tmp_path / "x.ppdb", *more]
    assert "[zh]" in refused("build", "--lang", "zh", *corpus_of("zh", tmp_path), *options)


def test_spaced_chinese_needs_no_segmenter(tmp_path, request):
    chinese, english = corpus_of("zh", tmp_path)
    write_lines(chinese, [" ".join(language("zh").tokenize(line).words) for line in chinese.read_text("utf-8").split()])
    request.getfixturevalue("no_jieba")
    assert texts(build("zh", tmp_path, [chinese, english]), "汽车", "zh")[0] == "轿车"


def test_a_language_that_the_starter_lacks_points_to_corpora(refused):
    assert "ppdb corpora --lang ko" in refused("build", "--lang", "ko", "--method", "statistical")


def test_a_paraphrase_with_no_such_form_is_marked_as_a_lemma(tmp_path):
    terms = write_lines(tmp_path / "terms.tsv", ["kaufen\tto buy", "schnappsen\tto buy"])
    db = build("de", tmp_path, dictionaries=terms)
    marks = {one.text: one.is_lemma for one in db.details("kaufte", None, "de", min_score=0)}
    assert marks["erwarb"] is False and marks["schnappsen"] is True


def test_a_word_keeps_its_own_list_though_it_is_also_a_form_of_another(tmp_path):
    terms = ["sagen\tto say", "äußern\tto say", "Sage\tlegend", "Legende\tlegend"]
    db = build("de", tmp_path, dictionaries=write_lines(tmp_path / "terms.tsv", terms))
    assert {"äußern", "Legenden"} <= set(texts(db, "sagen", "de"))


@pytest.mark.parametrize(
    "verb, participle",
    [("sagen", "gesagt"), ("brauchen", "gebraucht"), ("gehen", "gegangen"), ("bestellen", "bestellt")],
)
def test_german_participles(verb, participle):
    assert language("de").forms(verb, tags.VERB)["participle"] == participle
