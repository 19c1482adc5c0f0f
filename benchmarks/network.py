"""Fitting a network of ppdb/network.py with PyTorch, and writing its file."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ppdb.network import BIAS, CLASS, FEATURE, Network, read_network

_BATCH, _BATCH_LISTS, _RATE = 512, 12, 0.008
# A feature is held between these quantiles, and is scaled by at least this spread.
_RANGE, _LEAST_SPREAD = (0.0002, 0.9998), 0.05


class Recipe(NamedTuple):
    units: int
    epochs: int
    weight_decay: float = 0.3
    input_dropout: float = 0.05
    dropout: float = 0.2
    # The weight of the loss on gold lists.
    list_weight: float = 0.0


class Lists(NamedTuple):
    """Lists of candidates, of which a gold file accepts some. It says nothing of the others' being wrong."""

    # [row, feature]
    values: np.ndarray
    is_accepted: np.ndarray
    is_first: np.ndarray

    @classmethod
    def joined(cls, parts):
        return cls(*map(np.concatenate, zip(*parts)))


class Scaling(NamedTuple):
    """The range that each feature is held to, and its mean and spread there."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, values):
        low, high = np.ascontiguousarray(np.quantile(values, _RANGE, axis=0), np.float32)
        held = values.clip(low, high)
        return cls(low, high, held.mean(0), np.maximum(held.std(0), _LEAST_SPREAD))

    def inputs(self, values):
        return torch.from_numpy((values.clip(self.low, self.high) - self.mean) / self.spread)

    def network(self, features, hidden, classes, biases, output):
        """It reads unscaled features, though the `hidden` layer was fitted on `inputs`."""
        slopes = hidden.weight.detach().numpy() / self.spread
        one = np.ones(1, np.float32)
        return Network(
            features=[*features, BIAS],
            low=np.append(self.low, one),
            high=np.append(self.high, one),
            hidden=np.ascontiguousarray(np.vstack([slopes.T, hidden.bias.detach().numpy() - slopes @ self.mean])),
            classes=list(classes),
            thresholds=np.ones(len(classes), np.float32),
            biases=biases,
            output=output,
        )


def matrix(features):
    """[row, feature]"""
    return np.stack([np.asarray(values, np.float32) for values in features.values()], 1)


def fit(features, targets, classes, recipe, lists=None):
    """Minimise the log loss of the classes, plus that of the first class against the rest, which is the score.

    With `lists`, the score should also put an accepted candidate first in each. That loss is the same if all of a
    list's log-odds move together, so it orders a list and leaves the calibration to the labels.
    """
    values = matrix(features)
    scaling = Scaling.of(values)
    inputs, wanted = scaling.inputs(values), torch.from_numpy(np.asarray(targets))
    if lists:
        listed = scaling.inputs(lists.values)
        rows_of_lists = torch.arange(len(listed)).tensor_split(np.flatnonzero(lists.is_first)[1:].tolist())

    torch.manual_seed(0)
    hidden, output = torch.nn.Linear(len(features), recipe.units), torch.nn.Linear(recipe.units, len(classes))
    optimiser = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=recipe.weight_decay)
    batches = -(-len(wanted) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=recipe.epochs * batches)

    def forward(batch):
        """The classes' logits, and the log-odds of the first."""
        units = hidden(functional.dropout(batch, recipe.input_dropout)).relu()
        logits = output(functional.dropout(units, recipe.dropout))
        return logits, logits[:, 0] - logits[:, 1:].logsumexp(1)

    for _ in range(recipe.epochs):
        for rows in torch.randperm(len(wanted)).tensor_split(batches):
            logits, first = forward(inputs[rows])
            loss = functional.cross_entropy(logits, wanted[rows])
            loss += functional.binary_cross_entropy_with_logits(first, (wanted[rows] == 0).float())
            if lists:
                some = [rows_of_lists[n] for n in torch.randint(len(rows_of_lists), [_BATCH_LISTS])]
                rows = torch.cat(some)
                loss += recipe.list_weight * _list_loss(forward(listed[rows])[1], lists.is_accepted[rows], some)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()

    return scaling.network(features, hidden, classes, output.bias.detach().numpy(), output.weight.detach().numpy())


def _list_loss(log_odds, is_accepted, lists):
    """The mean over the lists of minus the log of the accepted candidates' share of the odds."""
    owners = torch.repeat_interleave(torch.tensor(list(map(len, lists))))
    odds, zeros = log_odds.clamp(-30, 30).exp(), torch.zeros(len(lists))
    total, accepted = (zeros.index_add(0, owners, part) for part in (odds, odds * torch.from_numpy(is_accepted)))
    return (total / accepted).log().mean()


def rows_of(features, rows):
    return {name: values[rows] for name, values in features.items()}


def cross_validated(features, targets, classes, recipe, folds, lists=None):
    """[row, class]: each row's probabilities by a model that didn't see its fold."""
    probabilities = np.zeros((len(targets), len(classes)))
    for fold in np.unique(folds):
        model = fit(rows_of(features, folds != fold), targets[folds != fold], classes, recipe, lists)
        probabilities[folds == fold] = model.predict(rows_of(features, folds == fold))
    return probabilities


def write(path, model):
    features = zip(model.features, np.column_stack([model.low, model.high, model.hidden]))
    classes = zip(model.classes, np.column_stack([model.thresholds, model.biases, model.output]))
    lines = ["# Fitted by python -m benchmarks.refit. ppdb/network.py explains the rows."]
    for kind, rows in ((FEATURE, features), (CLASS, classes)):
        for row_name, values in rows:
            lines.append("\t".join([kind, row_name, *(f"{round(float(value), 4):g}" for value in values)]))
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")
    read_network.cache_clear()
