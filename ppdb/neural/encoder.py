"""Contextual subword vectors from a Hugging Face encoder, running only the layers needed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from torch.nn import functional

from ppdb.errors import Error, InputError, ResourceError, summary
from ppdb.neural import checkpoints, devices, packed
from ppdb.neural.subwords import Splitter
from ppdb.records import SENTENCE_MODEL, EncoderSettings

ALIASES = {
    "mbert": "google-bert/bert-base-multilingual-cased",
    "xlmr": "FacebookAI/xlm-roberta-base",
    "labse": "sentence-transformers/LaBSE",
    "minilm": SENTENCE_MODEL,
}
# The layer that aligns kftt-dev best, where that isn't two thirds of the way up. LaBSE's fifth costs `fused` a point.
_BEST_LAYERS = {ALIASES["labse"]: 6, ALIASES["minilm"]: 6}
# These are int8 by default. The papers' models stay floats, so that their links are the published methods'.
_QUANTISED = (ALIASES["labse"], ALIASES["minilm"])
# Subwords in one batch. On a CPU a larger batch falls out of the cache and gains nothing.
_BATCH_SUBWORDS = {"cpu": 1536, "mps": 8192, "cuda": 32768}
_TRIAL = ("The", "teacher", "bought", "a", "new", "book", "for", "us", ".")


class Encoded(NamedTuple):
    """A sentence's subword vectors, at unit length, and the word that each subword belongs to."""

    vectors: np.ndarray
    words: np.ndarray


def resolve(settings: EncoderSettings) -> EncoderSettings:
    """Replace aliases and `auto` by what this machine will use."""
    device = devices.choose_device(settings.device)
    name = "mbert" if settings.model == "auto" else settings.model
    model = ALIASES.get(name.lower().replace("-", ""), name)
    layer = _BEST_LAYERS.get(model) if settings.layer is None else settings.layer
    return EncoderSettings(model, layer, device, _precision(settings.precision, model, device))


def _precision(asked: str, model: str, device: str) -> str:
    if asked == "auto" and model in _QUANTISED and devices.has_int8(device):
        return "int8"
    if asked != "int8":
        return devices.choose_precision(asked, device)
    if not devices.has_int8(device):
        raise InputError("--precision int8 needs --device cpu and a processor with AVX-512 VNNI; use --precision auto")
    return asked


def check_model(settings: EncoderSettings) -> None:
    """Refuse a model that can't align, before any work is done. One that isn't known is loaded and tried."""
    with devices.EXCLUSIVE:
        if settings.model in ALIASES.values():
            checkpoints.read_config(settings.model, settings.layer)
        else:
            Encoder(settings)


class Encoder:
    """An encoder cut off after `settings.layer`."""

    def __init__(self, settings: EncoderSettings) -> None:
        self.settings = settings = resolve(settings)
        with devices.EXCLUSIVE:
            config, self._layer = checkpoints.read_config(settings.model, settings.layer)
            self._packed = packed.supports(config)
            with checkpoints.loading(settings.model):
                self._load(config)
                self._try()

    def _load(self, config: Any) -> None:
        name = self.settings.model
        # Many models normalise their last layer's output, so the layer that is wanted must not become the last.
        layers = self._layer if self._packed else self._layer + 1
        if self.settings.precision == "int8" and not self._packed:
            raise InputError(f"--precision int8 is for BERT and RoBERTa, and {name} is neither; use --precision auto")
        model = checkpoints.load_layers(name, config, layers, self.settings.precision)
        self.tokenizer = checkpoints.pretrained(transformers.AutoTokenizer, name)
        if fault := checkpoints.tokenizer_fault(self.tokenizer, config):
            raise checkpoints.unusable(name, fault)
        self._split = Splitter(self.tokenizer)
        self.model = model.to(self.settings.device).eval()
        if self._packed:
            packed.prepare(self.model, self.settings.precision)
        positions = checkpoints.positions(config, self.model, self.tokenizer)
        self._window = positions - len(self._split.before) - len(self._split.after)

    def _try(self) -> None:
        try:
            (found,) = self.encode([_TRIAL])
        except Error:
            raise
        except Exception as error:  # Each family fails in its own way.
            raise checkpoints.unusable(self.settings.model, f"it fails on a sentence: {summary(error)}") from None
        if found.vectors.ndim != 2 or len(found.vectors) != len(found.words) or not np.isfinite(found.vectors).all():
            raise checkpoints.unusable(self.settings.model, "it doesn't give a vector for each subword")

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Encoded]:
        """Encode tokenised sentences. One past the model's length is encoded in windows, never cut."""
        with devices.using(self.settings.device):
            return [Encoded(vectors.cpu().numpy(), words) for vectors, words in self.encode_on_device(sentences)]

    @torch.inference_mode()
    def encode_on_device(self, sentences: Sequence[Sequence[str]]) -> list[tuple[torch.Tensor, np.ndarray]]:
        """The caller holds `devices.using` for as long as it has the tensors."""
        if not sentences:
            return []
        pieces = self._split(sentences)
        windows = [self._windows(sentence.ids) for sentence in pieces]
        vectors = iter(self._run([window for parts in windows for window in parts]))
        joined = (next(vectors) if len(parts) == 1 else torch.cat([next(vectors) for _ in parts]) for parts in windows)
        return [(found, sentence.words) for found, sentence in zip(joined, pieces)]

    def _windows(self, ids: list[int]) -> list[list[int]]:
        if len(ids) <= self._window:
            return [ids]
        return [part.tolist() for part in np.array_split(ids, -(-len(ids) // self._window))]

    def _run(self, rows: list[list[int]]) -> list[torch.Tensor]:
        """Unit vectors for each row of subword ids, computed in length-sorted batches of about equal size."""
        framed = [self._split.before + row + self._split.after for row in rows]
        done: dict[int, torch.Tensor] = {}

        def run(batch: list[int]) -> None:
            for n, states in zip(batch, self._forward([framed[n] for n in batch])):
                done[n] = states[len(self._split.before) :][: len(rows[n])]

        order = np.argsort([-len(row) for row in framed], kind="stable")
        ends = np.cumsum([len(framed[n]) for n in order])
        count = -(-ends[-1] // _BATCH_SUBWORDS.get(self.model.device.type, _BATCH_SUBWORDS["cpu"]))
        for batch in np.split(order, np.searchsorted(ends, np.arange(1, count) * ends[-1] / count, "right")):
            if len(batch):
                halving(run, batch.tolist())
        return [done[n] for n in range(len(rows))]

    def _forward(self, rows: list[list[int]]) -> Sequence[torch.Tensor]:
        """The longest row comes first."""
        if self._packed:
            return functional.normalize(packed.forward(self.model, rows).float(), dim=-1).split(list(map(len, rows)))
        # Nothing is padded, since padding leaks into the words in a model with convolutions or with no mask.
        return [vectors for _, same in groupby(rows, len) for vectors in self._forward_equal(list(same))]

    def _forward_equal(self, rows: list[list[int]]) -> Sequence[torch.Tensor]:
        # An empty sentence has no special tokens in some models, and none can read nothing.
        ids = torch.tensor([row or [0] for row in rows], device=self.model.device)
        with devices.NO_CUDNN_ATTENTION:
            output = self.model(input_ids=ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
        states = output.hidden_states[self._layer]
        if states.shape[1] < ids.shape[1]:
            raise checkpoints.unusable(self.settings.model, "it doesn't give a vector for each subword")
        return functional.normalize(states.float(), dim=-1).unbind()


def halving(work: Callable[[list[int]], None], batch: list[int]) -> None:
    """Do a batch, or if the GPU has no room for it, each half."""
    try:
        return work(batch)
    except RuntimeError as error:  # MPS has no class of its own for this.
        if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(error):
            raise
        if len(batch) == 1:
            raise ResourceError("the GPU has no room for one sentence; free its memory, or give --device cpu") from None
    halving(work, batch[: len(batch) // 2])
    return halving(work, batch[len(batch) // 2 :])


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Around tasks that limit torch to one thread, so that their sums don't depend on the number of cores."""
    threads = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(threads)


_loaded = lru_cache(1)(Encoder)


def forget_encoder() -> None:
    with devices.EXCLUSIVE:
        _loaded.cache_clear()


def shared_encoder(settings: EncoderSettings) -> Encoder:
    """One loaded model per process, which its threads share."""
    with devices.EXCLUSIVE:
        return _loaded(settings)
