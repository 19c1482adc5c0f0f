"""Running a BERT-like encoder on sentences laid end to end, so that no arithmetic is spent on padding."""

from collections.abc import Sequence
from itertools import chain, groupby
from typing import Any

import torch
from torch.nn import functional

_FROM_PADDING = ("roberta", "xlm-roberta", "camembert")


def supports(config: Any) -> bool:
    plain = getattr(config, "position_embedding_type", None) in (None, "absolute") and not getattr(
        config, "is_decoder", False
    )
    return plain and config.model_type in ("bert", *_FROM_PADDING)


def forward(model: Any, rows: Sequence[list[int]]) -> torch.Tensor:
    """The last layer's states of all the rows' subwords. Rows of one length should be neighbours."""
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
        states = _add_and_norm(
            layer.attention.output, _attend(layer.attention.self, states, groups, config.num_attention_heads), states
        )
        wide = layer.intermediate.dense(states)
        wide = (
            torch.ops.aten.gelu_(wide) if config.hidden_act == "gelu" else layer.intermediate.intermediate_act_fn(wide)
        )
        states = _add_and_norm(layer.output, wide, states)
    return states


def _attend(weights: Any, states: torch.Tensor, groups: list[tuple[int, int]], heads: int) -> torch.Tensor:
    sizes, result = [count * length for count, length in groups], torch.empty_like(states)
    parts = [projection(states).split(sizes) for projection in (weights.query, weights.key, weights.value)]
    for (count, length), *three, output in zip(groups, *parts, result.split(sizes)):
        query, key, value, output = (part.view(count, length, heads, -1).transpose(1, 2) for part in (*three, output))
        output.copy_(functional.scaled_dot_product_attention(query, key, value))
    return result


def _add_and_norm(block: Any, update: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
    return block.LayerNorm(block.dense(update).add_(states))
