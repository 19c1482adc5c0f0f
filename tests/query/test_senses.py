"""`--senses`, `--simpler`, and the other things that format 3 stores."""

import json
import random

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

import ppdb
from ppdb.builders.rank.senses import group
from tests.ppdb.test_released_formats import unpacked
from tests.samples import write_lines

GLOSSARY = {"銀行": ["bank", "lender", "depository"], "土手": ["bank", "embankment", "levee"]}


@pytest.fixture(scope="module")
def path(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("senses")
    terms = write_lines(folder / "terms.tsv", [f"{ja}\t{en}" for ja, texts in GLOSSARY.items() for en in texts])
    more = [write_lines(folder / f"more.{lang}", lines) for lang, lines in _more_cars().items()]
    options = {"db": folder / "x.ppdb", "work_dir": folder / "work", "workers": 1}
    return ppdb.build("ja", [*corpus, *more], dictionaries=terms, method="statistical", **options).path


def _more_cars():
    """So that "car" is more frequent than "automobile"."""
    return {
        "ja": [f"彼は車を{n}回買った。" for n in range(60)],
        "en": [f"He bought the car {n} times." for n in range(60)],
    }


def test_a_list_is_grouped_by_its_pivots(path):
    senses = ppdb.open(path).senses("bank")
    assert {sense.pivots: {item.text for item in sense.paraphrases} for sense in senses} == {
        ("銀行",): {"lender", "depository"},
        ("土手",): {"embankment", "levee"},
    }
    assert [{item.sense for item in sense.paraphrases} for sense in senses] == [{1}, {2}]


def test_the_command_shows_senses_in_every_format(run, path):
    table = run("query", "bank", "--senses", "--db", path).stdout
    assert (table.count("銀行"), table.count("土手"), len(table.splitlines())) == (1, 1, 4)
    rows = run("query", "--senses", "--format", "tsv", "--db", path, input="bank\n").stdout.splitlines()
    assert [row.split("\t")[3] for row in rows] == list("1122")
    record = json.loads(run("query", "bank", "--senses", "--format", "jsonl", "--db", path).stdout.splitlines()[0])
    assert record["paraphrase"] in GLOSSARY[record["sense_pivots"][0]] and record["sense"] == 1


@pytest.mark.parametrize("phrase, easier", [("automobile", "car"), ("automobiles", "cars")])
def test_simpler_keeps_only_what_is_more_frequent(run, path, phrase, easier):
    db = ppdb.open(path)
    assert [item.text for item in db.paraphrases(phrase, simpler=True)] == [easier]
    assert db.paraphrases(easier) and not db.paraphrases(easier, simpler=True)
    assert db.details(phrase)[0].frequency > db.details(easier)[0].frequency > 0
    assert "is simpler" in run("query", easier, "--simpler", "--db", path).stderr


@pytest.mark.parametrize("option", ["--senses", "--simpler"])
def test_a_file_that_lacks_the_data_says_what_to_do(refused, tmp_path, option):
    for number in (1, 2):
        (tmp_path / str(number)).mkdir()
        assert "rebuild" in refused("query", "car", option, "--db", unpacked(tmp_path / str(number), number))
    imported = ppdb.import_file(write_lines(tmp_path / "p.tsv", ["en\tcar\tauto\t0.5"]), tmp_path / "p.ppdb").path
    assert "was imported" in refused("query", "car", option, "--db", imported)
    best = ppdb.open(imported).details("car")[0]
    assert (best.sense, best.frequency) == (None, None)


def test_explain_shows_the_sentence_in_the_pivot_language(run, built, db, tmp_path):
    for phrase, paraphrase in (("car", "automobile"), ("車", "自動車")):
        for example in ppdb.explain(db, phrase, paraphrase).examples:
            assert len(example.translations) == (1 if example.kind == "translation" else 2)
            assert all(example.pivot in translation for translation in example.translations)
    assert "車を" in run("explain", "car", "automobile", "--db", built).stdout
    assert "rebuild" in run("explain", "car", "automobile", "--db", unpacked(tmp_path, 2)).stderr


@pytest.mark.parametrize("seed", range(20))
def test_grouping_is_scipys_average_linkage(seed):
    chance = np.random.default_rng(seed)
    size, least = random.Random(seed).randint(2, 12), chance.random()
    distances = chance.random(size * (size - 1) // 2)
    ours, theirs = (
        group(1 - squareform(distances), least),
        fcluster(linkage(distances, "average"), 1 - least, "distance"),
    )
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()
