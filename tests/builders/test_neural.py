"""The real mBERT on a few sentences."""

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
import transformers

import ppdb
from ppdb.builders.align import neural
from ppdb.builders.align.budget import Budget, chosen_rows
from ppdb.builders.align.neural import align_pairs
from ppdb.builders.corpus import bitext
from ppdb.builders.runtime.workspace import Workspace
from ppdb.builders.settings import CPU_NEURAL_TOKENS, CPU_STARTER_PAIRS, resolve_settings
from ppdb.lang import language
from ppdb.neural import devices, int8, packed
from ppdb.neural.encoder import ALIASES, Encoder, resolve, shared_encoder
from tests import samples

SETTINGS = ppdb.EncoderSettings(ALIASES["mbert"], None, "cpu", "float32")
PAIRS = [
    tuple(tuple(language(lang).tokenize(text).words) for lang, text in zip(("ja", "en"), pair))
    for pair in samples.sentence_pairs(8)
]


def pairs_of(flat):
    return list(zip(flat[::2], flat[1::2]))


def test_simalign_links_equal_the_packages():
    from simalign import SentenceAligner

    theirs = SentenceAligner(ALIASES["mbert"], matching_methods="mai")
    expected = [theirs.get_word_aligns(list(src), list(trg)) for src, trg in PAIRS]
    for matching, name in (("argmax", "inter"), ("itermax", "itermax"), ("match", "mwmf")):
        ours = align_pairs(shared_encoder(SETTINGS), PAIRS, matching)["simalign"].to_pylist()
        assert list(map(pairs_of, ours)) == [links[name] for links in expected]


def test_pmi_links_words_to_their_translations():
    pair = ("先生", "は", "本", "を", "買っ", "た"), ("The", "teacher", "bought", "a", "book")
    assert {(0, 1), (2, 4), (4, 2)} <= set(pairs_of(align_pairs(shared_encoder(SETTINGS), [pair])["pmi"][0].as_py()))


def test_a_vector_does_not_depend_on_its_batch():
    encoder, sentences = shared_encoder(SETTINGS), [words for pair in PAIRS for words in pair]
    for words, together in zip(sentences[:4], encoder.encode(sentences)):
        np.testing.assert_allclose(together.vectors, encoder.encode([words])[0].vectors, atol=1e-5)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_packed_sentences_get_the_models_own_states(family):
    shape = {"hidden_size": 32, "num_attention_heads": 4, "num_hidden_layers": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(family, vocab_size=50, **shape)).eval()
    rows = [[5, 6, 7, 8], [9, 8, 7, 6], [3, 4]]
    with torch.inference_mode():
        expected = torch.cat([model(input_ids=torch.tensor([row])).last_hidden_state[0] for row in rows])
        np.testing.assert_allclose(packed.forward(model, rows), expected, atol=1e-5)
        packed.prepare(model)
        np.testing.assert_allclose(packed.forward(model, rows), expected, atol=1e-5)


def test_running_out_of_gpu_memory_halves_the_batch(monkeypatch):
    encoder, forward, room = shared_encoder(SETTINGS), packed.forward, 3
    expected = align_pairs(encoder, PAIRS)["pmi"]

    def cramped(model, rows):
        if len(rows) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(model, rows)

    monkeypatch.setattr(packed, "forward", cramped)
    assert align_pairs(encoder, PAIRS)["pmi"] == expected
    room = 0
    with pytest.raises(ppdb.ResourceError, match="--device cpu"):
        align_pairs(encoder, PAIRS)


def test_a_larger_budget_aligns_only_the_new_pairs(tmp_path, monkeypatch):
    space, seen = Workspace(tmp_path, 2), []
    monkeypatch.setattr(bitext, "SHARD_PAIRS", 12)
    monkeypatch.setattr(neural, "align_pairs", lambda *call: seen.extend(call[1]) or align_pairs(*call))
    text = samples.numbered(space, ("ja", "en"), samples.sentence_pairs(30))
    small, large = (
        pq.read_table(neural.align_neurally(space, "ja-en", text, SETTINGS, Budget(budget)).shards())["pmi"].to_pylist()
        for budget in (10, 20)
    )
    assert len(seen) == 20 == len(list(filter(None, large))) and len(list(filter(None, small))) == 10
    assert all(links in (None, more) for links, more in zip(small, large))


def test_a_long_sentence_is_not_cut_and_a_word_of_no_subwords_shifts_nothing():
    long, gapped = shared_encoder(SETTINGS).encode([["word"] * 600, ["a", "\u200b", "book"]])
    assert long.words.tolist() == list(range(600)) and len(long.vectors) == 600
    assert gapped.words.tolist() == [0, 2]


@pytest.mark.parametrize("aligner", ["pmi", "simalign", "fused"])
def test_the_command_keeps_step_with_its_input(tmp_path, run, aligner):
    files = samples.write_corpus(tmp_path, [("先生 の 本", "the teacher 's book"), ("", "alone"), ("医者", "doctor")])
    lines = run("align", *files, "--tokenized", "--aligner", aligner, "--precision", "float32").stdout.split("\n")
    assert {"0-1", "2-3"} <= set(lines[0].split()) and lines[1:] == ["", "0-0", ""]


def test_an_unknown_model_or_layer_is_refused(tmp_path, corpus, refused):
    assert "cannot load the model" in refused("build", "--lang", "ja", *corpus, "--model", tmp_path)
    assert "12 layers" in refused("align", *corpus, "--aligner", "pmi", "--layer", 13)


def test_best_and_paper_keep_both_aligners_probabilities(tmp_path):
    corpus = samples.write_corpus(tmp_path, samples.sentence_pairs(120))
    options = {"db": tmp_path / "x.ppdb", "work_dir": tmp_path / "work", "workers": 1, "encoder": SETTINGS}
    report = ppdb.build("ja", corpus, **options)
    best = ppdb.open(report.path).details("car")[0]
    assert best.text == "automobile" and best.statistical > 0 and best.neural > 0
    assert report.corpora[0].neural_pairs == 120

    chunks = {chunk: chunk.stat().st_mtime_ns for chunk in (tmp_path / "work/encoder-results").iterdir()}
    listed = ppdb.open(ppdb.build("ja", corpus, method="paper", **options).path).details("car", None)
    assert "automobile" in [item.text for item in listed[:3]]
    assert [item.score for item in listed] == pytest.approx([item.statistical * item.neural for item in listed], 1e-4)
    assert {chunk: chunk.stat().st_mtime_ns for chunk in (tmp_path / "work/encoder-results").iterdir()} == chunks


@pytest.mark.parametrize(
    "method, pairs, model, corpora, expected",
    [
        ("best", None, "auto", 1, ("labse", 6, Budget(tokens=CPU_NEURAL_TOKENS))),
        ("best", None, "auto", 3, ("labse", 6, Budget(tokens=CPU_NEURAL_TOKENS // 3))),
        ("best", None, "auto", 0, ("minilm", 6, Budget(pairs=CPU_STARTER_PAIRS))),
        ("best", "all", "auto", 0, ("labse", 6, Budget())),
        ("best", 20, "auto", 1, ("labse", 6, Budget(pairs=20))),
        ("best", "all", "mbert", 1, ("mbert", None, Budget())),
        ("paper", None, "auto", 1, ("mbert", None, Budget())),
        ("paper", None, "LaBSE", 1, ("labse", 6, Budget())),
    ],
)
def test_the_default_model_and_budget_on_a_cpu(method, pairs, model, corpora, expected):
    settings = resolve_settings(method, 30, pairs, ppdb.EncoderSettings(model, device="cpu"), corpora)
    alias, layer, budget = expected
    assert (settings.encoder.model, settings.encoder.layer, settings.budget) == (ALIASES[alias], layer, budget)


def test_a_corpus_past_the_budget_is_told_what_the_rest_would_cost(tmp_path, run, monkeypatch):
    monkeypatch.setattr("ppdb.builders.settings.CPU_NEURAL_TOKENS", 500)
    corpus = samples.write_corpus(tmp_path, samples.sentence_pairs(120))
    notes = run("build", "--lang", "ja", *corpus, "--db", tmp_path / "x.ppdb", "--workers", 1).stderr
    info = ppdb.open(tmp_path / "x.ppdb").info()
    assert "encoder:LaBSE" in info["signature"] and "neural:500 tokens" in info["signature"]
    assert 10 < info["corpora"][0]["neural_pairs"] < 60 and "--neural-pairs all would take" in notes


@pytest.mark.parametrize("tokens", [0, 7, 150, 400, 10**6])
def test_a_budget_of_tokens_buys_the_start_of_the_same_order(tmp_path, monkeypatch, tokens):
    monkeypatch.setattr(bitext, "SHARD_PAIRS", 12)
    space = Workspace(tmp_path, 1)
    text = samples.numbered(space, ("ja", "en"), samples.sentence_pairs(40))
    sides = [pq.read_table(shard).to_pydict() for shard in text.stage.shards()]

    def lengths(budget, name):
        (tmp_path / name).mkdir()
        chosen = chosen_rows(space, text, len(text.sizes), budget, tmp_path / name)
        return [sum(len(sides[shard][side][row]) for side in bitext.SIDES) for _, shard, rows in chosen for row in rows]

    every, bought = lengths(Budget(), "all"), lengths(Budget(tokens=tokens), "some")
    assert len(every) == 40 and bought == every[: len(bought)] and sum(bought) <= tokens
    assert bought == every or sum(every[: len(bought) + 1]) > tokens


@pytest.mark.parametrize("seed", range(3))
def test_an_int8_layer_equals_its_plain_twin(seed):
    def rounded(rows):
        scales = (rows.abs().amax(1, keepdim=True) / 127).clamp(min=1e-30)
        return (rows * (1 / scales)).round() * scales

    torch.manual_seed(seed)
    layer = torch.nn.Linear(70, 33, bias=seed > 0)
    states = torch.randn(9, 70) * 10.0 ** torch.arange(-4, 5)[:, None]
    states[3] = 0
    with torch.inference_mode():
        expected = torch.nn.functional.linear(rounded(states), rounded(layer.weight), layer.bias)
        size = expected.abs().amax(1, keepdim=True).clamp(min=1e-9)
        np.testing.assert_allclose(int8.Linear(layer)(states) / size, expected / size, atol=1e-5)


@pytest.mark.skipif(not devices.has_int8("cpu"), reason="this processor lacks AVX-512 VNNI")
def test_int8_keeps_the_vectors_of_the_real_model():
    sentences = [words for pair in PAIRS for words in pair]
    plain = np.concatenate([one.vectors for one in shared_encoder(SETTINGS).encode(sentences)])
    quantised = np.concatenate([one.vectors for one in Encoder(SETTINGS._replace(precision="int8")).encode(sentences)])
    assert 0.95 < (plain * quantised).sum(1).mean() < 0.99999


def test_int8_is_refused_where_it_would_be_slow(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict, raising=False)
    assert resolve(ppdb.EncoderSettings("labse", device="cpu")).precision == "float32"
    with pytest.raises(ppdb.InputError, match="--precision auto"):
        resolve(ppdb.EncoderSettings("labse", device="cpu", precision="int8"))
