"""The embedding stage: a vector for each phrase, from a multilingual sentence encoder."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from ppdb.builders.arrays import save_parts
from ppdb.builders.ragged import starts_of
from ppdb.builders.rank import pivot
from ppdb.builders.rank.graph import POOLED, Graph
from ppdb.builders.workspace import Stage, Workspace
from ppdb.encoder import loading, pretrained
from ppdb.records import SENTENCE_MODEL, EncoderSettings

_BATCH_SUBWORDS = 2048
_MAX_SUBWORDS = 32


def embed(space: Workspace, lang: str, stage: Stage, settings: EncoderSettings, budget: int | None) -> Stage:
    """Every phrase gets the mean of its static subword vectors. The `budget` best attested get the model's too."""

    def work(folder: Path) -> None:
        graph = Graph(stage.folder)
        tokenizer, model = load(settings.device, settings.precision)
        # The static vectors share one large component, which would put every cosine above 0.8.
        sample = graph.strings("phrases", "text", np.arange(0, len(graph), len(graph) // 10_000 + 1))
        centre = _static(tokenizer, model, sample).mean(0)
        texts = (
            graph.strings("phrases", "text", rows) for rows in space.bar(pivot.shards(graph) or [range(0)], "embed")
        )
        save_parts(folder / "static.npy", (_quantised(_static(tokenizer, model, part) - centre) for part in texts))
        # For Japanese the model adds little to its static vectors.
        chosen = _priority(graph)[: 0 if lang == "ja" else budget]
        rows = np.zeros(len(graph), np.int32)
        rows[chosen] = 1 + np.arange(len(chosen))
        np.save(folder / "rows.npy", rows)
        nothing = np.zeros((1, model.config.hidden_size), np.int8)
        parts = space.bar(np.array_split(chosen, len(chosen) // 5000 + 1), "embed")
        vectors = (_contextual(tokenizer, model, graph.strings("phrases", "text", part)) for part in parts)
        save_parts(folder / "contextual.npy", chain([nothing], vectors))

    return space.stage(f"embed {lang}", (stage.id, SENTENCE_MODEL, settings.device, settings.precision, budget), work)


def _priority(graph: Graph) -> np.ndarray:
    """The phrases, short and well-attested ones first."""
    words = [text.count(" ") + 1 for rows in pivot.shards(graph) for text in graph.strings("phrases", "key", rows)]
    return np.argsort(-graph["totals"][:, POOLED] * graph["degrees"] / np.array(words) ** 6, kind="stable")


@lru_cache(1)
def load(device: str, precision: str) -> tuple[Any, Any]:
    with loading(SENTENCE_MODEL):
        model = pretrained(transformers.AutoModel, SENTENCE_MODEL, dtype=getattr(torch, precision))
        return pretrained(transformers.AutoTokenizer, SENTENCE_MODEL), model.to(device).eval()


def _quantised(vectors: torch.Tensor) -> np.ndarray:
    """Bytes keep a cosine to about two decimals, in a quarter of the space."""
    vectors = vectors.float()
    return (vectors * 127 / vectors.abs().amax(1, keepdim=True).clamp(min=1e-9)).round().to(torch.int8).cpu().numpy()


@torch.inference_mode()
def _static(tokenizer: Any, model: Any, texts: list[str]) -> torch.Tensor:
    rows = [found.ids for found in tokenizer.backend_tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
    ids = torch.tensor(list(chain.from_iterable(rows)), dtype=torch.long, device=model.device)
    offsets = torch.tensor(starts_of(list(map(len, rows)))[:-1], device=model.device)
    return torch.nn.functional.embedding_bag(ids, model.get_input_embeddings().weight, offsets).float()


@torch.inference_mode()
def _contextual(tokenizer: Any, model: Any, texts: list[str]) -> np.ndarray:
    rows = tokenizer(texts, truncation=True, max_length=_MAX_SUBWORDS)["input_ids"] if texts else []
    vectors = np.zeros((len(rows), model.config.hidden_size), np.int8)
    for batch in _equal_lengths(np.array(list(map(len, rows)))):
        ids = torch.tensor([rows[n] for n in batch], device=model.device)
        vectors[batch] = _quantised(model(input_ids=ids).last_hidden_state.mean(1))
    return vectors


def _equal_lengths(lengths: np.ndarray) -> Iterator[np.ndarray]:
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        yield from np.array_split(rows, -(-len(rows) * length // _BATCH_SUBWORDS))
