"""The fitted models: their files, their kernels, and the quality of what they rank."""

import random
from os.path import commonprefix

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

import ppdb
from benchmarks.data import raw_pairs, write_sides
from benchmarks.judging import read_rows
from benchmarks.ranking.held_out import DRAWN
from benchmarks.ranking.judged import LABELLED
from ppdb.builders import pipeline
from ppdb.builders.rank import candidates, models, small_sets
from ppdb.builders.rank.changes import changes
from ppdb.builders.rank.features import compare_proposals, features
from ppdb.builders.rank.relations import overlaps
from ppdb.builders.rank.scoring import by_ranker, with_scores
from ppdb.builders.rank.selection import CUT
from ppdb.builders.runtime.ragged import Ragged, from_rows, from_strings
from ppdb.lang import key
from ppdb.network import BIAS

NAMES = [models.UNITS, models.SCREEN, models.PAIRS, models.FORMS]
each_model = pytest.mark.parametrize("name", NAMES)


def test_each_weights_file_has_the_features_that_a_build_gives_it(tmp_path, corpus, jmdict, monkeypatch):
    given, predict = {}, models.predict

    def recording(model, features):
        given[tuple(model.features)] = {*features, BIAS}
        return predict(model, features)

    monkeypatch.setattr(models, "predict", recording)
    options = {"db": tmp_path / "x.ppdb", "work_dir": tmp_path / "work", "workers": 1}
    ppdb.build("ja", corpus, dictionaries=jmdict, method="statistical", **options)
    fitted = [models.model(name).features for name in NAMES]
    assert given == {tuple(names): set(names) for names in fitted}


@each_model
def test_a_renamed_feature_is_an_error_and_not_a_zero(name):
    model = models.model(name)
    features = dict.fromkeys(["renamed", *model.features[1:-1]], np.zeros(3))
    with pytest.raises(ValueError, match="renamed"):
        model.predict(features)


@each_model
def test_the_networks_kernel_agrees_with_numpy_and_doesnt_depend_on_the_batch(name):
    model = models.model(name)
    values = np.random.default_rng(0).normal(size=(len(model.features), 300)).astype(np.float32)
    units = np.maximum(np.clip(values.T, model.low, model.high) @ model.hidden, 0)
    found = models.predict(model, dict(zip(model.features[:-1], values)))
    assert found == pytest.approx(softmax(units @ model.output.T + model.biases, 1), abs=1e-3)
    assert (models.predict(model, dict(zip(model.features[:-1], values[:, 7:10]))) == found[7:10]).all()


def test_the_screen_drops_pairs_and_changes_no_score(tmp_path, corpus, jmdict, monkeypatch):
    lexicons, ranked = [], pipeline.rank
    monkeypatch.setattr(pipeline, "rank", lambda *given: lexicons.append(given[1]) or ranked(*given))
    options = {"db": tmp_path / "x.ppdb", "work_dir": tmp_path / "work", "workers": 1}
    ppdb.build("ja", corpus, dictionaries=jmdict, method="statistical", **options)
    monkeypatch.setattr(candidates, "_SLICE_PAIRS", 50)
    dropped = []
    for lexicon in lexicons:
        phrases = np.arange(len(lexicon.graph), dtype=np.int32)
        pairs = candidates.candidates(lexicon, phrases)
        every, screened = (
            dict(zip(zip(*one.pairs[:2]), one.scores))
            for one in (with_scores(lexicon, pairs, features(lexicon, pairs)), by_ranker(lexicon, phrases))
        )
        assert screened.items() <= every.items()
        dropped += [every[pair] for pair in every.keys() - screened.keys()]
    assert dropped and np.mean(dropped) < CUT.floor


def test_a_small_set_has_each_of_its_phrases_in_a_slot_of_its_own():
    phrases = np.random.default_rng(0).choice(2**31 - 1, 400, replace=False).astype(np.int32)
    table = small_sets.new_set(200)
    for phrase in phrases[:200]:
        table[small_sets.slot_of(table, phrase)] = phrase
    assert [table[small_sets.slot_of(table, one)] for one in phrases] == [*phrases[:200], *[small_sets.EMPTY] * 200]


def test_overlaps_are_the_dot_products_of_rows():
    chance = np.random.default_rng(0)
    dense = (chance.random((2, 20, 30)) * (chance.random((2, 20, 30)) < 0.2)).astype(np.float32)
    a, b = map(sparse.csr_array, dense)
    firsts, seconds = chance.integers(20, size=(2, 100))
    found = overlaps(Ragged(a.indices, a.indptr), a.data, firsts, Ragged(b.indices, b.indptr), b.data, seconds)
    assert found == pytest.approx((dense[0, firsts] * dense[1, seconds]).sum(1), abs=1e-6)


def test_proposals_are_compared_as_plain_code_compares_them():
    chance = random.Random(0)
    lists = [chance.sample(range(12), chance.randrange(8)) for _ in range(12)]
    weights = [{other: (rank + 1) ** -0.5 for rank, other in enumerate(one)} for one in lists]
    pairs = [(a, b) for a in range(12) for b in range(12)]
    expected = []
    for a, b in pairs:
        compared = dict(list(weights[b].items())[:5])
        common = sum(weights[a].get(other, 0) * weight for other, weight in compared.items())
        expected.append([weights[a].get(b, 0), compared.get(a, 0), common])
    assert pytest.approx(np.array(expected), abs=1e-5) == compare_proposals(from_rows(lists), *np.array(pairs).T, 5).T


def test_pairs_that_are_spelt_apart_in_one_way_have_one_change():
    pairs = [("import", "export"), ("explicit", "implicit"), ("上流", "下流"), ("地下鉄", "地上鉄"), ("上流", "中流")]
    keys = from_strings([text for pair in pairs for text in pair])
    found = changes(keys, np.arange(0, 10, 2), np.arange(1, 10, 2))
    hashes = found.hashes.tolist()
    assert [hashes.index(one) for one in hashes] == [0, 0, 2, 2, 4]
    assert found.shared_start.tolist() == [len(commonprefix(pair)) for pair in pairs]
    assert found.shared_end.tolist() == [len(commonprefix([text[::-1] for text in pair])) for pair in pairs]


def test_a_small_build_keeps_its_quality(data, tmp_path):
    """On model-labelled lists of drawn entries, which no fit has seen. The bounds are a little under what it gives."""
    corpus = write_sides(tmp_path / "tatoeba", raw_pairs("tatoeba", 20_000))
    options = {"db": tmp_path / "x.ppdb", "work_dir": tmp_path / "work", "workers": 1}
    db = ppdb.open(ppdb.build("ja", corpus, method="statistical", **options).path)
    labels = {(row["phrase"], key(row["candidate"], row["lang"])): row["label"] for row in read_rows(LABELLED)}
    drawn = [row for row in read_rows(DRAWN) if row["sample"] == "test" and row["lang"] in db.languages]
    shown = [
        (labels.get((row["phrase"], key(text, row["lang"]))), score)
        for row in drawn
        for text, score in db.paraphrases(row["phrase"], 10, row["lang"])
    ]
    is_good, scores = np.array([(label == "E", score) for label, score in shown if label]).T
    assert len(is_good) > 0.8 * len(shown), "label its new pairs with benchmarks.ranking.judged"
    assert is_good.sum() >= 135 and is_good.mean() >= 0.48
    assert abs(scores.mean() - is_good.mean()) < 0.1
