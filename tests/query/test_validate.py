"""The validator with its real model, and `explain`."""

import json

import pytest

import ppdb


@pytest.fixture(scope="module")
def validator(built):
    return ppdb.Validator(ppdb.open(built))


@pytest.mark.parametrize(
    "phrase, good, bad", [("car", "automobile", "desk"), ("車", "自動車", "時計"), ("house", "residence", "banana")]
)
def test_a_paraphrase_is_supported_and_another_word_in_its_slot_is_not(validator, phrase, good, bad):
    right, wrong = validator.validate_many([(phrase, good), (phrase, bad)])
    assert (right.verdict, wrong.verdict) == ("supported", "unsupported") and 1 > right.score > wrong.score > 0
    assert right.score == pytest.approx(validator.validate(phrase, good).score, abs=1e-3)


def test_examples_are_corpus_pairs_where_there_are_any_and_are_aligned(validator):
    listed, unlisted = (validator.validate("car", other).examples[0] for other in ("automobile", "motor vehicle"))
    assert (listed.kind, unlisted.kind) == ("translation", "substitution")
    assert (listed.a_span, listed.b_span) in [pair[:2] for pair in listed.pairs]
    assert (unlisted.a[slice(*unlisted.a_span)], unlisted.b[slice(*unlisted.b_span)]) == (["car"], ["motor", "vehicle"])


def test_with_no_example_it_says_so_and_still_scores(validator):
    near, far = validator.validate_many([("ocean", "sea"), ("ocean", "pencil")])
    assert (near.verdict, near.examples) == ("no evidence", []) and near.score > 0.5 > far.score


def test_a_context_changes_the_judgement(validator):
    contexts = ["He parked the car outside.", "The last car of the train was empty."]
    first, second = validator.validate_many([("car", "automobile", context) for context in contexts])
    assert first.score != second.score
    assert "parked" in first.examples[0].a and "train" in second.examples[0].a


def test_a_context_that_lacks_the_phrase(built, refused):
    for words in (["validate", "car", "auto"], ["query", "car"], ["query", "zzz"]):
        assert "doesn't hold" in refused(*words, "--context", "A scary carpet.", "--db", built)


def test_the_commands(run, built):
    assert run("validate", "car", "desk", "--db", built).exit_code == 1
    lines = run("validate", "--db", built, "--format", "tsv", input="car\tautomobile\n\ncar\tdesk\tMy car.\n").stdout
    assert [line.split("\t")[-1] for line in lines.splitlines()] == ["supported", "", "unsupported"]
    record = json.loads(
        run(
            "query", "車", "-k", 1, "--validate", "--context", "新しい車だ。", "--db", built, "--format", "jsonl"
        ).stdout
    )
    assert record["paraphrase"] == "自動車" and record["score"] != record["validation"]


def test_explain(run, built, db, tmp_path):
    found = ppdb.explain(db, "買った", "購入した")
    assert found.rank == 1 and set(found.detail.pivots) == {"bought", "purchased"} and found.detail.counts[0] > 10
    output = run("explain", "car", "automobile", "--db", built, "--html", tmp_path / "x.html").stdout
    assert "[car]." in output and "[automobile]." in output and "statistical  p = 0." in output
    assert 'class="marked"' in (tmp_path / "x.html").read_text("utf-8")
    assert run("explain", "car", "desk", "--db", built).exit_code == 1


def test_a_bad_request_is_refused_before_the_model_is_fetched(built, refused, monkeypatch):
    monkeypatch.setattr("ppdb.neural.checkpoints.pretrained", lambda *_, **__: pytest.fail("the model was loaded"))
    assert "over 100 words" in refused("validate", "word " * 101, "car", "--db", built)
    assert "doesn't hold" in refused("query", "car", "--context", "No such word.", "--db", built)
