"""The default list and the long one, entailment labels and opposites, and final punctuation."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppdb
from ppdb import tags
from ppdb.store.cut import Cut
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests import samples
from tests.builders.dictionary_samples import wordnet_files
from tests.ppdb.test_released_formats import unpacked

LISTS = {
    "car": [
        Listed("automobile", 0.9, tags.EQUIVALENCE),
        Listed("auto", 0.6),
        Listed("vehicle", 0.3, tags.ENTAILMENTS["ForwardEntailment"]),
    ],
    "etc.": [Listed("and so on", 0.8)],
    "noon": [Listed("midnight", 0.1)],
}


def stored(path, **meta):
    records = [pack(phrase, 1, listed) for phrase, listed in LISTS.items()]
    write_store(path, {"signature": "", "sources": [], "corpora": [], **meta}, {"en": Contents(records)})
    return path


@pytest.fixture
def cut(tmp_path):
    return stored(tmp_path / "cut.ppdb", cut=Cut(0.25, 0.4)._asdict())


def texts(listed):
    return [item.text for item in listed]


@given(st.lists(st.floats(0, 1)), st.floats(0, 1), st.floats(0, 1))
def test_the_cut_shows_what_reaches_its_floor_and_is_within_its_margin(scores, floor, margin):
    scores.sort(reverse=True)
    assert Cut(floor, margin).length(scores) == sum(one >= floor and one >= scores[0] - margin for one in scores)


def test_a_lookup_with_no_filters_chooses_as_one_with_them_does(tmp_path):
    chance, lists = random.Random(0), {}
    for n in range(200):
        scores = sorted((chance.randrange(21) / 20 for _ in range(chance.randint(1, 15))), reverse=True)
        lists[f"{n:03}"] = [Listed(str(m), one, chance.choice([0, 1, tags.ON_REQUEST])) for m, one in enumerate(scores)]
    for number, meta in enumerate([{}, {"cut": Cut(0.25, 0.4)._asdict()}]):
        records = [pack(phrase, 1, listed) for phrase, listed in lists.items()]
        write_store(tmp_path / f"{number}.ppdb", meta, {"en": Contents(records)})
        db = ppdb.open(tmp_path / f"{number}.ppdb")
        for k in (0, 1, 3, 10, None):
            assert db.paraphrases_many(lists, k) == db.paraphrases_many(lists, k, all_registers=False)


def test_every_kind_of_lookup_ends_at_the_cut_unless_asked(cut):
    db = ppdb.open(cut)
    for lookup in (db.paraphrases, db.details):
        for phrase in ("car", "Car"):
            assert texts(lookup(phrase)) == texts(lookup(phrase, all_registers=True)) == ["automobile", "auto"]
        assert texts(lookup("car", min_score=0)) == ["automobile", "auto", "vehicle"]
        assert texts(lookup("car", entailment=["ForwardEntailment"])) == ["vehicle"]
    assert sorted(texts(db.sample("car", 5, seed=0))) == ["auto", "automobile"]
    assert db.paraphrases("noon") == [] and "noon" in db


def test_export_eval_and_explain_get_the_long_list(cut, tmp_path):
    db, gold = ppdb.open(cut), samples.write_lines(tmp_path / "gold.tsv", ["car\tvehicle"])
    assert ppdb.export(db, tmp_path / "pairs.tsv") == 5
    assert ppdb.evaluate_paraphrases(db, gold).measures["mrr"].value == pytest.approx(1 / 3)
    assert ppdb.explain(db, "car", "vehicle").rank == 3


def test_the_command_says_what_it_held_back(run, cut):
    result = run("query", "car", "--db", cut)
    assert len(result.stdout.splitlines()) == 2 and "held back 1 more" in result.stderr
    for options in (["-k", 2], ["--min-score", 0]):
        assert run("query", "car", "--db", cut, *options).stderr == ""
    result = run("query", "noon", "--db", cut)
    assert (result.exit_code, result.stdout) == (1, "") and "--min-score 0 shows it" in result.stderr
    assert "0.25" in run("info", "--db", cut).stdout


def test_a_file_with_no_cut_shows_its_whole_lists(run, tmp_path):
    assert len(ppdb.open(stored(tmp_path / "whole.ppdb")).paraphrases("car")) == 3
    result = run("query", "car", "--entailment", "Exclusion", "--db", unpacked(tmp_path, 3))
    assert result.exit_code == 1 and "no entailment labels; rebuild" in result.stderr


def test_only_a_build_with_probabilities_stores_a_cut(db, tmp_path):
    ppdb.export(db, tmp_path / "pairs.tsv")
    imported = ppdb.open(ppdb.import_file(tmp_path / "pairs.tsv", tmp_path / "imported.ppdb").path)
    assert "cut" in db.info() and "cut" not in imported.info()


@pytest.mark.parametrize("typed", ["car.", "Car?", "car !", "car…", "car。", "¿car?", "car?!", "car,"])
def test_final_punctuation_causes_no_miss(cut, typed):
    assert texts(ppdb.open(cut).paraphrases(typed)) == ["automobile", "auto"]


def test_an_abbreviation_keeps_its_full_stop_and_punctuation_alone_is_a_miss(cut):
    db = ppdb.open(cut)
    assert texts(db.paraphrases("etc.")) == texts(db.paraphrases("etc.?")) == ["and so on"]
    assert db.paraphrases("?!") == []


def test_sentences_that_share_a_translation_are_entries(db):
    translations = {}
    for japanese, english in samples.sentence_pairs():
        translations.setdefault(japanese, set()).add(english)
    twins = [some for some in translations.values() if len(some) > 1]
    answered = [(one, some) for some in twins for one in some if db.paraphrases(one)]
    assert len(answered) > len(twins)
    for sentence, _ in answered:
        best = db.details(sentence)[0]
        assert best.pivots[0] in translations and not best.text.endswith(".")
        assert f"{best.text}.".capitalize() in translations[best.pivots[0]]


@pytest.fixture(scope="module")
def with_wordnet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordnet")
    (folder / "wordnet").mkdir()
    for name, text in wordnet_files().items():
        (folder / "wordnet" / name).write_text(text)
    # The two opposites share a translation, as they often do in a corpus.
    terms = samples.write_lines(folder / "terms.tsv", ["大小\tbig", "大小\tlittle", "大きい\tbig", "大きい\tlarge"])
    options = {"db": folder / "x.ppdb", "work_dir": folder / "work", "workers": 1, "method": "statistical"}
    corpus = samples.write_corpus(folder)
    return ppdb.open(ppdb.build("ja", corpus, dictionaries=[folder / "wordnet", terms], **options).path)


def test_an_opposite_is_found_by_its_label_and_is_in_no_other_list(with_wordnet, tmp_path):
    opposites = with_wordnet.details("big", entailment=["Exclusion"])
    assert "little" in texts(opposites) and {(one.score, one.entailment) for one in opposites} == {(0, "Exclusion")}
    assert "smaller" in texts(with_wordnet.paraphrases("bigger", entailment=["Exclusion"]))
    assert {"little", "small"}.isdisjoint(texts(with_wordnet.paraphrases("big", None, min_score=0, all_registers=True)))
    ppdb.export(with_wordnet, tmp_path / "pairs.tsv")
    assert "\tbig\tlittle\t" not in (tmp_path / "pairs.tsv").read_text("utf-8")
    assert ppdb.verify(with_wordnet.info()["path"]).sha256


def test_a_sure_paraphrase_is_labelled_as_equivalent(with_wordnet):
    assert texts(with_wordnet.paraphrases("big", entailment=["Equivalence"]))[0] == "large"
