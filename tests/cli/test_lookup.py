import json

from tests import samples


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
