import json

import pytest

import ppdb
from ppdb import extras
from tests import samples
from tests.ppdb.test_released_formats import unpacked


def test_the_three_formats_agree(run, built):
    table, tsv, jsonl = (
        run("query", "Creepy", "-k", 2, "--db", built, "--format", name).stdout.splitlines()
        for name in ("table", "tsv", "jsonl")
    )
    records = list(map(json.loads, jsonl))
    assert {record["paraphrase"] for record in records} == {"weird", "spooky"}
    assert tsv == [f"Creepy\t{record['paraphrase']}\t{record['score']:g}" for record in records]
    assert [line.split()[:2] for line in table] == [[str(n), r["paraphrase"]] for n, r in enumerate(records, 1)]


def test_a_miss_exits_1_and_suggests(run, built):
    result = run("query", "crepy", "--db", built)
    assert (result.exit_code, result.stdout) == (1, "") and "near entries: creepy" in result.stderr
    assert "filters" in run("query", "car", "--pos", "adverb", "--db", built).stderr


def test_on_standard_input_a_miss_is_no_failure(run, built):
    result = run("query", "-k", 1, "--format", "tsv", "--db", built, input="car\nzzz\n\n車\r\n")
    assert result.exit_code == 0
    assert [line.split("\t")[:2] for line in result.stdout.splitlines()] == [["car", "automobile"], ["車", "自動車"]]


def test_with_no_database_the_error_gives_the_build_command(refused, tmp_path):
    assert "ppdb build --lang ja" in refused("query", "creepy")
    assert "ppdb build --lang ja" in refused("info", "--db", tmp_path / "none.ppdb")


def test_info(run, built, db):
    info = json.loads(run("info", "--db", built, "--format", "jsonl").stdout)
    assert info["languages"]["en"]["phrases"] == len(list(db.phrases("en")))
    assert f"ja-en: {len(set(samples.sentence_pairs()))} pairs" in run("info", "--db", built).stdout


UNLABELLED = {
    "tsv": "en\tcar\tauto\t0.5",
    "ppdb": "[NN] ||| car ||| auto ||| p(e|f)=1 ||| 0-0",
}


@pytest.mark.parametrize("kind", [1, 2, 3, *UNLABELLED])
def test_a_file_with_no_entailment_labels_says_so_once(tmp_path, run, kind):
    if kind in UNLABELLED:
        path = ppdb.import_file(samples.write_lines(tmp_path / "in", [UNLABELLED[kind]]), tmp_path / "x.ppdb").path
    else:
        path = unpacked(tmp_path, kind)
    for words in (["query", "car"], ["query", "--format", "jsonl"], ["export"]):
        result = run(*words, "--entailment", "Equivalence", "--db", path, input="car\nbig\n")
        assert result.stderr.count("has no entailment labels") == 1 and "loosen" not in result.stderr


def test_a_file_with_labels_blames_the_filter(tmp_path, run, built):
    labelled = samples.write_lines(tmp_path / "in", [UNLABELLED["ppdb"] + " ||| Equivalence"])
    for path in (built, ppdb.import_file(labelled, tmp_path / "x.ppdb").path):
        assert "loosen" in run("query", "car", "--entailment", "Exclusion", "--db", path).stderr


def test_a_lines_second_column_is_its_context(run, built):
    words = ["query", "--db", built, "--format", "tsv"]
    sentence = "She parked the car outside."
    ranked, listed = run(*words, "car", "--context", sentence).stdout, run(*words, "car").stdout
    result = run(*words, input=f"car\t{sentence}\ncar\t17\ncar\tcarpet\n")
    assert ranked != listed and result.stdout == ranked + listed + listed
    assert result.stderr.count("second column is ignored") == 1


def test_without_the_model_a_second_column_costs_no_answer(run, built, monkeypatch):
    monkeypatch.setitem(extras._MODULES, "neural", ("not_installed",))
    result = run("query", "--db", built, "--format", "tsv", "-k", 1, input="car\tMy car.\n" * 2)
    assert result.stdout.count("automobile") == 2 and result.stderr.count("'neural' extra") == 1
