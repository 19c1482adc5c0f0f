"""Running a BERT-like encoder on sentences laid end to end, so that no arithmetic is spent on padding.

ONNX Runtime and OpenVINO are no faster than this in float32, even on batches that need no padding.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import Any

import torch
from torch.nn import functional

from ppdb.neural.devices import NO_CUDNN_ATTENTION

_FROM_PADDING = ("roberta", "xlm-roberta", "camembert")
# On x86 torch multiplies float32 with MKL, which runs at half of oneDNN's speed on AMD processors. These are the
# private operators that torch.compile calls; a torch without both falls back on its own.
_ONEDNN = (
    torch.backends.mkl.is_available()
    and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
    and getattr(torch.ops.mkldnn, "_linear_pointwise", None)
)
_USUAL_ROWS = 1024


def supports(config: Any) -> bool:
    plain = getattr(config, "position_embedding_type", None) in (None, "absolute") and not getattr(
        config, "is_decoder", False
    )
    return plain and config.model_type in ("bert", *_FROM_PADDING)


def prepare(model: Any, precision: str = "float32") -> None:
    """Quantise the weights, or lay them out for oneDNN, which is a tenth quicker. Only `forward` can then run it."""
    if precision == "int8":
        from ppdb.neural import int8

        int8.quantise(model.encoder)
    elif _ONEDNN and model.device.type == "cpu" and model.dtype == torch.float32:
        for layer in model.encoder.modules():
            if isinstance(layer, torch.nn.Linear):
                weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)
                layer.weight = torch.nn.Parameter(weight, requires_grad=False)


def forward(model: Any, rows: Sequence[list[int]]) -> torch.Tensor:
    """The last layer's states of all the rows' subwords. Rows of one length should be neighbours."""
    return deque(layers(model, rows), 1)[0]


def layers(model: Any, rows: Sequence[list[int]]) -> Iterator[torch.Tensor]:
    """The same after each layer in turn."""
    config, tables = model.config, model.embeddings
    # RoBERTa's family counts positions from just past its padding symbol.
    first = config.pad_token_id + 1 if config.model_type in _FROM_PADDING else 0
    ids, positions = torch.tensor(
        [list(chain.from_iterable(rows)), [n for row in rows for n in range(first, first + len(row))]],
        device=model.device,
    )
    states = (
        tables.word_embeddings(ids) + tables.token_type_embeddings.weight[0] + tables.position_embeddings(positions)
    )
    states = tables.LayerNorm(states)
    groups = [(len(list(same)), length) for length, same in groupby(map(len, rows))]
    for layer in model.encoder.layer:
        with NO_CUDNN_ATTENTION:
            attended = _attend(layer.attention.self, states, groups, config.num_attention_heads)
        states = add_and_norm(layer.attention.output, attended, states)
        if config.hidden_act == "gelu":
            wide = linear(layer.intermediate.dense, states, gelu=True)
        else:
            wide = layer.intermediate.intermediate_act_fn(linear(layer.intermediate.dense, states))
        states = add_and_norm(layer.output, wide, states)
        yield states


def _attend(weights: Any, states: torch.Tensor, groups: list[tuple[int, int]], heads: int) -> torch.Tensor:
    sizes = [count * length for count, length in groups]
    result = torch.empty_like(states)
    parts = [linear(layer, states).split(sizes) for layer in (weights.query, weights.key, weights.value)]
    for (count, length), *three, output in zip(groups, *parts, result.split(sizes)):
        query, key, value, output = (part.view(count, length, heads, -1).transpose(1, 2) for part in (*three, output))
        output.copy_(functional.scaled_dot_product_attention(query, key, value))
    return result


def add_and_norm(block: Any, update: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
    return block.LayerNorm(linear(block.dense, update).add_(states))


def linear(layer: Any, states: torch.Tensor, gelu: bool = False) -> torch.Tensor:
    if _ONEDNN and isinstance(layer, torch.nn.Linear) and states.is_cpu and states.dtype == torch.float32:
        return _ONEDNN(states, layer.weight, layer.bias, "gelu" if gelu else "none", [], "none")
    return torch.ops.aten.gelu_(layer(states)) if gelu else layer(states)
