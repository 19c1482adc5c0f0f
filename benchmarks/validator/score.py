"""Fitting the score's network on several data sets, each of which has its own idea of a good pair.

The network's log-odds are those of the letter E. Any other data set sees them through a slope and an intercept of its
own, which are fitted too and then dropped. So it teaches the order of pairs, and leaves the calibration to the letters.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from benchmarks import network

_BATCH, _RATE = 512, 0.008
# An intercept has further to go than a weight has.
_INTERCEPT_RATE = 4 * _RATE


class Targets(NamedTuple):
    """Of each row."""

    # From 0 to 1.
    goodness: np.ndarray
    weight: np.ndarray
    # [row, data set]: whether it is from that one. A row with a letter is from none.
    data_set: np.ndarray


def fit(features, targets, recipe, rising):
    """The score is monotone in the features named in `rising`: more of one never lowers it."""
    values = network.matrix(features)
    scaling = network.Scaling.of(values)
    is_rising = torch.tensor([name in rising for name in features])
    hidden, output = _fit_layers(scaling.inputs(values), targets, recipe, is_rising)
    # The logit of "bad" is 0.
    biases, weights = np.pad(output.bias.numpy(), (0, 1)), np.pad(output.weight.numpy(), ((0, 1), (0, 0)))
    return scaling.network(features, hidden, ["good", "bad"], biases, weights)


def _fit_layers(inputs, targets, recipe, is_rising):
    goodness, weight, data_set = (torch.tensor(one, dtype=torch.float32) for one in targets)
    torch.manual_seed(0)
    hidden, output = torch.nn.Linear(inputs.shape[1], recipe.units), torch.nn.Linear(recipe.units, 1)
    log_slopes, intercepts = (torch.zeros(data_set.shape[1], requires_grad=True) for _ in range(2))
    optimiser = torch.optim.AdamW(
        [
            {"params": [*hidden.parameters(), *output.parameters()], "weight_decay": recipe.weight_decay},
            {"params": [log_slopes]},
            {"params": [intercepts]},
        ],
        weight_decay=0,
    )
    batches = -(-len(inputs) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [_RATE, _RATE, _INTERCEPT_RATE], recipe.epochs * batches)
    for _ in range(recipe.epochs):
        for rows in torch.randperm(len(inputs)).tensor_split(batches):
            units = hidden(functional.dropout(inputs[rows], recipe.input_dropout)).relu()
            log_odds = output(functional.dropout(units, recipe.dropout))[:, 0]
            seen = log_odds * (data_set[rows] @ log_slopes).exp() + data_set[rows] @ intercepts
            loss = functional.binary_cross_entropy_with_logits(seen, goodness[rows], weight[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            # A rising feature's weight in a unit must have the sign of that unit's output.
            hidden.weight.data[is_rising & (hidden.weight * output.weight.T < 0)] = 0
    return hidden.requires_grad_(False), output.requires_grad_(False)
