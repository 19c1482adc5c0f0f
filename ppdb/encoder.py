"""Contextual subword vectors from a Hugging Face encoder, running only the layers needed."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from torch.nn import functional

from ppdb import packed
from ppdb.errors import InputError, ResourceError, summary
from ppdb.records import EncoderSettings

ALIASES = {"mbert": "google-bert/bert-base-multilingual-cased", "xlmr": "FacebookAI/xlm-roberta-base"}
# Subwords in one batch. On a CPU a larger batch falls out of the cache and gains nothing.
_BATCH_SUBWORDS = {"cpu": 1536, "mps": 8192, "cuda": 32768}
# Held by the thread that loads a model.
LOADING = threading.Lock()


class Encoded(NamedTuple):
    """A sentence's subword vectors, at unit length, and the word that each subword belongs to."""

    vectors: np.ndarray
    words: np.ndarray


def resolve(settings: EncoderSettings) -> EncoderSettings:
    """Replace aliases and `auto` by what this machine will use."""
    device, precision = settings.device, settings.precision
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ResourceError(f"cannot use device {device!r} ({summary(error)}); try --device cpu") from None
    if precision == "auto":
        precision = "bfloat16" if _has_bfloat16(torch.device(device).type) else "float32"
    if precision not in ("float32", "bfloat16"):
        raise InputError(f"unknown precision {precision!r}; use auto, float32 or bfloat16")
    model = ALIASES.get(settings.model.lower().replace("-", ""), settings.model)
    return settings._replace(model=model, device=device, precision=precision)


def _has_bfloat16(device: str) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Load quietly (unused layers are expected), and turn any failure into our error."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(_download_bars_only)
    try:
        yield
    except Exception as error:  # The hub client, the config and the weight readers share no base class.
        raise ResourceError(
            f"cannot load the model {model!r} ({summary(error)}); check the network, and give --model "
            "mbert, xlmr, a Hugging Face name or a folder"
        ) from None
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)


def _download_bars_only(factory: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return factory(*args, **{**options, "disable": True})


def pretrained(kind: Any, model: str, **options: Any) -> Any:
    """`from_pretrained`, without touching the network if the files are cached."""
    try:
        loaded = kind.from_pretrained(model, local_files_only=True, **options)
        # With only a config cached, transformers makes a tokeniser of nothing but special tokens.
        if kind is not transformers.AutoTokenizer or len(loaded) > len(loaded.all_special_ids):
            return loaded
    except (OSError, ValueError, TypeError):
        pass
    return kind.from_pretrained(model, **options)


def check_model(settings: EncoderSettings) -> Any:
    """The model's configuration, cut to the layers needed. It is small, so a wrong name fails quickly."""
    with loading(settings.model):
        config = pretrained(transformers.AutoConfig, settings.model)
        depth = config.num_hidden_layers
    layer = max(1, depth * 2 // 3) if settings.layer is None else settings.layer
    if not 1 <= layer <= depth:
        raise InputError(f"{settings.model} has {depth} layers; give --layer between 1 and {depth}")
    config.num_hidden_layers = layer
    return config


class Encoder:
    """An encoder cut off after `settings.layer`."""

    def __init__(self, settings: EncoderSettings) -> None:
        self.settings = settings = resolve(settings)
        config, self._tokenising = check_model(settings), threading.Lock()
        with loading(settings.model):
            self.tokenizer = pretrained(transformers.AutoTokenizer, settings.model)
            dtype = getattr(torch, settings.precision)
            model = pretrained(transformers.AutoModel, settings.model, config=config, dtype=dtype)
            self.model = model.to(settings.device).eval()
            frame = self.tokenizer("a", return_special_tokens_mask=True)
        if packed.supports(config):
            packed.prepare(self.model)
        ids, special = frame["input_ids"], frame["special_tokens_mask"]
        self._before, self._after = ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
        longest = min(self.tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512))
        self._window = longest - len(self._before) - len(self._after)
        if longest != self.tokenizer.model_max_length:
            self._window -= 2  # RoBERTa's family reserves two positions.

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Encoded]:
        """Encode tokenised sentences. One past the model's length is encoded in windows, never cut."""
        return [Encoded(vectors.cpu().numpy(), words) for vectors, words in self.encode_on_device(sentences)]

    @torch.inference_mode()
    def encode_on_device(self, sentences: Sequence[Sequence[str]]) -> list[tuple[torch.Tensor, np.ndarray]]:
        if not sentences:
            return []
        with self._tokenising:
            pieces = self.tokenizer(
                [list(words) or [""] for words in sentences],
                is_split_into_words=True,
                add_special_tokens=False,
                verbose=False,
            )
        windows = [self._windows(ids) for ids in pieces["input_ids"]]
        vectors = iter(self._run([window for parts in windows for window in parts]))
        joined = (next(vectors) if len(parts) == 1 else torch.cat([next(vectors) for _ in parts]) for parts in windows)
        return [(found, np.array(pieces.word_ids(n), np.int32)) for n, found in enumerate(joined)]

    def _windows(self, ids: list[int]) -> list[list[int]]:
        if len(ids) <= self._window:
            return [ids]
        return [part.tolist() for part in np.array_split(ids, -(-len(ids) // self._window))]

    def _run(self, rows: list[list[int]]) -> list[torch.Tensor]:
        """Unit vectors for each row of subword ids, computed in length-sorted batches of about equal size."""
        framed, done = [self._before + row + self._after for row in rows], dict[int, torch.Tensor]()

        def run(batch: list[int]) -> None:
            for n, states in zip(batch, self._forward([framed[n] for n in batch])):
                done[n] = states[len(self._before) :][: len(rows[n])]

        order = np.argsort([-len(row) for row in framed], kind="stable")
        ends = np.cumsum([len(framed[n]) for n in order])
        count = -(-ends[-1] // _BATCH_SUBWORDS.get(self.model.device.type, _BATCH_SUBWORDS["cpu"]))
        for batch in np.split(order, np.searchsorted(ends, np.arange(1, count) * ends[-1] / count, "right")):
            if len(batch):
                halving(run, batch.tolist())
        return [done[n] for n in range(len(rows))]

    def _forward(self, rows: list[list[int]]) -> Sequence[torch.Tensor]:
        """The longest row comes first."""
        if packed.supports(self.model.config):
            return functional.normalize(packed.forward(self.model, rows).float(), dim=-1).split(list(map(len, rows)))
        width, pad, device = max(1, len(rows[0])), self.tokenizer.pad_token_id or 0, self.model.device
        ids = torch.tensor([row + [pad] * (width - len(row)) for row in rows])
        mask = torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]
        states = self.model(input_ids=ids.to(device), attention_mask=mask.to(device)).last_hidden_state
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
forget_encoder = _loaded.cache_clear


def shared_encoder(settings: EncoderSettings) -> Encoder:
    """One loaded model per process, which its threads share."""
    with LOADING:
        return _loaded(settings)
