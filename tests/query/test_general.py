"""Judging a pair with no context. Only the English models are loaded."""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import ppdb
from ppdb.lang import language
from ppdb.neural import checkpoints
from ppdb.neural.entailment import LABELS, EntailmentModel
from ppdb.query.lookup.database import stores_of
from ppdb.query.validate import general, probes
from ppdb.query.validate.evidence import Case, corpus_features
from ppdb.query.validate.examples import TRANSLATION, Sentences
from ppdb.query.validate.listed import listed_features, listing
from ppdb.query.validate.models import MULTILINGUAL, Models
from ppdb.query.validate.wording import wording_features
from ppdb.records import Example, PhrasePair
from ppdb.text import clean
from tests.builders.test_encoders import byte_level
from tests.samples import write_lines


@pytest.fixture(scope="module")
def models():
    return Models("cpu")


@pytest.fixture
def judged(models, monkeypatch):
    """Judges English pairs, with models that are loaded once for all the tests."""
    monkeypatch.setattr(general, "Models", lambda _: models)

    def judge(db, *pairs):
        cases = [Case(*pair, "en", Sentences(db, "en").corpus_pairs(*pair, 1)) for pair in pairs]
        return general.GeneralJudge(db, "cpu").judge(cases)

    return judge


def test_it_names_the_relation_of_pairs_that_the_database_lacks(judged, db):
    relations = {
        ("ocean", "sea"): "same",
        ("poodle", "dog"): "more general",
        ("dog", "poodle"): "more specific",
        ("hot", "cold"): "opposite",
        ("uncle", "grandfather"): "related",
        ("ocean", "pencil"): "unrelated",
    }
    found = judged(db, *relations)
    assert [one.relation for one in found] == list(relations.values())
    assert found[0].score > 0.5 > max(one.score for one in found[3:])


def test_a_pair_is_judged_alike_alone_and_in_a_batch(judged, db):
    pairs = [("car", "automobile"), ("in spite of", "despite"), ("car", "desk"), ("car", "automobile")]
    alone = [judged(db, pair)[0].score for pair in pairs]
    assert [one.score for one in judged(db, *pairs)] == pytest.approx(alone, abs=1e-3)


def test_a_phrase_is_the_same_as_itself(judged, db):
    assert judged(db, ("car", "car"))[0][:2] == (1.0, "same")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_it_judges_with_a_file_of_each_format(judged, tmp_path, version):
    packed = Path(__file__).parents[1] / f"data/format-{version}.ppdb.gz"
    (tmp_path / "old.ppdb").write_bytes(gzip.decompress(packed.read_bytes()))
    good, bad = judged(ppdb.open(tmp_path / "old.ppdb"), ("car", "automobile"), ("car", "desk"))
    assert good.score > 0.5 > bad.score


def test_an_imported_file_counts_by_its_ranks_and_not_its_scores(judged, tmp_path):
    scores = []
    for best, second in ((0.9, 0.8), (0.02, 0.01)):
        rows = write_lines(tmp_path / f"{best}.tsv", [f"en\tcar\tautomobile\t{best}", f"en\tcar\tbanana\t{second}"])
        ppdb.import_file(rows, tmp_path / f"{best}.ppdb")
        imported = ppdb.open(tmp_path / f"{best}.ppdb")
        scores.append([one.score for one in judged(imported, ("car", "automobile"), ("car", "banana"))])
    assert scores[0] == scores[1] and scores[0][0] > 0.5 > scores[0][1]


def test_the_lists_are_read_in_both_directions(db):
    car, automobile, unknown = (listing(stores_of(db), "en", text) for text in ("Car", "automobile", "zzz"))
    features = listed_features(car, automobile)
    assert features["probability"] == db.paraphrases("car")[0].score and features["listed, reversed"]
    features = listed_features(car, unknown)
    assert features["has an entry"] and not features["listed"] and not features["has an entry, reversed"]


def test_two_sentences_support_a_pair_more_if_its_spans_align(models, db):
    words = ["I", "fixed", "the", "machine"], ["I", "fixed", "the", "engine"]
    diagonal = tuple(PhrasePair((n, n + 1), (n, n + 1), 0.9) for n in range(4))
    joined, apart = (Example(TRANSLATION, *words, (3, 4), (3, 4), pairs=diagonal[:count]) for count in (4, 3))
    measured = [corpus_features([one])["same translation: spans aligned"] for one in (joined, apart)]
    assert measured == pytest.approx([0.8, -1])
    (evidence,) = general.measure(models, [Case("machine", "engine", "en", [])])
    with_link, without = general.weigh([evidence._replace(examples=[one]) for one in (joined, apart)])
    assert with_link.score > without.score + 0.05


def test_the_multilingual_probes_are_shipped_and_only_one_has_a_direction():
    states = np.random.default_rng(0).normal(size=(1, 2, 768))
    forward, backward = (probes.read_probes(MULTILINGUAL).predict(one)[0] for one in (states, states[:, ::-1]))
    assert [name for name, a, b in zip(probes.NAMES, forward, backward) if a != b] == [probes.DIRECTED]


PHRASES = st.text(st.sampled_from("ab '-.1Ａ車のないé́😀") | st.characters(), max_size=8).map(clean).filter(bool)


@given(st.sampled_from(["en", "ja", "zh", "de", "xx"]), PHRASES, PHRASES)
def test_any_two_phrases_have_finite_wording_features(lang, phrase, paraphrase):
    assert np.isfinite(list(wording_features(language(lang), phrase, paraphrase).values())).all()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A DeBERTa-v3 with random weights, and so few positions that distances share buckets and a pair is cut."""
    folder, tokenizer = tmp_path_factory.mktemp("entailment"), byte_level()
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=len(tokenizer),
        hidden_size=16,
        pooler_hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.5,
        max_position_embeddings=32,
        position_buckets=8,
        position_biased_input=False,
        relative_attention=True,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        label2id={"contradiction": 0, "entailment": 1, "neutral": 2},
        id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
    )
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def test_the_packed_pass_agrees_with_hugging_faces(tiny):
    pairs = [("a big car", "a car"), ("car", "auto"), ("the town " * 20, "city"), ("cat", "dogs"), ("a", "b")]
    plain = transformers.AutoModelForSequenceClassification.from_pretrained(tiny).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    for pair, found in zip(pairs, EntailmentModel(tiny, "cpu", "float32").infer(pairs)):
        ids = tokenizer(*pair, truncation=True, max_length=32, return_tensors="pt")["input_ids"]
        with torch.inference_mode():
            logits = plain(ids).logits[0]
        assert found.logits == pytest.approx([logits[plain.config.label2id[name]].item() for name in LABELS], abs=1e-4)


def test_a_model_without_its_tokenisers_files_is_refused(tiny, tmp_path):
    """transformers would make up a tokeniser that reads every word as unknown."""
    for name in ("config.json", "model.safetensors"):
        shutil.copy(Path(tiny) / name, tmp_path)
    with pytest.raises(ppdb.ResourceError, match="tokeniser's files are missing"):
        EntailmentModel(str(tmp_path), "cpu", "float32")


class NotCached:
    @staticmethod
    def from_pretrained(model, local_files_only=False, **_):
        if local_files_only:
            raise OSError("not in the cache")


def test_only_a_download_is_announced_with_its_size(tiny, capsys):
    EntailmentModel(tiny, "cpu", "float32")
    assert capsys.readouterr() == ("", "")
    checkpoints.pretrained(NotCached, MULTILINGUAL)
    checkpoints.pretrained(NotCached, "someone/model")
    output, notices = capsys.readouterr()
    known, other = notices.splitlines()
    assert not output and f"{MULTILINGUAL} (about 0.6 GB)" in known and "someone/model from Hugging Face" in other


def test_torch_is_not_imported_until_a_model_is_needed(built):
    script = (
        "import sys, ppdb; from ppdb.query.validate.general import GeneralJudge;"
        f"judge = GeneralJudge(ppdb.open({str(built)!r}), 'cpu');"
        "print(judge.judge([]), judge.realigned([]), 'torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[] [] False\n"
