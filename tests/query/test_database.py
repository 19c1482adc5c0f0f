import pytest

import ppdb
from ppdb import catalog
from ppdb.store.writer import Contents, Listed, pack, write_store


def write(name, **languages):
    """A database in the data folder; each language maps a phrase to its weight and its one paraphrase."""
    path = catalog.data_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    catalog.reserve(path)
    records = {
        lang: Contents(
            [pack(phrase, weight, [Listed(text, 0.5)]) for phrase, (weight, text) in sorted(entries.items())]
        )
        for lang, entries in languages.items()
    }
    write_store(path, {}, records)
    return path


def test_k_and_min_score_cut_the_list(db):
    listed = db.paraphrases("creepy", k=None)
    assert {item.text for item in listed[:2]} == {"weird", "spooky"} and type(listed[0]) is ppdb.Paraphrase
    assert db.paraphrases("creepy", k=1) == listed[:1] == db.paraphrases("creepy", min_score=listed[0].score)
    assert db.paraphrases("creepy", k=0) == []
    assert [item[:2] for item in db.details("creepy", None)] == listed


@pytest.mark.parametrize("phrase", ["", " ", "zzz", "x" * 100_000, "\udcff", "\0", "未知語"], ids=range(7))
def test_a_miss_is_an_empty_list(db, phrase):
    assert db.paraphrases(phrase) == db.details(phrase) == []


def test_bad_arguments_raise_our_errors(db):
    for arguments in (
        {"phrase": b"car"},
        {"k": -1},
        {"k": 2.5},
        {"pos": "gerund"},
        {"lang": "de"},
        {"lang": "English"},
    ):
        with pytest.raises(ppdb.Error):
            db.paraphrases(**{"phrase": "car", **arguments})


def test_closing_one_leaves_another_open(built, db):
    with ppdb.open(built) as other:
        assert other.paraphrases("car")
    with pytest.raises(ppdb.DatabaseError, match="closed"):
        other.paraphrases("car")
    assert db.paraphrases("car")


def test_near_entries(db):
    assert db.suggest("crepy")[0] == "creepy" and db.suggest("自動車屋")[0] == "自動車" and db.suggest("qqqq") == []


def test_the_oldest_database_answers_even_after_it_is_rebuilt():
    write("ja-en.ppdb", ja={}, en={"gift": (1, "present")})
    write("de-en.ppdb", de={"gift": (9, "Toxin"), "auto": (1, "Wagen")}, en={"gift": (1, "talent")})
    write("ja-en.ppdb", ja={}, en={"gift": (1, "present")})
    db = ppdb.open()
    assert [db.paraphrases(*query)[0].text for query in (["gift"], ["auto"], ["gift", 1, "de"])] == [
        "present",
        "Wagen",
        "Toxin",
    ]


def test_within_a_file_the_better_attested_language_answers(monkeypatch):
    path = write("x", de={"gift": (2, "Toxin"), "hut": (9, "Mütze")}, en={"gift": (9, "present"), "hut": (2, "cabin")})
    monkeypatch.setenv("PPDB_PATH", str(path))
    assert [ppdb.open().language_of(word) for word in ("gift", "hut")] == ["en", "de"]


def test_it_is_a_collection_of_phrases(db):
    assert "Creepy" in db and "車" in db and "zzz" not in db and 3 not in db
    assert len(db) == len(list(db)) == sum(len(list(db.phrases(lang))) for lang in db.languages)
    assert list(db.phrases("en", "Automobi")) == ["automobile", "automobiles"]
    assert db.paraphrases_many(["car", "zzz"], k=1) == [db.paraphrases("car", 1), []]


def test_sampling_is_seeded_and_follows_the_scores(tmp_path):
    write_store(tmp_path / "x", {}, {"en": Contents([pack("a", 1, [Listed("b", 0.6), Listed("c", 0.2)])])})
    db = ppdb.open(tmp_path / "x")
    draws = [db.sample("a", seed=seed)[0].text for seed in range(1000)]
    assert draws == [db.sample("A", seed=seed)[0].text for seed in range(1000)] and 700 < draws.count("b") < 800
    assert sorted(db.sample("a", 5, seed=0)) == db.paraphrases("a") and db.sample("zzz", seed=0) == []


def test_find_gives_offsets_into_the_raw_text(db):
    text = "She  GAVE\u00a0up the ｃａｒ, not the carpet."
    assert [(text[start:end], phrase) for start, end, phrase in db.find(text)] == [
        ("GAVE\u00a0up", "gave up"),
        ("the ｃａｒ", "the car"),
        ("ｃａｒ", "car"),
    ]
    assert {(2, 5, "自動車"), (4, 5, "車"), (6, 13, "プレゼント")} <= set(db.find("彼は自動車をﾌﾟﾚｾﾞﾝﾄした"))
