"""The embedding stage: a vector for each phrase, from a multilingual sentence encoder."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from ppdb.builders.pivot import pivoting
from ppdb.builders.pivot.edges import VERBATIM
from ppdb.builders.pivot.graph import POOLED, Graph
from ppdb.builders.rank.candidates import allowed
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.runtime.arrays import is_in, save_arrays
from ppdb.builders.runtime.joining import make_and_join
from ppdb.builders.runtime.ragged import starts_of
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.lang import Language, language
from ppdb.neural import devices, packed
from ppdb.neural.checkpoints import loading, pretrained
from ppdb.neural.encoder import halving, one_thread_each
from ppdb.records import SENTENCE_MODEL, EncoderSettings

_BATCH_SUBWORDS = 2048
_MAX_SUBWORDS = 32
_TASK_PHRASES = 2500


class Model(NamedTuple):
    device: str
    precision: str


def embed(
    space: Workspace,
    lexicon: Lexicon,
    settings: EncoderSettings,
    budget: int | None,
    ranked: np.ndarray | None = None,
    earlier: Sequence[Lexicon] = (),
) -> Stage:
    """Every phrase gets the mean of its static subword vectors. The `budget` best attested get the model's too.

    If only some phrases will be `ranked`, as in a fit, the model runs for those and their candidates alone.

    Vectors that the `earlier` lexicons have are copied, and the static ones are all centred as the first one's are.
    Those are inputs of the stage, and no cache that may be missing, since a vector's last bits depend on its batch.
    """

    def work(folder: Path) -> None:
        graph, model = lexicon.graph, Model(settings.device, settings.precision)
        chosen = np.arange(len(graph)) if budget is None else _chosen(graph, language(lexicon.lang), budget)
        chosen = _in_pairs(space, lexicon, chosen if ranked is None else np.intersect1d(chosen, ranked), chosen)
        with one_thread_each():
            centre = space.call(_centre, next((one.graph for one in earlier if len(one.graph)), graph), model)
            calls = [(graph, model, rows, centre, earlier) for rows in pivoting.shards(graph) or [range(0)]]
            make_and_join(space, "embed", _static_shard, folder, calls, threads=True)
            parts = np.split(chosen, range(0, len(chosen), _TASK_PHRASES))
            batches = [(graph, model, rows, earlier) for rows in parts]
            make_and_join(space, "encode", _contextual_shard, folder, batches, threads=True)
        rows = np.zeros(len(graph), np.int32)
        rows[chosen] = np.arange(1, len(chosen) + 1, dtype=np.int32)
        np.save(folder / "rows.npy", rows)

    inputs = (
        lexicon.stages,
        SENTENCE_MODEL,
        settings.device,
        settings.precision,
        budget,
        ranked is not None and ranked.tolist(),
        *(one.stages for one in earlier),
    )
    return space.stage(f"embed {lexicon.lang}", inputs, work)


def _in_pairs(space: Workspace, lexicon: Lexicon, phrases: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """A vector is of use only if its phrase is a candidate for another that has one, or the other way round."""
    calls = [(lexicon, some, chosen) for some in np.split(phrases, range(_TASK_PHRASES, len(phrases), _TASK_PHRASES))]
    return np.unique(np.concatenate(list(space.map("embed", _paired, calls, threads=True))))


def _paired(lexicon: Lexicon, phrases: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    owners, others = allowed(lexicon, phrases.astype(np.int32))
    are_chosen = is_in(others, chosen)
    return np.union1d(owners[are_chosen], others[are_chosen])


def _chosen(graph: Graph, known: Language, budget: int) -> np.ndarray:
    """The best attested words, if the language gains by it, and half as many of the commonest verbatim spans."""
    chosen = _best(graph, budget // 2, _worth_as_span)
    if known.gains_from_encoder:
        chosen = np.union1d(chosen, _best(graph, budget, _worth_as_word))
    return np.sort(chosen)


def _worth_as_word(graph: Graph, rows: range) -> np.ndarray:
    words = np.array([text.count(" ") + 1 for text in graph.strings("phrases", "key", rows)])
    return graph["totals"][rows, POOLED] * graph["degrees"][rows] / words**6


def _worth_as_span(graph: Graph, rows: range) -> np.ndarray:
    return graph["totals"][rows, VERBATIM]


def _best(graph: Graph, count: int, worth: Callable[[Graph, range], np.ndarray]) -> np.ndarray:
    best, worths = np.zeros(0, int), np.zeros(0)
    for rows in pivoting.shards(graph):
        best, worths = np.append(best, rows), np.append(worths, worth(graph, rows))
        order = np.argsort(-worths, kind="stable")[:count]
        best, worths = best[order], worths[order]
    return best


@lru_cache(1)
def _load(device: str, precision: str) -> tuple[Any, Any]:
    with loading(SENTENCE_MODEL):
        model = pretrained(transformers.AutoModel, SENTENCE_MODEL, dtype=devices.dtype_of(precision))
        tokenizer = pretrained(transformers.AutoTokenizer, SENTENCE_MODEL).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_SUBWORDS)
    model = model.to(device).eval()
    packed.prepare(model, precision)
    return tokenizer, model


def forget_model() -> None:
    with devices.EXCLUSIVE:
        _load.cache_clear()


def _for_task(model: Model) -> tuple[Any, Any]:
    torch.set_num_threads(1)
    with devices.EXCLUSIVE:
        return _load(*model)


def _centre(graph: Graph, model: Model) -> np.ndarray:
    """The static vectors share one large component, which would put every cosine above 0.8."""
    sample = graph.spellings(np.arange(0, len(graph), len(graph) // 10_000 + 1))
    with devices.using(model.device):
        return _static(*_for_task(model), sample).mean(0).cpu().numpy()


def _static_shard(
    output: Path, graph: Graph, model: Model, rows: range, centre: np.ndarray, earlier: Sequence[Lexicon] = ()
) -> None:
    static, is_new = np.zeros((len(rows), len(centre)), np.int8), np.ones(len(rows), bool)
    for lexicon in earlier:
        assert lexicon.vectors
        places, numbers = lexicon.find_alike(graph, rows)
        static[places], is_new[places] = lexicon.vectors["static"][numbers], False
    texts = list(compress(graph.spellings(rows), is_new))
    with devices.using(model.device):
        static[is_new] = _quantised(_static(*_for_task(model), texts).cpu() - torch.tensor(centre))
    save_arrays(output, static=static)


@torch.inference_mode()
def _contextual_shard(
    output: Path, graph: Graph, model: Model, phrases: np.ndarray, earlier: Sequence[Lexicon] = ()
) -> None:
    """The first shard has no phrases, and gives the row of zeros that stands for no vector."""
    tokenizer, encoder = _for_task(model)
    rows = [found.ids for found in tokenizer.encode_batch_fast(graph.spellings(phrases))]
    vectors = np.zeros((len(rows) or 1, encoder.config.hidden_size), np.int8)
    is_new = np.ones(len(rows), bool)
    for lexicon in earlier:
        assert lexicon.vectors
        places, numbers = lexicon.find_alike(graph, phrases)
        known = lexicon.vectors["rows"][numbers]
        vectors[places[known > 0]] = lexicon.vectors["contextual"][known[known > 0]]
        is_new[places[known > 0]] = False
    new = np.flatnonzero(is_new)

    def encode(batch: list[int]) -> None:
        states = packed.forward(encoder, [rows[n] for n in batch])
        vectors[batch] = _quantised(states.unflatten(0, (len(batch), -1)).mean(1))

    for batch in _equal_lengths(np.array([len(rows[n]) for n in new])):
        with devices.using(model.device):
            halving(encode, new[batch].tolist())
    save_arrays(output, contextual=vectors)


def _quantised(vectors: torch.Tensor) -> np.ndarray:
    """Bytes keep a cosine to about two decimals, in a quarter of the space."""
    vectors = vectors.float()
    return (vectors * 127 / vectors.abs().amax(1, keepdim=True).clamp(min=1e-9)).round().to(torch.int8).cpu().numpy()


@torch.inference_mode()
def _static(tokenizer: Any, model: Any, texts: list[str]) -> torch.Tensor:
    rows = [found.ids for found in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
    ids = torch.tensor(list(chain.from_iterable(rows)), dtype=torch.long, device=model.device)
    offsets = torch.tensor(starts_of(list(map(len, rows)))[:-1], device=model.device)
    return torch.nn.functional.embedding_bag(ids, model.get_input_embeddings().weight, offsets).float()


def _equal_lengths(lengths: np.ndarray) -> Iterator[np.ndarray]:
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        yield from np.array_split(rows, -(-len(rows) * length // _BATCH_SUBWORDS))
