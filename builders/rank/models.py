"""The fitted models: each a neural network with one hidden layer, which gives a probability for each of its classes.

`python -m benchmarks.refit` writes their files, in weights/. A file has a row for each feature, with its lowest and
highest value and its weight in each hidden unit, and then a row for each class, with its threshold, its bias and the
weight of each hidden unit.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ppdb.io.tables import packaged_rows
from ppdb.kernels import kernel

Features = dict[str, np.ndarray]

# Whether a phrase is a unit; how a candidate relates to its phrase; whether a pair stays good when it is inflected.
UNITS, PAIRS, FORMS = "units", "pairs", "forms"
# The kinds of row in a file, and the feature that is always 1.
FEATURE, CLASS, BIAS = "feature", "class", "bias"
_BATCH = 128


class Model(NamedTuple):
    features: list[str]
    # Each feature is held to the range that it had in the fit, so that a larger corpus gives no wild scores.
    low: np.ndarray
    high: np.ndarray
    # [feature, unit]
    hidden: np.ndarray
    classes: list[str]
    # The probability from which a class is acted on.
    thresholds: np.ndarray
    biases: np.ndarray
    # [class, unit]
    output: np.ndarray

    def predict(self, features: Features) -> np.ndarray:
        """[row, class]. The features must be the fitted ones, so that none is ever taken for 0."""
        if odd := features.keys() ^ self.features[:-1]:
            raise ValueError(f"the weights and the code differ in these features: {sorted(odd)}; refit the models")
        values = np.ones((len(self.features), len(next(iter(features.values())))), np.float32)
        for row, name in zip(values, self.features[:-1]):
            row[:] = features[name]
        logits = _logits(values, self.low, self.high, self.hidden, self.biases, self.output)
        odds = np.exp((logits - logits.max(0)).astype(np.float64))
        return (odds / odds.sum(0)).T

    def threshold(self, name: str) -> float:
        return float(self.thresholds[self.classes.index(name)])


@cache
def model(name: str) -> Model:
    rows = packaged_rows(__package__, f"weights/{name}.tsv")
    features, classes = ({row[1]: row[2:] for row in rows if row[0] == kind} for kind in (FEATURE, CLASS))
    first, second = (np.array(list(table.values()), np.float32) for table in (features, classes))
    return Model(
        features=list(features),
        low=first[:, 0].copy(),
        high=first[:, 1].copy(),
        hidden=first[:, 2:].copy(),
        classes=list(classes),
        thresholds=second[:, 0].copy(),
        biases=second[:, 1].copy(),
        output=second[:, 2:].copy(),
    )


@kernel
def _logits(
    values: np.ndarray, low: np.ndarray, high: np.ndarray, hidden: np.ndarray, biases: np.ndarray, output: np.ndarray
) -> np.ndarray:
    """[class, row]. BLAS would add up in an order that depends on the batch, and so on how the phrases were sharded."""
    logits = np.zeros((len(biases), values.shape[1]), np.float32)
    held, units = np.zeros((_BATCH, len(values)), np.float32), np.zeros(hidden.shape[1], np.float32)
    for first in range(0, values.shape[1], _BATCH):
        count = min(_BATCH, values.shape[1] - first)
        for feature in range(len(values)):
            for n in range(count):
                held[n, feature] = min(max(values[feature, first + n], low[feature]), high[feature])
        for n in range(count):
            units[:] = 0
            for feature in range(len(values)):
                # Most features of a pair are 0.
                value = held[n, feature]
                if value != 0:
                    for unit in range(len(units)):
                        units[unit] += value * hidden[feature, unit]
            for kind in range(len(biases)):
                logits[kind, first + n] = biases[kind]
            for unit in range(len(units)):
                for kind in range(len(biases) if units[unit] > 0 else 0):
                    logits[kind, first + n] += output[kind, unit] * units[unit]
    return logits
