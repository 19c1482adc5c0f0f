"""A DeBERTa-v3 model of natural language inference: does one text entail another?

Hugging Face's forward pass projects all 512 relative positions for each batch and copies them for each row, which
costs more than a pair of short phrases does. Here they are projected once, and the rows are packed as in `packed`.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from torch.nn import functional

from ppdb.errors import ResourceError
from ppdb.neural import checkpoints, devices, packed
from ppdb.neural.encoder import halving
from ppdb.neural.rows import AFTER_HYPOTHESIS_SPAN, FIRST, HYPOTHESIS_SPAN, PLACES, PREMISE_SPAN, Marked
from ppdb.neural.sharing import shared
from ppdb.surrogates import without_surrogates

LABELS = ("entailment", "neutral", "contradiction")

_BATCH_SUBWORDS = {"cpu": 1536, "mps": 8192, "cuda": 32768}
_INSTEAD = "delete it from Hugging Face's cache, so that it is downloaded again"


class Inference(NamedTuple):
    # In the order of LABELS.
    logits: np.ndarray
    # The last layer's state of the first subword, from which the logits are computed.
    state: np.ndarray


class _Positions(NamedTuple):
    """One layer's projections of the relative positions, each [head, dimension, position]."""

    keys: torch.Tensor
    queries: torch.Tensor


class EntailmentModel:
    """Threads may share it."""

    def __init__(self, name: str, device: str, precision: str) -> None:
        self.name, self._device = name, devices.choose_device(device)
        self._tokenising = threading.Lock()
        with devices.EXCLUSIVE, checkpoints.loading(name, _INSTEAD):
            dtype = getattr(torch, precision)
            model = checkpoints.pretrained(transformers.AutoModelForSequenceClassification, name, dtype=dtype)
            self._tokenizer = checkpoints.pretrained(transformers.AutoTokenizer, name)
            if fault := checkpoints.tokenizer_fault(self._tokenizer, model.config):
                raise ResourceError(f"cannot load the model {name!r} ({fault}); check the network, or {_INSTEAD}")
            self._model = model.to(self._device).eval()
            self._label_columns = [model.config.label2id[label] for label in LABELS]
            self._positions = [self._project_positions(layer) for layer in model.deberta.encoder.layer]
            packed.prepare(model.deberta)

    @torch.inference_mode()
    def _project_positions(self, layer: Any) -> _Positions:
        table, weights = self._model.deberta.encoder.get_rel_embedding(), layer.attention.self
        shape = len(table), self._model.config.num_attention_heads, -1
        return _Positions(*(one(table).view(shape).permute(1, 2, 0) for one in (weights.key_proj, weights.query_proj)))

    @torch.inference_mode()
    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Each of the pairs, one or more, is a premise and a hypothesis."""
        rows = self._tokenised(pairs)["input_ids"]
        logits = np.zeros((len(rows), len(LABELS)), np.float32)
        states = np.zeros((len(rows), self._model.config.hidden_size), np.float32)

        def run(batch: list[int]) -> None:
            *_, found = self._layers([rows[n] for n in batch], only_firsts=True)
            states[batch] = found.float().cpu().numpy()
            logits[batch] = self._model.classifier(self._model.pooler(found[:, None])).float().cpu().numpy()

        self._in_batches(rows, run)
        return list(map(Inference, logits[:, self._label_columns], states))

    @torch.inference_mode()
    def span_states(self, pairs: Sequence[tuple[Marked, Marked]], depths: Sequence[float]) -> np.ndarray:
        """[pair, depth, place, dimension]: the mean state at each of `PLACES`, after each share of the layers."""
        tokenised = self._tokenised([(premise.text, hypothesis.text) for premise, hypothesis in pairs])
        rows, layers = tokenised["input_ids"], [round(depth * len(self._positions)) - 1 for depth in depths]
        states = np.zeros((len(rows), len(layers), len(PLACES), self._model.config.hidden_size), np.float32)

        def run(batch: list[int]) -> None:
            every = list(islice(self._layers([rows[n] for n in batch]), max(layers) + 1))
            found = torch.stack([every[layer] for layer in layers]).float().cpu()
            for n, own in zip(batch, found.split([len(rows[n]) for n in batch], 1)):
                states[n] = _shares(tokenised.encodings[n], pairs[n]) @ own.numpy()

        self._in_batches(rows, run)
        return states

    def _tokenised(self, pairs: Sequence[tuple[str, str]]) -> Any:
        premises, hypotheses = (list(map(without_surrogates, texts)) for texts in zip(*pairs))
        longest = self._model.config.max_position_embeddings
        with self._tokenising:
            return self._tokenizer(premises, hypotheses, truncation=True, max_length=longest)

    def _in_batches(self, rows: list[list[int]], run: Callable[[list[int]], None]) -> None:
        order = np.argsort(list(map(len, rows)), kind="stable")
        size = _BATCH_SUBWORDS.get(devices.kind(self._device), _BATCH_SUBWORDS["cpu"])
        batch_numbers = np.cumsum([len(rows[n]) for n in order]) // size
        with devices.using(self._device):
            for number in np.unique(batch_numbers):
                halving(run, order[batch_numbers == number].tolist())

    def _layers(self, rows: list[list[int]], only_firsts: bool = False) -> Iterator[torch.Tensor]:
        """The states of the rows, laid end to end, after each layer. Rows of one length should be neighbours.

        With `only_firsts`, the last layer has only each row's first subword.
        """
        tables, layers = self._model.deberta.embeddings, self._model.deberta.encoder.layer
        ids = torch.tensor(list(chain.from_iterable(rows)), device=self._device)
        states = tables.LayerNorm(tables.word_embeddings(ids))
        groups = [(len(list(same)), length) for length, same in groupby(map(len, rows))]
        for layer, positions in zip(layers, self._positions):
            attended = self._attend(layer.attention.self, positions, states, groups)
            if only_firsts and layer is layers[-1]:
                firsts = np.cumsum([0, *map(len, rows[:-1])]).tolist()
                attended, states = attended[firsts], states[firsts]
            states = packed.add_and_norm(layer.attention.output, attended, states)
            wide = packed.linear(layer.intermediate.dense, states, gelu=True)
            states = packed.add_and_norm(layer.output, wide, states)
            yield states

    def _attend(
        self, weights: Any, positions: _Positions, states: torch.Tensor, groups: list[tuple[int, int]]
    ) -> torch.Tensor:
        """He et al. 2021, equation 4: content to content, content to position, and position to content."""
        heads, sizes = self._model.config.num_attention_heads, [count * length for count, length in groups]
        projections = weights.query_proj, weights.key_proj, weights.value_proj
        parts = [packed.linear(projection, states).split(sizes) for projection in projections]
        attended = []
        for (count, length), *three in zip(groups, *parts):
            query, key, value = (part.view(count, length, heads, -1).transpose(1, 2) for part in three)
            # [query, key]: the row of the table for their distance.
            distances = self._model.deberta.encoder.get_rel_pos(query)[0] + weights.pos_ebd_size
            used, places = distances.clamp(0, 2 * weights.pos_ebd_size - 1).unique(return_inverse=True)
            places = places.expand(count, heads, -1, -1)
            to_position = (query @ positions.keys[..., used]).gather(-1, places)
            from_position = (key @ positions.queries[..., used]).mT.gather(-2, places)
            scale = (3 * query.shape[-1]) ** -0.5
            with devices.NO_CUDNN_ATTENTION:
                bias = (to_position + from_position) * scale
                found = functional.scaled_dot_product_attention(query, key, value, bias, scale=scale)
            attended.append(found.transpose(1, 2).reshape(count * length, -1))
        return torch.cat(attended)


def _shares(encoding: Any, pair: tuple[Marked, Marked]) -> np.ndarray:
    """[place, subword]: each subword's weight in the mean of each of `PLACES`."""
    shares = np.zeros((len(PLACES), len(encoding.ids)), np.float32)
    shares[FIRST, 0] = 1
    for n, (side, (start, end)) in enumerate(zip(encoding.sequence_ids, encoding.offsets)):
        if side is not None and start < pair[side].end and pair[side].start < end:
            shares[HYPOTHESIS_SPAN if side else PREMISE_SPAN, n] = 1
    shares[AFTER_HYPOTHESIS_SPAN, np.flatnonzero(shares[HYPOTHESIS_SPAN])[-1:] + 1] = 1
    return shares / np.maximum(shares.sum(1, keepdims=True), 1)


def shared_model(name: str, device: str, precision: str) -> EntailmentModel:
    device = devices.choose_device(device)
    return shared(EntailmentModel, name, device, devices.choose_precision(precision, device))
