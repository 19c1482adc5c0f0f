"""The ranker's training set, and the sheets that it is labelled on."""

from collections import Counter

from benchmarks.ranking import held_out
from benchmarks.ranking.labels import read_labels
from benchmarks.ranking.sheets import LETTERS, Judged, Question, read_answers, write_sheets


def test_every_language_has_its_labels():
    labels = read_labels("pairs")
    counts = Counter(lang for lang, *_ in {(one.lang, one.phrase, one.candidate) for one in labels})
    assert counts["en"] >= 20_000 and counts["ja"] >= 15_000
    assert min(counts[lang] for lang in ("zh", "de", "fr", "es", "ru")) >= 3000
    assert {one.label for one in labels} == set(LETTERS)


def test_no_fitted_pair_is_one_that_is_scored(data):
    labels = read_labels("pairs") + read_labels("forms")
    assert [one for one in labels if held_out.is_held_out(one.lang, one.phrase, one.candidate)] == []


def test_a_candidate_that_the_judge_miscopied_gets_no_label(tmp_path):
    write_sheets(tmp_path, [Question("en", "hours of", ["time of", "days of"]), Question("en", "hours of", ["a = b"])])
    assert (tmp_path / "en-1.txt").read_text("utf-8").startswith("1. hours of :: ")
    (tmp_path / "en-1.answers").write_text("1. hours of FRAGMENT :: time of =R | day of =R | a = b =U\n", "utf-8")
    assert read_answers(tmp_path) == {("en", "hours of"): Judged(True, {"time of": "R", "a = b": "U"})}
