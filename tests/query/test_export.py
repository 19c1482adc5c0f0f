import csv
import json
import shutil

import pyarrow.parquet as pq
import pytest

import ppdb
from benchmarks.search import JARS, search
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests.samples import write_lines

needs_lucene = pytest.mark.skipif(
    len(JARS) < 3 or not shutil.which("java"), reason="needs a JDK and Debian's liblucene8-java"
)
AWKWARD = ["=1+1", "'=x", "@a", "-b", "a ||| b", "x, y", "p => q", "back\\slash", "#hash", "[np,1]", '"q"']


@pytest.fixture
def awkward(tmp_path):
    records = [
        pack(text, 1, [Listed(other, 0.5) for other in sorted(AWKWARD) if other != text]) for text in sorted(AWKWARD)
    ]
    write_store(tmp_path / "awkward.ppdb", {}, {"en": Contents(records)})
    return ppdb.open(tmp_path / "awkward.ppdb")


def pairs(db, lang="en"):
    return {(phrase, *item) for phrase in db.phrases(lang) for item in db.paraphrases(phrase, None, lang, min_score=0)}


@pytest.mark.parametrize("style", ["tsv", "csv", "jsonl", "parquet", "ehimer", "ppdb"])
def test_export_and_import_keep_pairs_and_scores(tmp_path, db, awkward, style):
    for source, lang in ((db, "en"), (db, "ja"), (awkward, "en")):
        assert ppdb.export(source, tmp_path / "out.xz", style, lang=lang) == len(pairs(source, lang))
        again = ppdb.open(ppdb.import_file(tmp_path / "out.xz", tmp_path / "again.ppdb", lang=lang, force=True).path)
        assert pairs(again, lang) == pairs(source, lang)


def test_no_cell_is_a_formula(tmp_path, awkward):
    ppdb.export(awkward, tmp_path / "out")
    assert not [
        cell
        for cell in (tmp_path / "out").read_text().replace("\n", "\t").split("\t")
        if cell.startswith(tuple('=+-@"'))
    ]


def test_json_lines_and_parquet_hold_the_same_rows_and_parquet_the_credits(tmp_path, db):
    ppdb.export(db, tmp_path / "a", "jsonl")
    ppdb.export(db, tmp_path / "b", "parquet")
    table = pq.read_table(tmp_path / "b")
    assert table.to_pylist() == list(map(json.loads, (tmp_path / "a").read_text("utf-8").splitlines()))
    assert len(table) == len(pairs(db)) + len(pairs(db, "ja")) and b"JMdict" in table.schema.metadata[b"credits"]


def test_the_filters(run, refused, built, tmp_path):
    known = write_lines(tmp_path / "known", ["Creepy", "spooky", "車"])
    lines = run("export", "--db", built, "--lang", "en", "-k", 1, "--vocabulary", known).stdout.splitlines()
    assert [line.split("\t")[:3] for line in lines] == [["en", "creepy", "spooky"], ["en", "spooky", "creepy"]]
    assert run("export", "--db", built, "--min-score", 1).stdout == ""
    assert "--lang" in refused("export", "--db", built, "--format", "solr")
    assert "is a database" in refused("export", "--db", built, "-o", built)


def test_nlpaug_reads_the_ppdb_format(tmp_path, db):
    from nlpaug.model.word_dict import Ppdb

    ppdb.export(db, tmp_path / "out", "ppdb", lang="en")
    theirs = Ppdb(tmp_path / "out")
    for word in ("car", "big", "bought"):
        assert set(theirs.predict(word)) == {text for text, _ in db.paraphrases(word, None) if " " not in text} != set()


def imported(folder, lang, rows):
    """As mined pairs, from a research database."""
    path = write_lines(folder / f"{lang}.txt", [f"{phrase} ||| {other} ||| {score}" for phrase, other, score in rows])
    return ppdb.open(ppdb.import_file(path, folder / f"{lang}.ppdb", lang=lang).path)


def own(folder, lang, pairs):
    """As the user's own pairs, from a table."""
    path = write_lines(folder / "own.tsv", [f"{lang}\t{phrase}\t{other}\t0.9" for phrase, other in pairs])
    return ppdb.import_file(path, folder / "own.ppdb").path


ENGLISH = [
    ("car", "automobile", 0.9),
    ("car", "motor vehicle", 0.6),
    ("car", "wagon", 0.5),
    ("car", "the car", 0.5),
    ("automobile", "car", 0.8),
    ("wagon", "cart", 0.8),
    ("10", "hilt", 0.9),
    ("dozen", "twelve", 0.9),
    ("the", "that", 0.9),
    ("comma", ",", 0.9),
]
JAPANESE = [
    ("車", "自動車", 0.9),
    ("~", "チルダ", 0.9),
    ("関西国際空港", "関空", 0.9),
    ("について", "に関して", 0.9),
    ("十", "一〇", 0.9),
]


def rules(db, folder, **options):
    ppdb.export(db, folder / "rules", "solr", **options)
    return (folder / "rules").read_text("utf-8").splitlines()


def test_synonyms_leave_out_function_words_numbers_and_symbols(tmp_path, awkward):
    assert rules(imported(tmp_path, "en", ENGLISH), tmp_path, k=2) == [
        "automobile => automobile, car",
        "car => car, automobile, motor vehicle",
        "wagon => wagon, cart",
    ]
    assert rules(imported(tmp_path, "ja", JAPANESE), tmp_path) == [
        "車 => 車, 自動車",
        "関西国際空港 => 関西国際空港, 関空",
    ]
    assert rules(awkward, tmp_path) == []


def test_mutual_pairs_and_weights(tmp_path, refused):
    db = imported(tmp_path, "en", ENGLISH)
    assert rules(db, tmp_path, mutual=True, weights=True) == [
        "automobile => automobile, car|0.640",
        "car => car, automobile|0.810",
    ]
    assert "only Solr" in refused("export", "--db", db.info()["path"], "--format", "elasticsearch", "--weights")


@needs_lucene
@pytest.mark.parametrize(
    "lang, rows, query, documents",
    [
        ("en", ENGLISH, "the Car", ["a red car", "a red automobile", "a red rose"]),
        ("ja", JAPANESE, "車", ["赤い車", "赤い自動車", "赤い花"]),
    ],
)
def test_lucene_finds_a_synonym_under_the_documented_analysers(tmp_path, lang, rows, query, documents):
    db = imported(tmp_path, lang, rows)
    files = {"plain": False, "weighted": True} if lang == "en" else {"plain": False}
    for name, weights in files.items():
        ppdb.export(db, tmp_path / name, "solr", weights=weights)
    found = search(lang, tmp_path, dict(zip("abc", documents)), {"query": query}, files)
    assert found == {name: {"query": ["a", "b"]} for name in files}


SHOP = [("diy", "do it yourself"), ("can", "tin"), ("ps5", "playstation 5"), ("c++", "cpp"), ("#1", "a, b => c\\d")]
UNLOADABLE = [("and", "&"), ("++", "increment")]


def test_the_users_own_pairs_are_all_rules_unless_the_engine_cannot_load_them(tmp_path, run):
    result = run("export", "--db", own(tmp_path, "en", SHOP + UNLOADABLE), "--format", "solr")
    assert result.stdout.splitlines() == [
        r"\#1 => \#1, a\, b \=> c\\d",
        "c++ => c++, cpp",
        "can => can, tin",
        "diy => diy, do it yourself",
        "ps5 => ps5, playstation 5",
    ]
    assert "2 left out: the engine can't load" in result.stderr


def test_mined_pairs_that_are_no_rules_are_counted_even_after_a_full_export(tmp_path, run):
    ppdb.export(imported(tmp_path, "en", ENGLISH), tmp_path / "all.jsonl")
    again = ppdb.import_file(tmp_path / "all.jsonl", tmp_path / "again.ppdb").path
    for path in (tmp_path / "en.ppdb", again):
        assert "5 left out: a phrase has a function word" in run("export", "--db", path, "--format", "solr").stderr


@needs_lucene
@pytest.mark.parametrize("lang", ["en", "ja"])
def test_lucene_loads_the_users_own_pairs(tmp_path, lang):
    odd = [("tv", text) for text in [*AWKWARD, "a|b", "~", "★", "ジョン・スミス", "(株)", "🙂", "x" * 300]]
    db = ppdb.open(own(tmp_path, lang, SHOP + UNLOADABLE + odd))
    files = {"plain": False, "weighted": True} if lang == "en" else {"plain": False}
    for name, weights in files.items():
        ppdb.export(db, tmp_path / name, "solr", weights=weights)
    found = search(lang, tmp_path, {"a": "playstation 5", "b": "sofa"}, {"query": "ps5"}, files)
    assert found == {name: {"query": ["a"]} for name in files}


def test_a_csv_name_gives_csv_that_imports(tmp_path, awkward):
    ppdb.export(awkward, tmp_path / "out.csv")
    with open(tmp_path / "out.csv", newline="") as file:
        rows = list(csv.reader(file))
    assert {len(row) for row in rows} == {4} and ["en", "x, y", "'=1+1", "0.5"] in rows
    assert pairs(ppdb.open(ppdb.import_file(tmp_path / "out.csv", tmp_path / "x.ppdb").path)) == pairs(awkward)


@pytest.mark.parametrize("more", [[], ["--one-line"]])
def test_no_cell_of_a_lookup_is_a_formula(awkward, run, more):
    words = ["query", "--db", awkward.info()["path"], "--format", "tsv", *more]
    cells = run(*words, input="=1+1\n@a\n").stdout.replace("\n", "\t").split("\t")
    assert "'=1+1" in cells and not [cell for cell in cells if cell.startswith(tuple('=+-@"'))]
