"""Tiny models of many families, with random weights, against their own hidden states."""

import json
import string
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tokenizers
import torch
import transformers
from torch.overrides import TorchFunctionMode

import ppdb
from ppdb.builders.align import neural
from ppdb.builders.rank import vectors
from ppdb.neural import devices
from ppdb.neural.encoder import Encoder, check_model, forget_encoder, resolve
from ppdb.query.sapphire.vectors import ContextualVectors

SENTENCES = [text.split() for text in ("the teacher bought a book in the town", "a doctor", "the cab", "books")]
SHAPE = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3, "intermediate_size": 32}
IDS = {"vocab_size": 300, "pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
T5 = {"d_kv": 8, "d_ff": 32, "num_decoder_layers": 1}
FAMILIES = {
    "bert": {},
    "roberta": {},
    "modernbert": {"cls_token_id": 0, "sep_token_id": 2},
    "longformer": {"attention_window": [4, 8, 4]},
    "mt5": T5,
    "mbart": {"encoder_ffn_dim": 32, "decoder_ffn_dim": 32, "decoder_layers": 1, "decoder_attention_heads": 2},
    "gpt2": {},
    "qwen3": {"num_key_value_heads": 2, "head_dim": 8},
    "deberta-v2": {},
    "distilbert": {"hidden_dim": 32},
    "albert": {"embedding_size": 8},
    "convbert": {"embedding_size": 16},
    "xlm-roberta-xl": {},
}


def byte_level():
    """Made as RoBERTa's and ModernBERT's are: a word's first subword holds the space before it."""
    core = tokenizers.ByteLevelBPETokenizer(add_prefix_space=False)
    core.train_from_iterator(map(" ".join, SENTENCES), 280, 1, False, ["<s>", "<pad>", "</s>"])
    core.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    core = tokenizers.Tokenizer.from_str(core.to_str())
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>", model_max_length=40)


def slow(folder):
    """The class of tohoku-nlp's models."""
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    (folder / "vocab.txt").write_text("\n".join(["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", "the", *letters]))
    return transformers.BertJapaneseTokenizer(str(folder / "vocab.txt"), word_tokenizer_type="basic")


def save(folder, family, tokenizer, **options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **{**SHAPE, **IDS, **FAMILIES.get(family, {}), **options})
    model = transformers.AutoModel.from_config(config).eval()
    with torch.no_grad():
        for weight in model.parameters():  # A fresh norm would change no direction.
            weight.add_(torch.randn_like(weight) * 0.2)
    model.save_pretrained(folder)
    if tokenizer:
        tokenizer.save_pretrained(folder)
    return model


def settings(folder, layer=None):
    return ppdb.EncoderSettings(str(folder), layer, "cpu", "float32")


def assert_own_states(folder, model, tokenizer, layer):
    *encoded, empty, long = Encoder(settings(folder, layer)).encode([*SENTENCES, [], ["the"] * 600])
    assert len(empty.vectors) == 0 and long.words.tolist() == list(range(len(long.vectors))) == list(range(600))
    for words, found in zip(SENTENCES, encoded):
        ids = tokenizer(" " + " ".join(words), return_tensors="pt")["input_ids"]
        with torch.inference_mode():
            states = model(input_ids=ids, output_hidden_states=True).hidden_states[layer][0, 1:-1]
        np.testing.assert_allclose(found.vectors, torch.nn.functional.normalize(states, dim=-1), atol=1e-4)
        spelled = [tokenizer.decode(ids[0, 1:-1][found.words == n]).replace(" ", "") for n in range(len(words))]
        assert spelled == words


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_gives_its_own_states_for_running_text(tmp_path, family):
    tokenizer = byte_level()
    model = save(tmp_path, family, tokenizer)
    for layer in (1, 3):
        assert_own_states(tmp_path, model.get_encoder() if family in ("mt5", "mbart") else model, tokenizer, layer)


def test_a_slow_tokeniser(tmp_path):
    tokenizer = slow(tmp_path)
    assert not tokenizer.is_fast
    assert_own_states(tmp_path, save(tmp_path, "bert", tokenizer), tokenizer, 2)


def test_a_tokeniser_that_counts_robertas_reserved_positions(tmp_path):
    tokenizer = byte_level()
    assert_own_states(tmp_path, save(tmp_path, "roberta", tokenizer, max_position_embeddings=40), tokenizer, 2)


@pytest.mark.parametrize(
    "family, options, edits, cause",
    [
        ("vit", {"image_size": 16}, {}, "doesn't read text"),
        ("bert", {"vocab_size": 50}, {}, "more subwords"),
        ("bert", {}, {"num_hidden_layers": 9}, "weights lack"),
        ("bert", {}, {"model_type": "unheard-of"}, "unheard-of"),
        ("bert", {}, {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "custom code"),
        ("bert", {}, {"model_type": "clip", "num_hidden_layers": None}, "not one stack"),
        ("xmod", {}, {}, "fails on a sentence.*language"),
    ],
)
def test_what_cannot_align_is_refused_by_name(tmp_path, family, options, edits, cause):
    save(tmp_path, family, byte_level(), **options)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | edits))
    with pytest.raises(ppdb.Error, match=cause) as caught:
        check_model(settings(tmp_path))
    assert str(tmp_path) in str(caught.value) and "network" not in str(caught.value)


def test_a_build_refuses_before_its_first_stage(tmp_path, corpus, refused):
    save(tmp_path / "model", "bert", None)
    message = refused("build", "--lang", "ja", *corpus, "--model", tmp_path / "model", "--work-dir", tmp_path / "work")
    assert "tokeniser" in message and not list((tmp_path / "work").glob("*.stage"))


def test_a_torch_that_cannot_tell_its_processors_features(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported", raising=False)
    assert resolve(ppdb.EncoderSettings(device="cpu")).precision == "float32"


class StandIn(TorchFunctionMode):
    """The CPU in the part of MPS: it notes each operation that starts while another thread's is under way."""

    busy = threading.Lock()

    def __init__(self, clashes):
        super().__init__()
        self.clashes = clashes

    def __torch_function__(self, operation, types, args=(), kwargs=None):
        if operation.__name__ in ("__get__", "_set_grad_enabled"):  # These don't reach a device.
            return operation(*args, **kwargs or {})
        if self.busy.acquire(blocking=False):
            time.sleep(0.0002)
            self.busy.release()
        else:
            self.clashes.append(operation.__name__)
        return operation(*args, **kwargs or {})


class Phrases(list):
    def spellings(self, _):
        return self


@pytest.mark.parametrize("guarded", [True, False])
def test_one_thread_at_a_time_is_in_mps(tmp_path, monkeypatch, request, guarded):
    assert "mps" in devices.ONE_THREAD_DEVICES
    save(tmp_path, "bert", byte_level())
    monkeypatch.setattr(devices, "ONE_THREAD_DEVICES", ("cpu",) if guarded else ())
    monkeypatch.setattr(vectors, "SENTENCE_MODEL", str(tmp_path))
    for forget in (vectors.forget_model, forget_encoder):
        forget()
        request.addfinalizer(forget)
    chosen, model, clashes = settings(tmp_path), vectors.Model("cpu", "float32"), []
    graph, pairs = Phrases(map(" ".join, SENTENCES)), [(tuple(SENTENCES[0]), tuple(SENTENCES[1]))]
    # A Dask worker runs any of these tasks on any of its threads.
    tasks = [
        lambda _: resolve(chosen),
        lambda _: check_model(chosen),
        lambda _: ContextualVectors(chosen)(SENTENCES),
        lambda output: neural._align_chunk(output, chosen, pairs, "itermax"),
        lambda _: vectors._centre(graph, model),
        lambda output: vectors._static_shard(output, graph, model, range(4), np.zeros(16, np.float32)),
        lambda output: vectors._contextual_shard(output, graph, model, np.arange(4)),
    ]
    together = threading.Barrier(2, timeout=60)

    def work(thread):
        for task in tasks:
            together.wait()
            with StandIn(clashes):
                task(tmp_path / f"output-{thread}")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    assert clashes == [] if guarded else clashes
