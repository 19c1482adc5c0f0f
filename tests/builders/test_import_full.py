"""A JSON Lines or Parquet export, edited and imported again."""

import json

import msgpack
import pytest

import ppdb
from ppdb import tags
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests import samples
from tests.ppdb.test_released_formats import unpacked
from tests.samples import write_lines

ROW = {"lang": "en", "phrase": "car", "paraphrase": "auto", "score": 0.5}


def again(db, path):
    ppdb.export(db, path, all_registers=True)
    return ppdb.open(ppdb.import_file(path, path.with_name("again.ppdb")).path)


def answers(db, **filters):
    return {(lang, text): db.details(text, None, lang, **filters) for lang in db.languages for text in db.phrases(lang)}


@pytest.mark.parametrize("name", ["pairs.jsonl.gz", "pairs.parquet"])
def test_a_built_database_answers_and_augments_as_before(tmp_path, db, name):
    copy = again(db, tmp_path / name)
    for filters in ({}, {"min_score": 0, "all_registers": True}, {"simpler": True}):
        assert answers(copy, **filters) == answers(db, **filters)
    sentences = [side for pair in samples.sentence_pairs()[::20] for side in pair]
    rewritten = [list(map(ppdb.Augmenter(one, rate=1), sentences)) for one in (db, copy)]
    assert rewritten[0] == rewritten[1] != sentences
    assert copy.info()["sources"][:-1] == [source for source in db.info()["sources"] if source["credit"]]


@pytest.fixture
def tagged(tmp_path):
    """It has each thing that the sample corpus is too small to give."""
    listed = [
        Listed("large", 0.9, tags.ADJECTIVE | tags.EQUIVALENCE, sense=1, frequency=9),
        Listed("great", 0.9, tags.ADJECTIVE | tags.LEMMA, sense=2, frequency=90, pivots=["groß, sehr"]),
        Listed("mickle", 0.8, tags.ARCHAIC | tags.ON_REQUEST, sense=1),
        Listed("vast", 0.1, tags.ENTAILMENTS["ReverseEntailment"], sense=1),
    ]
    opposites = msgpack.packb([["small"], [tags.ADJECTIVE | tags.EXCLUSION], [7]])
    source = {"name": "x", "sha256": "0", "credit": "Us", "licence": "Ours", "terms": "Research only.\nNo warranty."}
    meta = {"method": "best", "cut": {"floor": 0.3, "margin": 0.4}, "sources": [source], "corpora": []}
    write_store(
        tmp_path / "tagged.ppdb", meta, {"en": Contents([pack("big", 50, listed)._replace(opposites=opposites)])}
    )
    return ppdb.open(tmp_path / "tagged.ppdb")


@pytest.mark.parametrize("name", ["pairs.jsonl", "pairs.parquet"])
def test_the_cut_ties_registers_opposites_and_terms_are_kept(tmp_path, tagged, name):
    copy = again(tagged, tmp_path / name)
    assert [text for text, _ in copy.paraphrases("big")] == ["large", "great"]
    assert copy.paraphrases("big", entailment=["Exclusion"]) == [("small", 0)]
    for filters in ({"min_score": 0, "all_registers": True}, {"entailment": list(tags.ENTAILMENTS)}, {"simpler": True}):
        assert answers(copy, **filters) == answers(tagged, **filters)
    assert copy.info()["sources"][0] == tagged.info()["sources"][0]


def test_rows_can_be_deleted_and_added(tmp_path, tagged, run):
    exported = run("export", "--db", tagged.info()["path"], "--format", "jsonl")
    assert "1 left out: archaic" in exported.stderr
    first, _, *rest = exported.stdout.splitlines()
    added = json.dumps(ROW | {"phrase": "Big", "paraphrase": "huge", "score": 1})
    result = run("import", "-", "--db", tmp_path / "x.ppdb", input="\n".join([added, *rest, first]))
    assert "warning" not in result.stderr
    assert ppdb.open(tmp_path / "x.ppdb").paraphrases("big") == [("huge", 1), ("large", 0.9)]
    result = run("import", "-", "--db", tmp_path / "y.ppdb", input="\n".join(rest))
    assert "the credits and the cut" in result.stderr


def test_a_bare_table_says_what_it_lacks(tmp_path, built, run):
    exported = run("export", "--db", built, "-o", tmp_path / "x.tsv")
    imported = run("import", tmp_path / "x.tsv", "--db", tmp_path / "x.ppdb")
    for result in (exported, imported):
        assert "no tags, frequencies, senses or credits" in result.stderr and "--format jsonl" in result.stderr


@pytest.mark.parametrize("number", [1, 2])
def test_an_older_format_keeps_its_lists_and_claims_no_senses(tmp_path, number):
    old = ppdb.open(unpacked(tmp_path, number))
    with pytest.warns(UserWarning, match="has no senses"):
        copy = again(old, tmp_path / "pairs.jsonl")
    assert answers(copy, all_registers=True) == answers(old, all_registers=True)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"score": None}, 'no "score"'),
        ({"score": "0.5"}, "where a probability belongs"),
        ({"pos": ["nuon"]}, "'nuon' is not a part of speech"),
        ({"pos": "noun"}, '"pos" is not a list'),
        ({"frequency": 1e300}, '"frequency" has'),
        ({"paraphrase": "\ud83d"}, "where text belongs"),
        ({"database": '{"cut": {"floor": "low", "margin": 1}}'}, '"database" is not'),
        ({"database": '{"sources": [{}]}'}, '"database" is not'),
    ],
)
def test_a_bad_edit_is_refused_with_its_line(tmp_path, refused, change, cause):
    path = write_lines(tmp_path / "x.jsonl", [json.dumps(ROW), json.dumps(ROW | change)])
    message = refused("import", path, "--db", tmp_path / "x.ppdb")
    assert "line 2" in message and cause in message


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_refused_by_name(tmp_path, refused, indent):
    path = write_lines(tmp_path / "x.json", [json.dumps([ROW], indent=indent)])
    assert "is a JSON array" in refused("import", path, "--db", tmp_path / "x.ppdb")
