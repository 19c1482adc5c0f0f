"""A sense's name, in the phrase's own language."""

import copy
import json
import pickle

import pytest

import ppdb
from ppdb import tags
from ppdb.query.lookup.database import stores_of
from ppdb.query.lookup.senses import named_senses
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests.samples import write_lines


def noun(text, score, sense=0, frequency=10, pivots=()):
    return Listed(text, score, tags.NOUN, pivots=pivots, sense=sense, frequency=frequency)


ENGLISH = {
    "bank": [
        noun("dike", 0.9, 0, 0, ["堤防"]),
        noun("lender", 0.85, 1, 10, ["銀行"]),
        noun("embankment", 0.8, 0, 50, ["堤防"]),
        noun("levee", 0.7, 0, 20, ["堤防"]),
        # No pivots and no frequency, as a user's own pair has.
        noun("Acme Savings", 0.6, 2, 0),
        Listed("finance", 0.25, tags.VERB, sense=1, frequency=900),
        noun("depository", 0.2, 1, 1, ["銀行"]),
    ],
    "suit": [noun("case", 0.9, frequency=100), noun("lawsuit", 0.8), noun("litigation", 0.7)],
    "case": [noun(text, 0.9) for text in ("box", "instance", "example", "crate", "sheath", "suit")],
    "lawsuit": [noun("litigation", 0.9), noun("suit", 0.9)],
    "litigation": [noun("lawsuit", 0.9), noun("suit", 0.9)],
    "sentence": [noun("judgment", 0.9), noun("judgement", 0.8), noun("verdict", 0.7)],
    "hello": [noun("good morning to you", 0.9), noun("I am pleased to see you", 0.8)],
    "sure": [noun("yes", 0.9), noun("of course", 0.8), noun("yes, of course", 0.7, 1)],
}
JAPANESE = {"勝手": [noun("台所", 0.9, 0, 10, ["kitchen"]), noun("わがまま", 0.8, 1), noun("キッチン", 0.7)]}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("names") / "x.ppdb"
    contents = {
        lang: Contents([pack(phrase, 10, lists[phrase]) for phrase in sorted(lists)])
        for lang, lists in (("en", ENGLISH), ("ja", JAPANESE))
    }
    write_store(path, {"signature": "v:0", "method": "statistical", "cut": {"floor": 0.3, "margin": 0.4}}, contents)
    return path


def names(path, phrase, **options):
    return [sense.name for sense in ppdb.open(path).senses(phrase, **options)]


def test_familiar_paraphrases_name_a_sense_and_not_the_first_row(path):
    assert names(path, "bank")[0] == "embankment, levee"


def test_a_word_with_other_senses_loses_to_rarer_ones_without(path):
    assert names(path, "suit") == ["lawsuit, litigation"]


def test_a_lone_row_is_joined_by_a_held_back_paraphrase_of_its_part_of_speech(path):
    assert names(path, "bank")[1] == "lender, depository"
    assert names(path, "bank", k=1) == ["dike, embankment"]


def test_a_caller_can_keep_a_paraphrase_out_of_the_names(path):
    db = ppdb.open(path)
    stores, listed = stores_of(db), db.details("bank")
    assert named_senses(stores, stores.find("bank", "en"), listed, long_list=listed)[1].name == "lender"


def test_a_sense_needs_no_pivots(path):
    sense = ppdb.open(path).senses("bank")[2]
    assert (sense.name, sense.pivots) == ("Acme Savings", ())


def test_an_added_paraphrase_names_its_sense_and_a_blocked_one_names_none(path, tmp_path):
    add = write_lines(tmp_path / "add.tsv", ["bank\ttilt"])
    block = write_lines(tmp_path / "block.tsv", ["bank\tdepository"])
    ppdb.amend(path, add=add, block=block, output=tmp_path / "amended.ppdb", lang="en")
    assert set(names(tmp_path / "amended.ppdb", "bank")) == {"tilt", "embankment, levee", "lender", "Acme Savings"}


def test_a_japanese_phrase_has_japanese_names(path):
    assert names(path, "勝手") == ["台所, キッチン", "わがまま"]


def test_a_name_is_short_and_has_no_second_spelling(path):
    assert names(path, "sentence") == ["judgment, verdict"]
    assert names(path, "hello") == ["good morning to you"]


def test_two_senses_never_have_one_name(path):
    assert names(path, "sure") == ["yes, of course", "yes, of course (2)"]


def test_a_sense_is_still_a_pair_and_a_copy_keeps_its_name(path):
    sense = ppdb.open(path).senses("bank")[0]
    pivots, paraphrases = sense
    assert sense == (pivots, paraphrases) == ppdb.Sense(pivots, paraphrases)
    assert list(sense._asdict()) == ["pivots", "paraphrases"]
    for other in (pickle.loads(pickle.dumps(sense)), copy.deepcopy(sense)):
        assert (other, other.name) == (sense, "embankment, levee")
    assert ppdb.Sense(pivots, paraphrases).name == "dike"


def test_a_table_begins_a_sense_with_its_name_and_ends_it_with_its_pivots(run, path):
    assert run("query", "bank", "--senses", "--db", path).stdout.splitlines() == [
        "embankment, levee    1  dike          0.900  noun  堤防",
        "                     3  embankment    0.800  noun",
        "                     4  levee         0.700  noun",
        "lender, depository   2  lender        0.850  noun  銀行",
        "Acme Savings         5  Acme Savings  0.600  noun",
    ]


def test_json_gains_the_name_and_tsv_keeps_its_columns(run, path):
    words = ["query", "--senses", "-k", 1, "--db", path, "--format"]
    assert run(*words, "tsv", input="bank\nzzz\n").stdout == "bank\tdike\t0.9\t1\t堤防\n"
    record = json.loads(run(*words, "jsonl", input="bank\n").stdout)
    (in_one_line,) = json.loads(run(*words, "jsonl", "--one-line", input="bank\n").stdout)["paraphrases"]
    for fields in (record, in_one_line):
        assert (fields["sense_name"], fields["sense_pivots"]) == ("dike, embankment", ["堤防"])


def test_senses_are_named_in_a_context_and_so_are_the_models_own_words(run, path):
    def named(phrase, sentence):
        output = run("query", phrase, "--senses", "--context", sentence, "--format", "jsonl", "--db", path).stdout
        return {record["paraphrase"]: record["sense_name"] for record in map(json.loads, output.splitlines())}

    assert named("bank", "The river burst its bank.")["dike"] == "embankment, levee"
    proposed = named("begin", "The company will begin the work in May.")
    assert set(proposed["start"].split(", ")) <= set(proposed)
