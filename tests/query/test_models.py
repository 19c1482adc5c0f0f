"""What takes a model: with tiny ones of several families, odd text, and pickling."""

import json
import pickle
import string
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers

import ppdb
from ppdb.neural import masked
from ppdb.neural.encoder import Encoder
from tests.builders.test_encoders import FAMILIES, IDS, SHAPE, byte_level, settings, slow
from tests.samples import write_lines

SENTENCE = "the teacher bought a big car in the town"
HALF_EMOJI = "\ud83d"


def with_mask(_):
    tokenizer = byte_level()
    tokenizer.add_special_tokens({"mask_token": "<mask>"})
    tokenizer.model_max_length = 512
    return tokenizer


def lukes(folder):
    """LUKE's own class, which takes entities beside the text."""
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", "Â", "§", ".", *string.ascii_lowercase]
    entities = {name: n for n, name in enumerate(["[PAD]", "[UNK]", "[MASK]", "[MASK2]"])}
    return transformers.LukeTokenizer({piece: n for n, piece in enumerate(pieces)}, [], entity_vocab=entities)


def save(folder, family="bert", tokenizer=with_mask, **options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **{**SHAPE, **IDS, **FAMILIES.get(family, {}), **options})
    model = transformers.AutoModelForMaskedLM.from_config(config).eval()
    for weight in model.parameters():
        weight.data.add_(torch.randn_like(weight) * 0.2)
    model.save_pretrained(folder)
    tokenizer(folder).save_pretrained(folder)
    return model


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    save(folder)
    return str(folder)


@pytest.fixture(scope="module")
def validator(built, tiny):
    return ppdb.Validator(ppdb.open(built), device="cpu", model=tiny)


def spans_of(substituter, sentence):
    return [sentence[span.start : span.end] for span in substituter.substitute(sentence, min_score=0)]


@pytest.mark.parametrize(
    "family, tokenizer, options",
    [
        ("bert", slow, {}),
        ("longformer", with_mask, {}),
        ("luke", lukes, {"entity_vocab_size": 4, "entity_emb_size": 8}),
        ("deberta-v2", with_mask, {"legacy": False}),
    ],
)
def test_a_family_judges_with_its_own_probabilities(db, tmp_path, monkeypatch, family, tokenizer, options):
    monkeypatch.setattr("ppdb.neural.devices._has_bfloat16", lambda _: False)
    own = save(tmp_path, family, tokenizer, **options)
    assert "car" in spans_of(ppdb.Substituter(db, device="cpu", model=str(tmp_path)), SENTENCE)

    model = masked.MaskedModel(str(tmp_path), "cpu")
    pieces = [*model.subwords("the cab", True), *model.subwords(" in the town")]
    assert pieces == tokenizer(tmp_path).encode("the cab in the town", add_special_tokens=False)
    ids = [*model.opening, model.mask, *pieces, *model.closing]
    ((predicted,),) = model.predict([masked.Row(ids, [1])])
    expected = own(input_ids=torch.tensor([ids])).logits[0, 1].log_softmax(0).detach()
    np.testing.assert_allclose(predicted, expected, atol=1e-3)


def test_a_model_with_few_positions_reads_less_of_the_sentence(db, tmp_path):
    save(tmp_path, max_position_embeddings=32)
    assert "car" in spans_of(ppdb.Substituter(db, device="cpu", model=str(tmp_path)), SENTENCE)


@pytest.mark.parametrize(
    "family, options, cause", [("xmod", {}, "xmod fails on a sentence"), ("bert", {"vocab_size": 50}, "more subwords")]
)
def test_what_cannot_judge_is_refused_by_name(built, refused, tmp_path, family, options, cause):
    save(tmp_path, family, **options)
    message = refused("substitute", SENTENCE, "--db", built, "--model", tmp_path)
    assert cause in message and str(tmp_path) in message


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_attention_is_never_left_to_cudnn(db, tmp_path, monkeypatch, family):
    save(tmp_path, family)
    attend, allowed = torch.nn.functional.scaled_dot_product_attention, []

    def watched(*arguments, **options):
        allowed.append(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*arguments, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", watched)
    Encoder(settings(tmp_path)).encode([SENTENCE.split()])
    spans_of(ppdb.Substituter(db, device="cpu", model=str(tmp_path)), SENTENCE)
    assert allowed and not any(allowed) and torch.backends.cuda.cudnn_sdp_enabled()


def test_cudnn_stays_off_until_the_last_thread_has_left(tiny, monkeypatch):
    encoder, attend, allowed = Encoder(settings(tiny, 1)), torch.nn.functional.scaled_dot_product_attention, []
    first_is_in, second_is_in = threading.Event(), threading.Event()

    def overlapping(*arguments):
        if first_is_in.is_set():
            second_is_in.set()
            first.result(60)
        else:
            first_is_in.set()
            second_is_in.wait(60)
        allowed.append(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*arguments)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", overlapping)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(encoder.encode, [["car"]])
        first_is_in.wait(60)
        encoder.encode([["car"]])
    assert allowed == [False, False] and torch.backends.cuda.cudnn_sdp_enabled()


def test_no_public_name_imports_torch(built):
    program = (
        "import ppdb, sys; [getattr(ppdb, name) for name in dir(ppdb)]; db = ppdb.open(sys.argv[1]);"
        "ppdb.Substituter(db), ppdb.Validator(db);"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, built], text=True) == "set()\n"


@pytest.mark.parametrize("sentence, word", [("{0} a big car {0}", "car"), ("{0}新しい車を買った{0}", "車")])
def test_half_an_emoji_moves_no_offset(db, tiny, validator, sentence, word):
    sentence = sentence.format(HALF_EMOJI)
    assert word in spans_of(ppdb.Substituter(db, device="cpu", model=tiny), sentence)
    assert validator.rank(word, sentence) and validator.validate(word, f"auto{HALF_EMOJI}").examples
    rewritten = ppdb.Augmenter(db, contextual=True, min_score=0, device="cpu", model=tiny)(sentence)
    assert rewritten != sentence and rewritten[0] == rewritten[-1] == HALF_EMOJI


def test_half_an_emoji_is_a_token_to_align(tiny):
    found = ppdb.Sapphire(encoder=settings(tiny)).align(f"a big car {HALF_EMOJI}", ["a", "big", "car", HALF_EMOJI])
    assert (3, 3) in found.links


def test_half_an_emoji_in_a_file_to_augment(run, built, tiny, tmp_path):
    path = write_lines(tmp_path / "cut.jsonl", [json.dumps({"text": f"a big car {HALF_EMOJI}"})])
    result = run("augment", path, "--field", "text", "--contextual", "--model", tiny, "--db", built)
    assert json.loads(result.stdout)["text"].endswith(HALF_EMOJI), result.output


def test_a_long_token_beside_the_phrase_is_cut(validator):
    context = f"a {'x' * 3000} car {'y' * 3000} b"
    for found in (validator.rank("car", context)[0], validator.validate("car", "automobile", context)):
        assert found.examples[0].a == ["x" * 100, "car", "y" * 100]


def test_only_the_start_of_a_long_token_is_encoded(tiny):
    (found,) = Encoder(settings(tiny)).encode([["x" * 20_000, "car"]])
    assert len(found.vectors) < 300 and found.words[-1] == 1


def unpickled(tool):
    data = pickle.dumps(tool)
    assert len(data) < 1000, "it holds more than settings"
    return pickle.loads(data)


def test_a_substituter_pickles(db, tiny):
    substituter = ppdb.Substituter(db, device="cpu", model=tiny)
    expected = substituter.substitute(SENTENCE, min_score=0)
    assert expected and unpickled(substituter).substitute(SENTENCE, min_score=0) == expected


def test_a_validator_pickles(validator):
    expected = validator.validate("car", "automobile", SENTENCE)
    assert unpickled(unpickled(validator)).validate("car", "automobile", SENTENCE) == expected


def test_an_aligner_pickles(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "words.vec", ["big 0 1", "car 1 0", *(f"word{n} 1 1" for n in range(100))])
    aligners = ppdb.Sapphire(encoder=settings(tiny, 1)), ppdb.Sapphire("paper", vectors="words.vec", length_bias=0.01)
    monkeypatch.chdir(tiny)
    for aligner in aligners:
        expected = aligner.align("big car", "car big")
        assert expected.pairs and unpickled(aligner).align("big car", "car big") == expected
